package preflight

import (
	"context"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror"
)

// lookInRegistry asks the site's registry for an image. A HEAD is enough, unless platforms or blobs matter.
func (c *checker) lookInRegistry(ctx context.Context, p *pull) {
	needsContent := c.Deep || len(p.demands) > 0
	get := c.Client.Head
	if needsContent {
		get = c.Client.Manifest
	}
	manifest, err := get(ctx, p.name)
	if errors.Is(err, mirror.ErrNotFound) {
		c.failAsMissing(ctx, p)
		return
	}
	if err != nil {
		p.failWith(err)
		return
	}
	if needsContent {
		if err := c.walkImage(ctx, p, manifest); err != nil {
			p.failWith(err)
			return
		}
	}
	c.noteOtherDigest(p, manifest.Digest)
}

// noteOtherDigest notes a tag that the registry and the bundle disagree on. A registry need not state a digest.
func (c *checker) noteOtherDigest(p *pull, inRegistry string) {
	image, bundled := c.Bundles.Find(p.source)
	differs := inRegistry != "" && inRegistry != image.Digest
	if bundled && differs {
		p.note = fmt.Sprintf("%s is %s in the registry, and %s in the bundle; 'airgap load' moves the tag",
			p.name, inRegistry, image.Digest)
	}
}

func (c *checker) failAsMissing(ctx context.Context, p *pull) {
	message := "the registry has no " + p.name.String()
	if tag, pinned := withoutPin(p.name); pinned {
		if other, err := c.Client.Head(ctx, tag); err == nil {
			message = fmt.Sprintf("the pin does not match: the registry has %s as %s. "+
				"A copy that drops platforms changes the digest", tag, other.Digest)
		}
	}
	fix := p.missingFix()
	if _, bundled := c.Bundles.Find(p.source); bundled {
		fix = fmt.Sprintf("the bundle has it: run 'airgap load FILE --registry %s', with the same --layout and --map",
			c.Mapping.Registry())
	}
	p.fail(ImageMissing, message, fix)
}

func (p *pull) failWith(err error) {
	code, fix := classifyRegistryError(err)
	p.fail(code, messageOf(err), fix)
}

// classifyRegistryError prefers its own fixes to the client's, which take no account of the nodes.
func classifyRegistryError(err error) (code Code, fix string) {
	isDown := errors.Is(err, mirror.ErrNoSuchHost) || errors.Is(err, mirror.ErrUnreachable)
	switch {
	case errors.Is(err, mirror.ErrNotFound):
		return ImageMissing, "load the bundle again; if the registry still has the manifest, delete the tag first"
	case errors.Is(err, errForeignLayer):
		return ImageUnreachable, "bundle the image with airgap, which makes such layers ordinary ones"
	case errors.Is(err, mirror.ErrUnauthorized):
		return Unauthorized, "give a login with --authfile, and nodes one with 'airgap config --pull-authfile FILE'; " +
			"some registries also answer so for a repository that does not exist"
	case errors.Is(err, mirror.ErrUntrusted):
		return UntrustedCertificate, "give the registry's CA with --ca-file, here and to 'airgap config'"
	case errors.Is(err, mirror.ErrPlainHTTP):
		return PlainHTTP, "give --plain-http, here and to 'airgap config'"
	case isDown || hint.Fix(err) == "":
		return ImageUnreachable, "see that the registry runs, and that this host can resolve and reach it; " +
			"on the connected side, check a --bundle with --offline"
	}
	return ImageUnreachable, hint.Fix(err)
}
