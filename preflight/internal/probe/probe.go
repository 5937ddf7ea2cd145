// Package probe asks a registry for an image exactly as a node's runtime would: with the node's CAs, login
// and choice of protocol, and none of the allowances that airgap's own client makes.
package probe

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/airgap-tools/airgap/internal/oci"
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
	response, err := r.ask(ctx, "")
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
	response, err = r.ask(ctx, authorization)
	if err != nil {
		return errorResult(err)
	}
	return r.responseResult(response)
}

// answer is a response whose body is closed.
type answer struct {
	*http.Response
	isManifest bool
}

// ask sends a HEAD. Only where its answer could be that of any web server does it fetch the content.
func (r request) ask(ctx context.Context, authorization string) (answer, error) {
	response, err := r.do(ctx, http.MethodHead, authorization)
	if err != nil {
		return answer{}, err
	}
	_ = response.Body.Close() // it is empty
	statesManifest := response.Header.Get("Docker-Content-Digest") != "" ||
		slices.Contains(manifestTypes, response.Header.Get("Content-Type"))
	if response.StatusCode != http.StatusOK || statesManifest {
		return answer{Response: response, isManifest: statesManifest}, nil
	}

	response, err = r.do(ctx, http.MethodGet, authorization)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	var manifest struct{ SchemaVersion int }
	_ = json.NewDecoder(io.LimitReader(response.Body, oci.MaxManifest)).Decode(&manifest) // a page has no version
	return answer{Response: response, isManifest: manifest.SchemaVersion > 0}, nil
}

func (r request) do(ctx context.Context, method, authorization string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.url(), nil)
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
	return client.Do(request)
}
