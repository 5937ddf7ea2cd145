package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxFile is several times the largest install manifests in use.
const maxFile = 100 << 20

// File is a file that has been downloaded.
type File struct {
	URL  string // with no login and no query
	Name string // in a bundle: downloads/HOST/PATH
	Data []byte

	bundled bool
}

// File downloads an http or https URL.
func (f *Fetcher) File(ctx context.Context, address string) (*File, error) {
	return f.files.get(address, func() (*File, error) {
		file, err := f.fileAt(ctx, address)
		if err != nil {
			return nil, fmt.Errorf("cannot fetch %s: %w", redact.URL(address), err)
		}
		return file, nil
	})
}

func (f *Fetcher) fileAt(ctx context.Context, address string) (*File, error) {
	location, err := redact.ParseURL(address)
	if err != nil {
		return nil, err
	}
	if !IsWebAddress(address) {
		return nil, errors.New("it is not an http or https URL")
	}
	file := &File{URL: redact.URL(address), Name: downloadName(location)}
	var data bytes.Buffer
	if copies := f.bundledFiles(file.Name); len(copies) > 0 {
		if f.copyBundled(ctx, &data, copies[len(copies)-1].Digest, maxFile) == nil {
			file.Data = data.Bytes()
			file.bundled = true
			return file, nil
		}
		data.Reset()
	}
	err = f.download(ctx, webFile{url: *location}, &data, maxFile)
	file.Data = data.Bytes()
	return file, err
}

// downloadName tells URLs apart by their queries too, and does not give those away.
func downloadName(location *url.URL) string {
	name := path.Join("downloads", ref.HostPath(location.Host), plainPath(location.Path))
	if location.RawQuery != "" || path.Ext(location.Path) == "" {
		// With no extension, it may also be the folder of another.
		name += "-" + digest.FromString(location.RawQuery).Encoded()[:8]
	}
	return name
}

// plainPath returns a path that stays in its folder, and that every system can hold.
func plainPath(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, path.Clean("/"+name))
}

// webFile is a URL, with its login and the certificates for its server.
type webFile struct {
	url   url.URL
	trust oci.Trust
}

func (f *Fetcher) download(ctx context.Context, file webFile, to io.Writer, limit int64) error {
	_, err := contact(ctx, f, file.url.Scheme+"://"+file.url.Host, func(ctx context.Context) (any, error) {
		body, err := f.opts.Remote.Download(oci.WithTrust(ctx, file.trust), file.url.String())
		if err != nil {
			return nil, err
		}
		defer body.Close()
		return nil, copyAtMost(to, body, limit)
	})
	return err
}
