package pack

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"path"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// maxKeptFile is the size up to which a download that was read for its digest is not fetched again.
	maxKeptFile = 1 << 20
	// unknownSize makes a blobSource read to its end.
	unknownSize = -1

	urlFix = "check the URL, or download the file and give --file its path"
)

// addDownload adds the file at a URL, or records it as absent where the options allow that.
func (p *packer) addDownload(ctx context.Context, file File) error {
	origin := redact.URL(file.Source)
	want, err := file.wantedDigest()
	if err != nil {
		return failure.About(origin, err)
	}
	source, err := p.client.URL(file.Source)
	if err != nil {
		return hint.Wrap(failure.About(origin, err)).WithDefaultFix(urlFix)
	}
	download := newDownload(file, source, origin)
	if absent, ok := p.opts.Lock.absentFile(download.File); ok {
		p.keepFileAbsent(absent)
		return nil
	}
	if err := p.measureDownload(ctx, &download, source, want); err != nil {
		return p.dropDownload(download.File, err)
	}
	p.files = append(p.files, download)
	return failure.About(origin, download.checkDigest(want))
}

// newDownload returns the file at a URL, of which only the name is known yet.
func newDownload(file File, source registry.Source, origin string) carriedFile {
	address, _ := url.Parse(file.Source) // the client has parsed it
	name := cmp.Or(file.Name, path.Base(address.Path))
	return carriedFile{File: record.File{Name: name, Source: origin}, origin: origin, source: source}
}

// measureDownload finds the digest and size of a download, with as little fetching as it can.
func (p *packer) measureDownload(
	ctx context.Context, download *carriedFile, source registry.Source, want digest.Digest,
) error {
	earlier := p.earlierFiles(want)
	for _, file := range earlier {
		if file.Source == download.Source {
			download.Digest = file.Digest
			download.Size = file.Size
			return nil
		}
	}
	// With the digest given, only the size is needed, and the file is fetched once. But a new URL with an
	// earlier file's checksum must be read, or the earlier bytes would pass for it.
	if want != "" && len(earlier) == 0 {
		if size, _, err := source.Probe(ctx); err == nil && size > maxKeptFile {
			download.Digest = want.String()
			download.Size = size
			return nil
		}
	}
	body, err := openDownload(ctx, source, download.Name, want)
	if err != nil {
		return err
	}
	defer body.Close()
	return download.measure(body, maxKeptFile)
}

// openDownload refuses a web page in the file's place, unless there is a checksum to decide that.
func openDownload(ctx context.Context, source registry.Source, name string, want digest.Digest) (io.ReadCloser, error) {
	if want == "" {
		return source.OpenFile(ctx, name)
	}
	return source.Open(ctx, 0, unknownSize, unknownSize)
}

// earlierFiles returns the files with a digest that the base or the bundle that is being replaced lists.
func (p *packer) earlierFiles(want digest.Digest) []record.File {
	var records record.Set
	if p.opts.Base != nil {
		records = slices.Clone(p.opts.Base.Records)
	}
	if p.previous != nil {
		records = append(records, p.previous.Record)
	}
	var files []record.File
	for _, rec := range records {
		for _, file := range rec.Files {
			if file.Digest == want.String() {
				files = append(files, file)
			}
		}
	}
	return files
}
