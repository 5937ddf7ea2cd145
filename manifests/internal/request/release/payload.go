package release

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// maxConfig is far above the image configs in use.
	maxConfig = 16 << 20
	// releaseLabel is on every payload that `oc adm release new` builds, and on images built from one.
	releaseLabel = "io.openshift.release"
	// indirectPatience keeps a scan short where objects name payloads in a registry that is out of reach.
	indirectPatience = 20 * time.Second
)

func fetch(ctx context.Context, env *source.Env, payload Payload) (*release, error) {
	payload.Image = env.Source(payload.Image)
	var bundled *release
	readBundled := func(ctx context.Context, repository oci.Repository, root *oci.Manifest) error {
		bundled = newRelease(payload)
		return bundled.read(ctx, repository, root)
	}
	if env.Fetcher.ReadImageInSite(ctx, payload.Image, readBundled) {
		return bundled, nil
	}
	if payload.Indirect {
		ctx = oci.WithPatience(ctx, indirectPatience)
	}
	if env.Remote == nil {
		return nil, fmt.Errorf(
			"%s: cannot read %s, since this scan has no access to registries", payload.Origin, payload.Image)
	}
	upstream, err := readPayload(ctx, env.Remote, payload, payload.Image)
	if err == nil || ctx.Err() != nil {
		return upstream, err
	}
	// At the site, the only copy within reach is the one that was loaded.
	if copyInSite, ok := inSite(env.Mapping, payload.Image); ok && !upstream.hasPayload() {
		if loaded, err := readPayload(ctx, env.Remote, payload, copyInSite); err == nil {
			return loaded, nil
		}
	}
	return nil, Explain(err, payload.Image, payload.Origin)
}

// inSite returns the name that an upstream image has in the site's registry, if that is known.
func inSite(mapping *ref.Mapping, image ref.Ref) (ref.Ref, bool) {
	if mapping == nil {
		return ref.Ref{}, false
	}
	target, err := mapping.Target(image)
	return target, err == nil && target != image
}

// Explain adds the place and the next step to the failure to read an image of a release.
func Explain(err error, image ref.Ref, origin record.Origin) error {
	neededBy := "needed by " + origin.String()
	if !errors.Is(err, oci.ErrUnauthorized) {
		return hint.Wrap(err).WithDetails(neededBy).WithDefaultFix("check the payload's name; " +
			"OpenShift's tags end in the architecture, as in 4.18.1-x86_64 or 4.18.1-multi")
	}
	fix := "a release's images need a pull secret that is current: give it with --authfile"
	if Store(image) == ocpStore {
		fix += "; OpenShift's is at https://console.redhat.com/openshift/install/pull-secret"
	}
	explained := hint.Wrap(err).WithFix("%s", fix)
	if whichLogin := hint.Fix(err); whichLogin != "" {
		explained = explained.WithDetails(whichLogin)
	}
	return explained.WithDetails(neededBy)
}

// payloadReader fills a release from a copy of its payload.
type payloadReader struct {
	*release
	repository oci.Repository
}

// readPayload reads the copy at from. With an error it returns as much as it got.
func readPayload(ctx context.Context, images oci.Source, payload Payload, from ref.Ref) (*release, error) {
	r := newRelease(payload)
	repository, err := images.Repository(from)
	if err != nil {
		return r, err
	}
	root, err := repository.Manifest(ctx, from.Version())
	if err != nil {
		return r, err
	}
	return r, r.read(ctx, repository, root)
}

func newRelease(payload Payload) *release {
	return &release{
		origin:   payload.Origin,
		payload:  payload.Image,
		kubeVirt: payload.KubeVirt,
		chosenBy: payload.ChosenBy,
	}
}

func (r *release) read(ctx context.Context, repository oci.Repository, root *oci.Manifest) error {
	r.digest = root.Digest.String()

	// oc reads one child and takes the others to agree. Reading each costs a small layer, and misses nothing.
	reader := payloadReader{r, repository}
	readImage := func(manifest *oci.Manifest) error { return reader.readImage(ctx, manifest) }
	if err := oci.Walk(ctx, repository, root, withoutAttestations, readImage); err != nil {
		return err
	}
	if root.Index {
		r.architecture = "multi"
	}
	if len(r.members) == 0 {
		return r.notPayload()
	}
	return nil
}

func withoutAttestations(index *oci.Manifest) []v1.Descriptor {
	var images []v1.Descriptor
	for _, child := range index.Children {
		if child.Platform == nil || child.Platform.OS != "unknown" {
			images = append(images, child)
		}
	}
	return images
}

func (r *release) notPayload() error {
	return hint.Errorf("%s is not a release payload: its last layer has no %s", r.payload, referencesPath).
		WithFix("to add an ordinary image, use --image")
}

// readImage adds the members that one image of the payload names.
func (r payloadReader) readImage(ctx context.Context, manifest *oci.Manifest) error {
	if manifest.Index {
		return nil
	}
	if manifest.Config == nil {
		return r.notPayload()
	}
	config, err := r.readConfig(ctx, *manifest.Config)
	if err != nil {
		return err
	}
	r.architecture = record.KernelArchitecture(config.Architecture)
	layers := manifest.Blobs[1:] // after the config
	for _, layer := range slices.Backward(layers) {
		files, err := r.readLayer(ctx, layer)
		if err != nil {
			return err
		}
		if _, found := files[referencesPath]; found {
			return r.addMembers(files)
		}
		// The layers below are hundreds of megabytes, and worth reading only in an image built on a payload.
		if config.Config.Labels[releaseLabel] == "" {
			break
		}
	}
	return r.notPayload()
}

func (r payloadReader) readConfig(ctx context.Context, descriptor v1.Descriptor) (v1.Image, error) {
	var config v1.Image
	blob, err := oci.OpenBlob(ctx, r.repository, descriptor)
	if err != nil {
		return config, err
	}
	defer blob.Close()
	data, err := io.ReadAll(io.LimitReader(blob, maxConfig))
	_ = json.Unmarshal(data, &config) // oc asks nothing of the config either
	return config, err
}

func (r payloadReader) readLayer(ctx context.Context, layer v1.Descriptor) (map[string]string, error) {
	blob, err := oci.OpenBlob(ctx, r.repository, layer)
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	files, fault := findFiles(blob)
	// The digest is checked at the end of the blob, and a member list that is not the payload's would lose images.
	if _, err := io.Copy(io.Discard, blob); err != nil {
		return nil, err
	}
	if fault != nil {
		return nil, hint.Errorf("%s: cannot read its layer %s: %w", r.payload, layer.Digest, fault).
			WithFix("check that this is a release payload")
	}
	return files, nil
}

func (r *release) addMembers(files map[string]string) error {
	listed, err := r.parseMembers(files)
	if err != nil {
		return hint.Wrap(err).WithFix("the payload is faulty; build it again with 'oc adm release new'")
	}
	r.version = cmp.Or(r.version, listed.version, r.payload.Tag, "unnamed")
	for _, m := range listed.members {
		m.line = 0 // the user has no file with that line
		if !slices.Contains(r.members, m) {
			r.members = append(r.members, m)
		}
	}
	return nil
}

func (r *release) parseMembers(files map[string]string) (*release, error) {
	at := func(line int) string { return fmt.Sprintf("%s: %s:%d", r.payload, referencesPath, line) }
	listed, err := parseReferences(files[referencesPath], at)
	if err != nil || !r.kubeVirt {
		return listed, err
	}
	bootImages, err := kubeVirtImages(files[bootImagesPath], r.architecture)
	listed.members = append(listed.members, bootImages...)
	return listed, err
}
