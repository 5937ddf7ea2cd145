package preflight

import (
	"context"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// confirmSigstore looks for the signature without which OpenShift's nodes refuse an image of their release.
// For a bundled image, the bundle has either the signature, which is then expected, or a gap.
func (c *checker) confirmSigstore(ctx context.Context, p *pull, manifest *oci.Manifest) error {
	need := record.Need{Ref: p.source}
	for _, finding := range p.findings {
		need.Roles = append(need.Roles, finding.Roles...)
	}
	if need.SignedFor() == "" || p.expected.Digest != "" {
		return nil
	}
	signature := ref.Ref{Host: p.name.Host, Path: p.name.Path, Tag: oci.ReferrersTag(manifest.Digest) + ".sig"}
	_, err := c.Client.Head(ctx, signature)
	if !errors.Is(err, mirror.ErrNotFound) {
		return err
	}
	const format = "the registry lacks its sigstore signature, %s, without which the nodes of release %s refuse it"
	message := fmt.Sprintf(format, signature.Tag, need.SignedFor())
	p.fail(ImageMissing, message, "bundle the release with its signatures, and load it")
	return nil
}
