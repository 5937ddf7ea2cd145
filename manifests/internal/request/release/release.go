// Package release lists the images of OpenShift and OKD releases: a payload and the members that it names.
package release

import (
	"cmp"
	"context"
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
	// ChosenBy is the question to the update service that has led to it, if any.
	ChosenBy string
	// Indirect is set for one that the user has not asked for by name. If it cannot be read, that is a gap.
	Indirect bool
}

// Request returns the request for a payload and its members.
func Request(payload Payload) source.Request { return &request{payloads: []Payload{payload}} }

// Format reads the payloads of --release, which Check has passed, image-references files, the folders that
// `oc adm release extract` makes, release.txt, and the objects that name a payload.
func Format(env *source.Env, names []string) source.Format {
	format := source.Format{
		Folder: func(folder source.Input, out *source.Found) bool { return readFolder(env.Files, folder, out) },
		File: func(file *source.File, out *source.Found) bool {
			return readFile(file, out) || readSummary(file, out)
		},
		Requests: []source.Request{namedPayloads(env)},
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
	list(append(fetchAll(ctx, env, r.payloads, out), r.files...), out)
	return nil
}

// fetchAll returns the releases that could be read, in order. The client limits the requests in flight.
func fetchAll(ctx context.Context, env *source.Env, payloads []Payload, out *source.Found) []*release {
	results := make([]*release, len(payloads))
	errs := make([]error, len(payloads))
	var fetches sync.WaitGroup
	for i, payload := range payloads {
		fetches.Go(func() { results[i], errs[i] = fetch(ctx, env, payload) })
	}
	fetches.Wait()
	var releases []*release
	for i, result := range results {
		switch payload := payloads[i]; {
		case errs[i] == nil:
			releases = append(releases, result)
		case payload.Indirect:
			out.Gapf(record.GapSourceMissing, payload.Origin,
				"the members of the release %s are not listed: %s", env.Source(payload.Image), errs[i]).
				WithFix("%s", cmp.Or(hint.Fix(errs[i]), "scan where its registry can be reached"))
		default:
			out.Fail(errs[i])
		}
	}
	return releases
}
