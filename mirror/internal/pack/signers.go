package pack

// This file holds images and charts to the signatures that are demanded, and carries what proves them to the site.

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/cosign"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/record"
)

const rootOrigin = "Sigstore's trusted root"

// Signers says whose signatures are demanded.
type Signers struct {
	cosign.Policy
	// FetchedRoot is the policy's trusted root, if the site has no other way to get it.
	FetchedRoot     []byte
	MayMatchNothing bool
}

// candidate is an image or a chart, with the names that rules may match.
type candidate struct {
	*resolution
	names   []string
	verdict error
}

// checkSigners returns every failure, whatever KeepGoing says. needs are all that were asked for, even in vain.
func (p *packer) checkSigners(ctx context.Context, needs []record.Need) error {
	candidates, errs := p.candidates()
	_ = parallel.Each(ctx, p.client.Jobs(), candidates, func(ctx context.Context, c *candidate) error {
		c.verdict = p.judge(ctx, c.resolution, c.names)
		return nil
	})
	for _, c := range candidates {
		errs = append(errs, c.verdict)
	}
	for _, chart := range p.charts {
		if chart.original != nil && chart.original.Signers != nil {
			chart.Signers = chart.original.Signers
		}
	}
	if !p.opts.Signers.MayMatchNothing {
		errs = append(errs, p.opts.Signers.CheckGlobs(p.allNames(needs)))
	}
	return errors.Join(append(errs, ctx.Err())...)
}

// candidates returns what the rules cover, and an error for each such chart that can have no signature.
func (p *packer) candidates() (candidates []*candidate, errs []error) {
	for _, image := range p.images {
		if p.opts.Signers.Covers(image.Names()) {
			candidates = append(candidates, &candidate{resolution: image, names: image.Names()})
		}
	}
	for _, chart := range p.charts {
		switch {
		case !chart.Fetched() || !p.opts.Signers.Covers(chart.Names()):
		case chart.original == nil:
			err := hint.Errorf("the chart %s is not from a registry, so it has no cosign signature", chart.Ref).
				WithFix("take it from the publisher's registry, or narrow the rule that matches it")
			errs = append(errs, err)
		default:
			candidates = append(candidates, &candidate{resolution: chart.original, names: chart.Names()})
		}
	}
	return candidates, errs
}

func (p *packer) allNames(needs []record.Need) []string {
	var names []string
	for _, need := range needs {
		names = append(names, record.Image{Need: need}.Names()...)
	}
	for _, image := range p.images {
		names = append(names, image.Names()...)
	}
	for _, chart := range p.charts {
		if chart.Fetched() {
			names = append(names, chart.Names()...)
		}
	}
	return names
}

func (p *packer) judge(ctx context.Context, image *resolution, names []string) error {
	subject := cosign.Subject{
		Names:      names,
		Image:      image.Image,
		Repository: withManifests{image.repository, image.manifests},
		Vouched:    !image.isUnvouched,
	}
	if image.isKept {
		subject.Repository = previousRepository{Repository: subject.Repository, bundle: p.previous}
	} else if image.Digest != image.SourceDigest {
		leftBehind, err := image.lookUpAtSource(ctx)
		if err != nil {
			return failure.About(names[0], err)
		}
		subject.Image.Attachments = slices.Concat(image.Attachments, leftBehind)
	}
	image.noteSourceIndex(ctx)
	subject.Image.SourceIndex = image.SourceIndex

	proofs, err := p.opts.Signers.Judge(ctx, subject)
	if err != nil {
		return err
	}
	image.Signers = cosign.Signers(proofs)
	if image.Digest != image.SourceDigest && image.SourceIndex == nil && p.opts.Key == nil {
		image.warn(hint.Format(image.Ref.String()+" is made from a signed image, and has no signature of its own",
			"sign the bundle, and give 'airgap verify' its --key; else the same rules fail it in the site"))
	}
	return failure.About(names[0], image.carryProofs(ctx, proofs))
}

// lookUpAtSource returns what is attached to the digest that the image had, and has not crossed with it.
func (r *resolution) lookUpAtSource(ctx context.Context) ([]record.Attachment, error) {
	source := newResolution(r.Need)
	source.repository = r.repository
	if built, isBuilt := r.repository.(*builtRepository); isBuilt {
		source.repository = built.Repository
	}
	found, err := (&resolver{image: source}).lookUpAttachments(ctx, []digest.Digest{digest.Digest(r.SourceDigest)})
	return slices.DeleteFunc(found, r.carries), err
}

func (r *resolution) carries(attachment record.Attachment) bool {
	isIt := func(own record.Attachment) bool { return own.Digest == attachment.Digest }
	return slices.ContainsFunc(r.Attachments, isIt)
}

// noteSourceIndex records the index that the image was trimmed from, if there is one and it can be had.
func (r *resolution) noteSourceIndex(ctx context.Context) {
	if r.Digest == r.SourceDigest {
		return
	}
	source, err := r.repository.Manifest(ctx, r.SourceDigest)
	if err == nil && cosign.IsTrimmed(r.manifests[digest.Digest(r.Digest)], source) {
		r.SourceIndex = source.Raw
	}
}

func (r *resolution) carryProofs(ctx context.Context, proofs []cosign.Proof) error {
	for _, proof := range proofs {
		r.proofs = append(r.proofs, proof.Blob)
		if r.carries(proof.Attachment) {
			continue
		}
		if err := (&resolver{image: r}).carry(ctx, []record.Attachment{proof.Attachment}); err != nil {
			return err
		}
	}
	return nil
}

// addTrustedRoot carries the root that was fetched.
func (p *packer) addTrustedRoot() {
	root := p.opts.Signers.FetchedRoot
	if root == nil {
		return
	}
	file := record.File{Name: cosign.RootFile, Digest: digest.FromBytes(root).String(), Size: int64(len(root))}
	source := bundleSource{content: bytes.NewReader(root)}
	p.files = append(p.files, carriedFile{File: file, origin: rootOrigin, source: source, data: root})
}

// isProof reports whether the site needs a blob to check signers. Each delta has those, so it can be judged alone.
func (b *plannedBlob) isProof() bool {
	proves := func(image *resolution) bool { return slices.Contains(image.proofs, b.digest) }
	return slices.ContainsFunc(b.images, proves) || b.fileOrigin == rootOrigin
}
