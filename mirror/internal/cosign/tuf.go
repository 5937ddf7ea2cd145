package cosign

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/sigstore/sigstore-go/pkg/tuf"
	"github.com/theupdateframework/go-tuf/v2/metadata"

	"github.com/airgap-tools/airgap/internal/oci"
)

// RootFile is where a bundle carries a trusted root that was fetched for it.
const RootFile = "sigstore/" + rootTarget

const rootTarget = "trusted_root.json"

// Download opens a URL.
type Download func(url string) (io.ReadCloser, error)

// FetchRoot returns the trusted root of Sigstore's public service. It comes by TUF, from keys that the library has.
func FetchRoot(download Download) ([]byte, error) {
	return fetchRoot(tuf.DefaultOptions(), download)
}

func fetchRoot(options *tuf.Options, download Download) ([]byte, error) {
	client, err := tuf.New(options.WithDisableLocalCache().WithFetcher(download))
	if err != nil {
		return nil, err
	}
	return client.GetTarget(rootTarget)
}

// DownloadFile implements TUF's fetcher. A file that is cut at the limit fails its hash or its signature.
func (d Download) DownloadFile(url string, limit int64, _ time.Duration) ([]byte, error) {
	body, err := d(url)
	if errors.Is(err, oci.ErrNotFound) {
		// That is how TUF learns that there are no newer keys.
		return nil, &metadata.ErrDownloadHTTP{StatusCode: http.StatusNotFound, URL: url}
	}
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, limit))
}
