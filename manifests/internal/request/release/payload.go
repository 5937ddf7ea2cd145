package release

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	referencesPath = "release-manifests/" + referencesName
	// maxReferences is hundreds of times the file of a real release, which has some 200 members.
	maxReferences = 64 << 20
	// maxConfig is far above the image configs in use.
	maxConfig = 16 << 20
	// releaseLabel is on every payload that `oc adm release new` builds, and on images built from one.
	releaseLabel = "io.openshift.release"
)

// The architectures that a payload's tag spells otherwise than its config does.
var tagArchitectures = map[string]string{"amd64": "x86_64", "arm64": "aarch64"}

type manifest struct {
	Manifests []v1.Descriptor `json:"manifests"`
	Config    v1.Descriptor   `json:"config"`
	Layers    []v1.Descriptor `json:"layers"`
}

func fetch(env *source.Env, request Request) (*release, error) {
	payload := env.Source(request.Payload)
	if env.Remote == nil {
		return nil, fmt.Errorf("%s: cannot read %s, since this scan has no access to registries", request.Origin, payload)
	}
	attempt := func(from ref.Ref) (*release, error) {
		r := &release{origin: request.Origin, payload: payload, from: from, kubeVirt: request.KubeVirt}
		return r, r.read(env)
	}
	r, err := attempt(payload)
	if err == nil || env.Context.Err() != nil {
		return r, err
	}
	// At the site, the only copy within reach is the one that was loaded.
	if env.Mapping != nil && r.digest == "" {
		if loaded, fault := env.Mapping.Target(payload); fault == nil && loaded != payload {
			if r, fault = attempt(loaded); fault == nil {
				return r, nil
			}
		}
	}
	return nil, Explain(err, payload, request.Origin)
}

// Refused reports whether a registry wants a login that it did not get.
func Refused(err error) bool { return errors.Is(err, fs.ErrPermission) }

// Explain adds the place and the next step to the failure to read an image of a release.
func Explain(err error, image ref.Ref, origin record.Origin) error {
	message, fix, _ := strings.Cut(hint.Text(err), "\n  hint: ")
	if Refused(err) {
		advice := "a release's images need a pull secret that is current: give it with --authfile"
		if Store(image) == ocpStore {
			advice += "; OpenShift's is at https://console.redhat.com/openshift/install/pull-secret"
		}
		message, fix = strings.TrimSuffix(message+"\n  "+fix, "\n  "), advice
	}
	fix = cmp.Or(fix, "check the payload's name; OpenShift's tags end in the architecture, as in 4.18.1-x86_64 or 4.18.1-multi")
	return &explained{fmt.Sprintf("%s\n  needed by %s\n  hint: %s", message, origin, fix), err}
}

type explained struct {
	message string
	cause   error
}

func (e *explained) Error() string { return e.message }
func (e *explained) Unwrap() error { return e.cause }

func (r *release) read(env *source.Env) (err error) {
	var top manifest
	if top, r.digest, err = readManifest(env, r.from); err != nil {
		return err
	}
	if len(top.Manifests) == 0 {
		r.architecture, err = r.readImage(env, top)
		return err
	}
	// oc reads one child and takes the others to agree. Reading each costs a small layer, and misses nothing.
	r.architecture = "multi"
	for _, child := range top.Manifests {
		if child.Platform != nil && child.Platform.OS == "unknown" { // an attestation
			continue
		}
		image, _, err := readManifest(env, ref.Ref{Host: r.from.Host, Path: r.from.Path, Digest: child.Digest.String()})
		if err == nil {
			_, err = r.readImage(env, image)
		}
		if err != nil {
			return err
		}
	}
	if len(r.members) == 0 {
		return r.notPayload()
	}
	return nil
}

func readManifest(env *source.Env, name ref.Ref) (m manifest, digest string, err error) {
	body, digest, err := env.Remote.Manifest(env.Context, name)
	if err == nil && json.Unmarshal(body, &m) != nil {
		err = fmt.Errorf("%s has no valid manifest", name)
	}
	return m, digest, err
}

func (r *release) notPayload() error {
	return fmt.Errorf("%s is not a release payload: its last layer has no %s\n  hint: to add an ordinary image, use --image", r.payload, referencesPath)
}

// readImage adds the members that one image of the payload names, and returns its architecture.
func (r *release) readImage(env *source.Env, m manifest) (string, error) {
	if len(m.Layers) == 0 {
		return "", r.notPayload()
	}
	config, err := r.readConfig(env, m.Config)
	if err != nil {
		return "", err
	}
	architecture := cmp.Or(tagArchitectures[config.Architecture], config.Architecture)
	for _, layer := range slices.Backward(m.Layers) {
		files, err := r.readLayer(env, layer)
		if err != nil {
			return "", err
		}
		if _, found := files[referencesPath]; found {
			return architecture, r.add(files, architecture)
		}
		// The layers below are hundreds of megabytes, and worth reading only in an image built on a payload.
		if config.Config.Labels[releaseLabel] == "" {
			break
		}
	}
	return "", r.notPayload()
}

func (r *release) add(files map[string]string, architecture string) error {
	read, err := parseReferences(files[referencesPath], func(line int) string { return fmt.Sprintf("%s: %s:%d", r.payload, referencesPath, line) })
	if err == nil && r.kubeVirt {
		var images []member
		images, err = kubeVirtImages(files[bootImagesPath], architecture)
		read.members = append(read.members, images...)
	}
	if err != nil {
		return fmt.Errorf("%w\n  hint: the payload is faulty; build it again with 'oc adm release new'", err)
	}
	r.version = cmp.Or(r.version, read.version, r.payload.Tag, "unnamed")
	for _, m := range read.members {
		if m.line = 0; !slices.Contains(r.members, m) {
			r.members = append(r.members, m)
		}
	}
	return nil
}

func (r *release) readConfig(env *source.Env, d v1.Descriptor) (config v1.Image, err error) {
	blob, err := env.Remote.Blob(env.Context, r.from, d.Digest.String())
	if err != nil {
		return config, err
	}
	defer blob.Close()
	data, err := io.ReadAll(io.LimitReader(blob, maxConfig))
	_ = json.Unmarshal(data, &config) // oc asks nothing of the config either
	return config, err
}

func (r *release) readLayer(env *source.Env, layer v1.Descriptor) (files map[string]string, err error) {
	blob, err := env.Remote.Blob(env.Context, r.from, layer.Digest.String())
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	files, fault := findFiles(bufio.NewReader(blob))
	// The digest is checked at the end of the blob, and a member list that is not the payload's would lose images.
	if _, err := io.Copy(io.Discard, blob); err != nil {
		return nil, err
	}
	if fault != nil {
		return nil, fmt.Errorf("%s: cannot read its layer %s: %w\n  hint: check that this is a release payload", r.payload, layer.Digest, fault)
	}
	return files, nil
}

// findFiles returns image-references and the list of boot images, by path, if the layer has them.
func findFiles(layer *bufio.Reader) (files map[string]string, err error) {
	var content io.Reader = layer
	switch magic, _ := layer.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		if content, err = gzip.NewReader(layer); err != nil {
			return nil, err
		}
	case bytes.Equal(magic, []byte("\x28\xb5\x2f\xfd")):
		// With one decoder nothing reads ahead once the caller has the blob again.
		decoder, err := zstd.NewReader(layer, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		content = decoder
	}
	files = map[string]string{}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		name := path.Join("/", header.Name)[1:]
		if name != referencesPath && name != bootImagesPath {
			continue
		} else if header.Size > maxReferences {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxReferences>>20)
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[name] = string(data) // of two entries with one name, the last counts
	}
}
