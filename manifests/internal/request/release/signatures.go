package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	ocpStore = "https://mirror.openshift.com/pub/openshift-v4/signatures/openshift/release"
	okdStore = "https://storage.googleapis.com/openshift-ci-release/releases/signatures/openshift/release"
	// maxSignatures is as far as a cluster itself looks in a store.
	maxSignatures = 10
	// maxSignature keeps all of a release's within the 1 MiB of a ConfigMap. A real one has about 1 KiB.
	maxSignature = 64 << 10
)

// stores gives the signature store by the start of a payload's name.
var stores = []struct{ prefix, url string }{
	{"quay.io/openshift-release-dev/", ocpStore},
	{"quay.io/okd/", okdStore},
	{"quay.io/openshift/okd", okdStore},
	{"registry.ci.openshift.org/", okdStore},
}

// Store returns the signature store of the product that publishes a payload, or "" if the name tells none.
func Store(payload ref.Ref) string {
	for _, store := range stores {
		if strings.HasPrefix(payload.Repository(), store.prefix) {
			return store.url
		}
	}
	return ""
}

// Download opens a URL, as a source.Remote does.
type Download func(ctx context.Context, url string) (io.ReadCloser, error)

// Signatures returns those that a store, which is a URL or a folder, has for a payload's digest.
// With an error it returns the ones that it got first.
func Signatures(ctx context.Context, download Download, store, digest string) ([][]byte, error) {
	folder := strings.TrimRight(store, "/") + "/" + strings.Replace(digest, ":", "=", 1)
	var signatures [][]byte
	for n := 1; n <= maxSignatures; n++ {
		signature, err := readSignature(ctx, download, fmt.Sprintf("%s/signature-%d", folder, n))
		if n > 1 && isAbsent(err) {
			break
		}
		if err != nil {
			return signatures, err
		}
		// Some servers give the same answer for every number.
		if slices.ContainsFunc(signatures, func(earlier []byte) bool { return bytes.Equal(earlier, signature) }) {
			break
		}
		signatures = append(signatures, signature)
	}
	return signatures, nil
}

// isAbsent knows that a storage bucket which may not be listed answers 403 for what it lacks.
func isAbsent(err error) bool {
	notOnServer := errors.Is(err, oci.ErrNotFound) || errors.Is(err, oci.ErrUnauthorized)
	notInFolder := errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
	return notOnServer || notInFolder
}

func readSignature(ctx context.Context, download Download, address string) ([]byte, error) {
	body, err := openSignature(ctx, download, address)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxSignature+1))
	if err != nil {
		return nil, err
	}
	// A proxy's login page comes with status 200.
	isPage := strings.HasPrefix(http.DetectContentType(data), "text/html")
	if len(data) == 0 || len(data) > maxSignature || isPage {
		return nil, errors.New("the store's answer is not a signature")
	}
	return data, nil
}

func openSignature(ctx context.Context, download Download, address string) (io.ReadCloser, error) {
	path := strings.TrimPrefix(address, "file://")
	if strings.Contains(path, "://") {
		return download(ctx, address)
	}
	return os.Open(path)
}
