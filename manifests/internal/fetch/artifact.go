package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// ArtifactAddress names an OCI artifact as Flux does: by Digest, else by Range, else by Tag, else as "latest".
type ArtifactAddress struct {
	Repository string // oci://HOST/PATH
	Digest     string
	Range      string
	Filter     string // a regular expression for the tags that Range chooses among
	Tag        string
}

// ResolveArtifact returns the name as addressed, with the tag or digest that is chosen.
func (f *Fetcher) ResolveArtifact(ctx context.Context, address ArtifactAddress) (ref.Ref, error) {
	repository := strings.TrimRight(strings.TrimPrefix(address.Repository, "oci://"), "/")
	switch {
	case address.Digest != "":
		return ref.Parse(repository + "@" + address.Digest)
	case address.Range == "":
		return ref.Parse(repository + ":" + asTag(cmp.Or(address.Tag, "latest")))
	}
	name, err := ref.Parse(repository)
	if err != nil {
		return ref.Ref{}, err
	}
	name.Tag, err = f.newestTag(ctx, f.sourceOf(name), address)
	if err != nil {
		return ref.Ref{}, fmt.Errorf("cannot choose a version of %s: %w", redact.Address(address.Repository), err)
	}
	return name, nil
}

func (f *Fetcher) newestTag(ctx context.Context, source ref.Ref, address ArtifactAddress) (string, error) {
	filter, err := regexp.Compile(address.Filter)
	if err != nil {
		return "", hint.Errorf("its filter is not valid: %w", err).WithFix("write a regular expression")
	}
	question := strings.TrimSpace("artifact " + source.Repository() + " " + address.Range + " " + address.Filter)
	newest := func(from shelf) (string, error) {
		tags, err := from.tags(ctx)
		if err != nil {
			return "", err
		}
		isFilteredOut := func(tag string) bool { return !filter.MatchString(tag) }
		return newestIn(slices.DeleteFunc(slices.Clone(tags), isFilteredOut), address.Range)
	}
	return f.artifacts.get(question, func() (string, error) {
		f.remember(source)
		return f.Resolve(question, func() (string, error) { return fromFirst(f.shelves(source), newest) })
	})
}

// Artifact unpacks an artifact's first layer, or its first of a media type. The folder lasts until Close.
func (f *Fetcher) Artifact(ctx context.Context, name ref.Ref, layerType string) (folder string, err error) {
	source := f.sourceOf(name)
	unpack := func(from shelf) (string, error) {
		manifest, err := from.manifest(ctx, source.Version())
		if err != nil {
			return "", err
		}
		layer, ok := layerOf(manifest, layerType)
		if !ok {
			return "", fmt.Errorf("it has no layer of the type %q", cmp.Or(layerType, "tar+gzip"))
		}
		blob, err := from.blob(ctx, layer, maxUnpacked)
		if err != nil {
			return "", err
		}
		return f.cache.unpack(blob)
	}
	folder, err = f.artifacts.get(source.String()+" "+layerType, func() (string, error) {
		f.remember(source)
		return fromFirst(f.shelves(source), unpack)
	})
	if err != nil {
		return "", fmt.Errorf("cannot fetch the artifact %s: %w", name, err)
	}
	return folder, nil
}

// fromFirst returns the first result that any place gives. Failing that, it returns the error of the last place,
// with those of the others that had more to say than that they lack it.
func fromFirst[P, T any](places []P, get func(P) (T, error)) (result T, err error) {
	var details []string
	for _, place := range places {
		if err != nil && !errors.Is(err, oci.ErrNotFound) {
			details = append(details, "in the site: "+err.Error())
		}
		if result, err = get(place); err == nil {
			return result, nil
		}
	}
	return result, hint.Wrap(err).WithDetails(details...)
}
