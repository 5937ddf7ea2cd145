// Package release lists the images of OpenShift and OKD releases: a payload and the members that it names.
package release

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Payload is a release that an input calls for.
type Payload struct {
	Image  ref.Ref
	Origin record.Origin
	// KubeVirt asks for the boot image of hosted control planes too.
	KubeVirt bool
}

// Request returns the request for a payload and its members.
func Request(payload Payload) source.Request { return &request{payloads: []Payload{payload}} }

// Format reads the payloads of --release, which Check has passed, image-references files, and the folders
// that `oc adm release extract` makes.
func Format(env *source.Env, names []string) source.Format {
	format := source.Format{
		Folder: func(folder source.Input, out *source.Found) bool { return readFolder(env.Files, folder, out) },
		File:   readFile,
	}
	for _, name := range names {
		image, _ := ref.Parse(strings.TrimPrefix(name, source.Transport))
		request := Request(Payload{Image: image, Origin: record.Origin{File: "--release"}})
		format.Requests = append(format.Requests, request)
	}
	return format
}

var bareVersion = regexp.MustCompile(`^v?\d+\.\d+[\w.+-]*$`)

// Check returns an error if a value of --release is not a reference.
func Check(name string) error {
	const namePayload = "name the payload, as in quay.io/openshift-release-dev/ocp-release:%s-x86_64"
	name = strings.TrimPrefix(name, source.Transport)
	if bareVersion.MatchString(name) {
		return hint.Errorf("--release %s is a version, which does not tell the product or the architecture", name).
			WithFix(namePayload, strings.TrimPrefix(name, "v"))
	}
	if _, err := ref.Parse(name); err != nil {
		return hint.Errorf("--release: %w", err).WithFix(namePayload, "4.18.1")
	}
	return nil
}

// request lists releases. It is a batch, since the tags of one release's members depend on the other releases.
type request struct {
	payloads []Payload
	files    []*release // read from image-references files
}

func (r *request) Key() string { return "release" }

func (r *request) Stage() source.Stage { return source.Releases }

func (r *request) Join(later source.Request) {
	other := later.(*request)
	r.payloads = append(r.payloads, other.payloads...)
	r.files = append(r.files, other.files...)
}

func (r *request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if env.Rereading {
		return nil // no edit changes a payload
	}
	fetched, err := fetchAll(ctx, env, r.payloads)
	for _, failure := range hint.Split(err) {
		out.Fail(failure)
	}
	list(append(fetched, r.files...), out)
	return nil
}

// fetchAll returns the releases that could be read, in order. The client limits the requests in flight.
func fetchAll(ctx context.Context, env *source.Env, payloads []Payload) ([]*release, error) {
	results := make([]*release, len(payloads))
	errs := make([]error, len(payloads))
	var fetches sync.WaitGroup
	for i, payload := range payloads {
		fetches.Go(func() { results[i], errs[i] = fetch(ctx, env, payload) })
	}
	fetches.Wait()
	var releases []*release
	for i, result := range results {
		if errs[i] == nil {
			releases = append(releases, result)
		}
	}
	return releases, errors.Join(errs...)
}
