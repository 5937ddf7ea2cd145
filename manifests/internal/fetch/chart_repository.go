package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (f *Fetcher) repositoryChart(ctx context.Context, from helmRepository, name, version string) (*Chart, error) {
	if from.URL == nil {
		return nil, errors.New("the address of its repository is not valid")
	}
	want := wanted{name: nameUnder(from.URL.Host, from.URL.Path, name), version: version}
	return f.find(ctx, want, func(want wanted) (*Chart, error) { return f.indexedChart(ctx, from, name, want) })
}

func (f *Fetcher) indexedChart(ctx context.Context, from helmRepository, name string, want wanted) (*Chart, error) {
	listed, err := f.findInIndex(ctx, from, name, want)
	if err != nil {
		return nil, err
	}
	chart, err := f.listedChart(ctx, from, listed)
	if err != nil {
		return nil, err
	}
	chart.Ref = want.name
	chart.Ref.Tag = asTag(listed.Version)
	return chart, nil
}

func (f *Fetcher) findInIndex(ctx context.Context, from helmRepository, name string, want wanted) (listing, error) {
	all, err := f.index(ctx, from)
	if err != nil {
		return listing{}, err
	}
	byVersion := map[string]listing{}
	var versions []string
	for _, listed := range all[name] {
		if _, seen := byVersion[listed.Version]; !seen {
			byVersion[listed.Version] = listed
			versions = append(versions, listed.Version)
		}
	}
	version := strings.ReplaceAll(want.version, "_", "+")
	if isRange(version) {
		version, err = f.Resolve(want.question(), func() (string, error) { return chooseVersion(versions, version) })
		if err != nil {
			return listing{}, err
		}
	}
	version, err = chooseVersion(versions, version)
	return byVersion[version], err
}

func (f *Fetcher) listedChart(ctx context.Context, from helmRepository, listed listing) (*Chart, error) {
	if len(listed.URLs) == 0 {
		return nil, errors.New("the repository gives no address for it")
	}
	if artifact, ok := strings.CutPrefix(listed.URLs[0], "oci://"); ok {
		want, err := parseRegistryChart(artifact, listed.Version)
		if err != nil {
			return nil, err
		}
		return f.chartIn(ctx, f.registry(want.name), want)
	}
	location, err := from.file(listed.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("the repository's address for it is not valid: %s", redact.Address(listed.URLs[0]))
	}
	return f.downloadChart(ctx, location, strings.TrimPrefix(listed.Digest, "sha256:"))
}

// downloadChart takes the archive's SHA-256, or "" if that is not known.
func (f *Fetcher) downloadChart(ctx context.Context, location webFile, sum string) (*Chart, error) {
	want := digest.NewDigestFromEncoded(digest.SHA256, strings.ToLower(sum))
	blob, err := f.blobs.get(location.url.String(), func() (entry, error) {
		return f.cache.blob(want, func(to io.Writer) error { return f.download(ctx, location, to, maxChart) })
	})
	if err != nil {
		return nil, err
	}
	if sum != "" && blob.digest != want {
		return nil, hint.Errorf("the archive does not match the digest in the repository's index").
			WithFix("try again; if it stays so, tell the repository's owner")
	}
	chart, err := readChart(blob.path)
	if err != nil {
		return nil, err
	}
	chart.location = &location
	return chart, nil
}

// archiveName matches the name that 'helm package' gives.
var archiveName = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$`)

// archiveChart takes the URL of an archive. What is in it is told by a bundle's record, or else by its name.
func (f *Fetcher) archiveChart(ctx context.Context, address string) (*Chart, error) {
	location, err := redact.ParseURL(address)
	if err != nil {
		return nil, err
	}
	folder, file := path.Split(location.Path)
	download := func(wanted) (*Chart, error) {
		chart, err := f.downloadChart(ctx, f.ownerOf(location).reach(location), "")
		if err != nil {
			return nil, err
		}
		chart.Ref = nameUnder(location.Host, folder, chart.Name)
		chart.Ref.Tag = asTag(chart.Version)
		return chart, nil
	}
	if name, ok := f.bundledFrom(address); ok {
		return f.find(ctx, wanted{name: name, version: name.Tag}, download)
	}
	if parts := archiveName.FindStringSubmatch(file); parts != nil {
		return f.find(ctx, wanted{name: nameUnder(location.Host, folder, parts[1]), version: parts[2]}, download)
	}
	return download(wanted{})
}

var (
	// pathWords are what a registry's path may have between its separators.
	pathWords = regexp.MustCompile(`[a-z0-9]+`)
	validPart = regexp.MustCompile(`^[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*$`)
)

// nameUnder returns the name of a chart in a web server's folder, as a registry would take it.
func nameUnder(host, folder, name string) ref.Ref {
	var parts []string
	for part := range strings.SplitSeq(strings.ToLower(folder+"/"+name), "/") {
		if !validPart.MatchString(part) {
			part = strings.Join(pathWords.FindAllString(part, -1), "-")
		}
		if part != "" {
			parts = append(parts, part)
		}
	}
	host = strings.ToLower(host)
	if !ref.IsHost(host) {
		host += ":80" // a bare word would be taken for a user of Docker Hub
	}
	return ref.Ref{Host: host, Path: strings.Join(parts, "/")}
}

// repositoryOf undoes nameUnder, as far as that can be done.
func repositoryOf(name ref.Ref, scheme string) string {
	return (&url.URL{Scheme: scheme, Host: name.Host, Path: path.Dir("/" + name.Path)}).String()
}
