package install

import (
	"context"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Manifest is the request for a file at a URL that an installer applies. A bundle carries it.
type Manifest struct {
	*source.Installer
	URL string
}

// Stage implements source.Request.
func (m *Manifest) Stage() source.Stage { return source.Builds }

// Resolve implements source.Request.
func (m *Manifest) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	file, err := Download(ctx, env, m.URL, out)
	if err != nil {
		Missing(m.Installer, err, out)
		return nil
	}
	file.InstalledBy = m.Installer
	out.Files = append(out.Files, file)
	return nil
}

// Download returns the text at a URL, as a file that no rewrite changes. It records in out that a bundle must carry it.
func Download(ctx context.Context, env *source.Env, address string, out *source.Found) (*source.File, error) {
	fetched, err := env.Fetcher.File(ctx, address)
	if err != nil {
		return nil, err
	}
	content, encoding, err := text.Decode(fetched.Data)
	if err != nil {
		return nil, err
	}
	out.Downloads = append(out.Downloads, fetched)
	// As a file that is given, it must be what it is taken for. A login page is then no empty manifest.
	in := source.Input{Path: fetched.URL, Name: fetched.URL, Given: true, Outside: true, Fetched: true}
	return &source.File{Input: in, Text: content, Encoding: encoding}, nil
}
