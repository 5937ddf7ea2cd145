package release

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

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

// Store returns the signature store of the product that publishes a payload, or "" if the name tells none.
func Store(payload ref.Ref) string {
	name := payload.Repository()
	switch {
	case strings.HasPrefix(name, "quay.io/openshift-release-dev/"):
		return ocpStore
	case strings.HasPrefix(name, "quay.io/okd/"), strings.HasPrefix(name, "quay.io/openshift/okd"), payload.Host == "registry.ci.openshift.org":
		return okdStore
	}
	return ""
}

// Download opens a URL. Its error matches fs.ErrNotExist or fs.ErrPermission where the server says so.
type Download func(ctx context.Context, url string) (io.ReadCloser, error)

// Signatures returns those that a store, which is a URL or a folder, has for a payload's digest.
// With an error it returns the ones that it got first.
func Signatures(ctx context.Context, download Download, store, digest string) ([][]byte, error) {
	var signatures [][]byte
	for n := 1; n <= maxSignatures; n++ {
		signature, err := readSignature(ctx, download, fmt.Sprintf("%s/%s/signature-%d", strings.TrimRight(store, "/"), strings.Replace(digest, ":", "=", 1), n))
		switch {
		// A storage bucket that may not be listed answers 403 for what it lacks.
		case n > 1 && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)):
			return signatures, nil
		case err != nil:
			return signatures, err
		case slices.ContainsFunc(signatures, func(s []byte) bool { return slices.Equal(s, signature) }):
			return signatures, nil
		}
		signatures = append(signatures, signature)
	}
	return signatures, nil
}

func readSignature(ctx context.Context, download Download, address string) (data []byte, err error) {
	var body io.ReadCloser
	if path := strings.TrimPrefix(address, "file://"); strings.Contains(path, "://") {
		body, err = download(ctx, address)
	} else {
		body, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	defer body.Close()
	if data, err = io.ReadAll(io.LimitReader(body, maxSignature+1)); err != nil {
		return nil, err
	}
	// A proxy's login page comes with status 200.
	if len(data) == 0 || len(data) > maxSignature || strings.HasPrefix(http.DetectContentType(data), "text/html") {
		return nil, errors.New("the store's answer is not a signature")
	}
	return data, nil
}
