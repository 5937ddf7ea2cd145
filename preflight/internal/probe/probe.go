// Package probe asks a registry for an image exactly as a node's runtime would: with the node's CAs, login
// and choice of protocol, and none of the allowances that airgap's own client makes.
package probe

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

// timeout covers a name lookup that has to try a second nameserver, and a slow registry.
const timeout = 20 * time.Second

// manifestTypes are the kinds of manifest that runtimes accept.
var manifestTypes = []string{
	string(types.OCIImageIndex),
	string(types.OCIManifestSchema1),
	string(types.DockerManifestList),
	string(types.DockerManifestSchema2),
}

// Manifest asks a source for a tag or digest.
func Manifest(ctx context.Context, node runtimes.Node, source runtimes.Source, version string) Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	transport, err := newTransport(node, source)
	if err != nil {
		return Result{BadFile, err.Error()}
	}
	defer transport.CloseIdleConnections()

	r := request{transport: transport, source: source, version: version, plainHTTP: source.PlainHTTP}
	result := r.send(ctx)
	if result.Outcome == PlainHTTP && source.EitherScheme {
		r.plainHTTP = true
		return r.send(ctx)
	}
	return result
}

// request asks for one manifest, by one protocol.
type request struct {
	transport http.RoundTripper
	source    runtimes.Source
	version   string
	plainHTTP bool
}

func (r request) url() string {
	scheme := "https://"
	if r.plainHTTP {
		scheme = "http://"
	}
	return scheme + r.source.Host + r.source.Path + "/manifests/" + r.version
}

// send asks with no login, as runtimes do, and again with one if the registry wants it.
func (r request) send(ctx context.Context) Result {
	response, err := r.head(ctx, "")
	if err != nil {
		return errorResult(err)
	}
	if response.StatusCode != http.StatusUnauthorized {
		return r.responseResult(response)
	}
	authorization, err := r.authorization(ctx, response.Header)
	if err != nil {
		return errorResult(err)
	}
	if authorization == "" {
		return r.responseResult(response)
	}
	response, err = r.head(ctx, authorization)
	if err != nil {
		return errorResult(err)
	}
	return r.responseResult(response)
}

// head sends one request. The response's body is closed.
func (r request) head(ctx context.Context, authorization string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, r.url(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", strings.Join(manifestTypes, ", "))
	for key, values := range r.source.Header {
		request.Header[http.CanonicalHeaderKey(key)] = values
	}
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	client := http.Client{Transport: r.transport}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	return response, response.Body.Close()
}
