package preflight

import (
	"context"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// lookInRegistry asks the site's registry for a name, and for all that a pull of it needs.
func (c *checker) lookInRegistry(ctx context.Context, p *pull) {
	manifest, err := c.registryManifest(ctx, p.name)
	if errors.Is(err, mirror.ErrNotFound) {
		c.failAsMissing(ctx, p)
		return
	}
	if err == nil {
		err = c.examine(ctx, p, manifest)
	}
	if err != nil {
		p.failWith(err)
	}
}

func (c *checker) registryManifest(ctx context.Context, name ref.Ref) (*oci.Manifest, error) {
	repository, err := c.Client.Repository(name)
	if err != nil {
		return nil, err
	}
	return repository.Manifest(ctx, name.Version())
}

func (c *checker) examine(ctx context.Context, p *pull, manifest *oci.Manifest) error {
	if err := c.compareTag(ctx, p, manifest); err != nil || p.problem != nil {
		return err
	}
	if err := c.walkImage(ctx, p, manifest); err != nil {
		return err
	}
	if err := c.confirmSigstore(ctx, p, manifest); err != nil {
		return err
	}
	return c.confirmReferrer(ctx, p)
}

func (c *checker) failAsMissing(ctx context.Context, p *pull) {
	message := "the registry has no " + p.name.String()
	if !p.isImage() {
		message = "the registry lacks " + p.title()
	}
	if tag, pinned := withoutPin(p.name); pinned {
		if other, err := c.Client.Head(ctx, tag); err == nil {
			message = fmt.Sprintf("the pin does not match: the registry has %s as %s. "+
				"A copy that drops platforms changes the digest", tag, other.Digest)
		}
	}
	fix := p.missingFix()
	isBundledChart := p.expected.Chart != nil && p.expected.Chart.Digest != ""
	if _, bundled := c.Bundles.Find(p.source); bundled || isBundledChart || p.expected.Digest != "" {
		fix = "the bundle has it: " + c.loadFix()
	}
	p.fail(ImageMissing, message, fix)
}

func (c *checker) loadFix() string {
	return fmt.Sprintf("run 'airgap load FILE --registry %s', with the same --layout and --map", c.Mapping.Registry())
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
		return ImageMissing, "load the bundle again, with --deep if it is a blob that is missing"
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
