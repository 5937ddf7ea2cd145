package preflight

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxIndexDepth is the client's limit on nested indexes too; images in use have one level, rarely two.
const maxIndexDepth = 8

func (o Options) inRegistry(ctx context.Context, p *pull) {
	get := o.Client.Head
	if o.Deep || len(p.demands) > 0 {
		get = o.Client.Manifest
	}
	manifest, err := get(ctx, p.name)
	if errors.Is(err, mirror.ErrNotFound) {
		o.missing(ctx, p)
		return
	}
	if err == nil && manifest.Bytes != nil {
		err = o.examine(ctx, p, manifest.Bytes, 0)
	}
	if err != nil {
		p.failWith(err)
	} else if image, bundled := o.Bundles.Find(p.source); bundled && manifest.Digest != "" && image.Digest != manifest.Digest {
		p.note = fmt.Sprintf("%s is %s in the registry, and %s in the bundle; 'airgap load' moves the tag", p.name, manifest.Digest, image.Digest)
	}
}

func (o Options) missing(ctx context.Context, p *pull) {
	message, fix := "the registry has no "+p.name.String(), p.bundleFix()
	if byTag := (ref.Ref{Host: p.name.Host, Path: p.name.Path, Tag: p.name.Tag}); p.name.Digest != "" && byTag.Tag != "" {
		if other, err := o.Client.Head(ctx, byTag); err == nil {
			message = fmt.Sprintf("the pin does not match: the registry has %s as %s. A copy that drops platforms changes the digest", byTag, other.Digest)
		}
	}
	if _, bundled := o.Bundles.Find(p.source); bundled {
		fix = fmt.Sprintf("the bundle has it: run 'airgap load FILE --registry %s', with the same --layout and --map", o.Mapping.Registry())
	}
	p.fail(ImageMissing, message, fix)
}

var errForeignLayer = errors.New("one of its layers has a URL outside the registry, which a node tries first")

// examine sets the platforms that can be pulled and, for a deep check, confirms their blobs.
func (o Options) examine(ctx context.Context, p *pull, raw []byte, depth int) (err error) {
	var manifest struct {
		Manifests, Layers []v1.Descriptor
		Config            *v1.Descriptor
	}
	if err := json.Unmarshal(raw, &manifest); err != nil || depth > maxIndexDepth {
		return errors.Join(errors.New("its manifest cannot be read"), err)
	}
	if depth == 0 && len(p.demands) > 0 {
		if p.platforms, err = o.Client.Platforms(ctx, p.name); err != nil {
			return err
		}
	}
	for _, child := range manifest.Manifests {
		if err := o.examineChild(ctx, p, child, depth); err != nil {
			return err
		}
	}
	if !o.Deep {
		return nil
	}
	if manifest.Config != nil {
		manifest.Layers = append(manifest.Layers, *manifest.Config)
	}
	for _, blob := range manifest.Layers {
		if len(blob.URLs) > 0 {
			return errForeignLayer
		}
		size, err := o.Client.BlobSize(ctx, p.name, blob.Digest.String())
		switch {
		case errors.Is(err, mirror.ErrNotFound):
			return fmt.Errorf("the registry has the manifest, but its blob %s is %w", blob.Digest, mirror.ErrNotFound)
		case err != nil:
			return err
		case size >= 0 && size != blob.Size:
			return fmt.Errorf("the registry has %d bytes of the blob %s, so the %d that it should have are %w", size, blob.Digest, blob.Size, mirror.ErrNotFound)
		}
	}
	return nil
}

// examineChild looks at an entry of an index, if a node needs it. A sparse load leaves the others absent on purpose.
func (o Options) examineChild(ctx context.Context, p *pull, child v1.Descriptor, depth int) error {
	var platform record.Platform
	if c := child.Platform; c != nil {
		platform = record.Platform{OS: c.OS, Architecture: c.Architecture, Variant: c.Variant, OSVersion: c.OSVersion}.Normalize()
	}
	image, _ := o.Bundles.Find(p.source)
	switch demanded := slices.ContainsFunc(p.demands, func(d demand) bool { return d.uses(platform) }); {
	case demanded:
	case !o.Deep, len(p.demands) > 0 && child.Platform != nil:
		return nil
	case slices.ContainsFunc(image.Sparse, func(s record.Sparse) bool { return s.Digest == child.Digest.String() }):
		return nil
	}
	manifest, err := o.Client.Manifest(ctx, ref.Ref{Host: p.name.Host, Path: p.name.Path, Digest: child.Digest.String()})
	if err == nil && len(p.demands) > 0 {
		err = o.filled(ctx, p, manifest.Bytes)
	}
	switch absent := errors.Is(err, mirror.ErrNotFound); {
	case absent && len(p.demands) > 0:
		p.platforms = append([]record.Platform{}, slices.DeleteFunc(p.platforms, func(q record.Platform) bool { return q == platform })...)
		return nil
	case absent:
		return fmt.Errorf("the registry has the index, but its entry for %s is %w (if the bundle is sparse, give --platform or --bundle)", platform, mirror.ErrNotFound)
	case err != nil || !o.Deep:
		return err
	}
	return o.examine(ctx, p, manifest.Bytes, depth+1)
}

// filled tells a platform that is there from one whose manifest a sparse load has left without its blobs.
func (o Options) filled(ctx context.Context, p *pull, raw []byte) error {
	var manifest v1.Manifest
	_ = json.Unmarshal(raw, &manifest) // a deep check reports one that cannot be read
	foreign := slices.ContainsFunc(manifest.Layers, func(layer v1.Descriptor) bool { return len(layer.URLs) > 0 })
	if manifest.Config.Digest == "" || !foreign && !o.sparse() {
		return nil
	}
	_, err := o.Client.BlobSize(ctx, p.name, manifest.Config.Digest.String())
	return err
}

func (p *pull) failWith(err error) {
	message, fix, _ := strings.Cut(hint.Text(err), "\n  hint: ")
	switch {
	case errors.Is(err, mirror.ErrNotFound):
		p.fail(ImageMissing, message, "load the bundle again; if the registry still has the manifest, delete the tag first")
	case errors.Is(err, errForeignLayer):
		p.fail(ImageUnreachable, message, "bundle the image with airgap, which makes such layers ordinary ones")
	case errors.Is(err, mirror.ErrUnauthorized):
		p.fail(Unauthorized, message, "give a login with --authfile, and nodes one with 'airgap config --pull-authfile FILE'; some registries also answer so for a repository that does not exist")
	case errors.Is(err, mirror.ErrUntrusted):
		p.fail(UntrustedCertificate, message, "give the registry's CA with --ca-file, here and to 'airgap config'")
	case errors.Is(err, mirror.ErrPlainHTTP):
		p.fail(PlainHTTP, message, "give --plain-http, here and to 'airgap config'")
	case errors.Is(err, mirror.ErrNoSuchHost), errors.Is(err, mirror.ErrUnreachable), fix == "":
		p.fail(ImageUnreachable, message, "see that the registry runs, and that this host can resolve and reach it; on the connected side, check a --bundle with --offline")
	default:
		p.fail(ImageUnreachable, message, fix)
	}
}
