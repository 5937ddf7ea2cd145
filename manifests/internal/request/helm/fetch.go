package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// fetcher downloads the archives of charts.
type fetcher struct{ env *source.Env }

func fetch(ctx context.Context, env *source.Env, address, version string) (*loadedChart, error) {
	shown := redact.Address(address)
	data, err := fetcher{env}.archive(ctx, address, version)
	if err != nil {
		return nil, hint.Errorf("cannot fetch the chart %s: %w", shown, err).
			WithDefaultFix("a chart is oci://HOST/PATH:VERSION, REPO_URL/NAME@VERSION, or the URL of a .tgz; " +
				"download any other input first")
	}
	loaded, err := loadArchive(source.Input{Path: shown, Name: shown, Given: true}, data)
	if err != nil {
		return nil, err
	}
	loaded.output = source.Alone(loaded.ownValuesName())
	return loaded, nil
}

func (f fetcher) archive(ctx context.Context, address, version string) ([]byte, error) {
	if f.env.Remote == nil {
		return nil, errors.New("this scan may not use the network")
	}
	if name, ok := strings.CutPrefix(address, "oci://"); ok {
		return f.fromRegistry(ctx, name, version)
	}
	// What is no URL is taken apart below, and a part of a login would no longer look like one.
	if _, err := redact.ParseURL(address); err != nil && isAddress(address) {
		return nil, err
	}
	if namesArchive(address) {
		return f.download(ctx, address)
	}
	repository, name := path.Split(address)
	name, written, _ := strings.Cut(name, "@")
	if !isAddress(repository) {
		known, err := repositoryURL(path.Dir(redact.Address(address)))
		if err != nil {
			return nil, err
		}
		repository = known
	}
	return f.fromRepository(ctx, strings.TrimSuffix(repository, "/")+"/", name, cmp.Or(written, version))
}

func namesArchive(address string) bool {
	location, _, _ := strings.Cut(address, "?")
	return strings.HasSuffix(location, ".tgz") || strings.HasSuffix(location, ".tar.gz")
}

func (f fetcher) download(ctx context.Context, url string) ([]byte, error) {
	body, err := f.env.Remote.Download(ctx, url)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return readLimited(body)
}

func readLimited(body io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxArchive+1))
	if len(data) > maxArchive {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxArchive>>20)
	}
	return data, err
}

// chooseVersion returns the index of the wanted version or, as Helm does, of the newest that meets it as a range.
func chooseVersion(versions []string, wanted string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	if i := newestIn(versions, cmp.Or(wanted, "*")); i >= 0 {
		return i, nil
	}
	return 0, hint.Errorf("none of its %d versions is %s", len(versions), cmp.Or(wanted, "a release")).
		WithFix("check the chart's name and version")
}

// newestIn returns the index of the newest version within a range, or -1.
func newestIn(versions []string, within string) int {
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return -1
	}
	best := -1
	var newest *semver.Version
	for i, text := range versions {
		candidate, err := semver.NewVersion(strings.ReplaceAll(text, "_", "+"))
		if err != nil || !constraint.Check(candidate) {
			continue
		}
		if newest == nil || candidate.GreaterThan(newest) {
			best = i
			newest = candidate
		}
	}
	return best
}
