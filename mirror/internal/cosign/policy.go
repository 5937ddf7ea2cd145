// Package cosign judges who has signed an image. It reads both of cosign's formats from any repository, so one
// policy serves on the connected host and, over a bundle, in the site.
package cosign

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Verifier is someone whose signature may be demanded.
type Verifier interface {
	fmt.Stringer
	// verify returns errOtherSigner for a signature that does not claim to be theirs.
	verify(*signature) (record.Signer, error)
}

var errOtherSigner = errors.New("another signer")

// Policy is all that is demanded. An image must meet each glob that matches it. The zero value demands nothing.
type Policy struct {
	rules []*rule
}

// rule is met by a signature of any one of its verifiers.
type rule struct {
	glob      string
	matcher   glob.Set
	verifiers []Verifier
}

// Demand adds a rule. If the glob has one already, a signature of either signer will do.
func (p *Policy) Demand(pattern string, verifier Verifier) {
	at := slices.IndexFunc(p.rules, func(r *rule) bool { return r.glob == pattern })
	if at < 0 {
		at = len(p.rules)
		p.rules = append(p.rules, &rule{glob: pattern, matcher: glob.New(pattern)})
	}
	p.rules[at].verifiers = append(p.rules[at].verifiers, verifier)
}

// Covers reports whether any rule matches any of an image's names.
func (p Policy) Covers(names []string) bool {
	return slices.ContainsFunc(p.rules, func(r *rule) bool { return r.matcher.Match(names...) })
}

// CheckGlobs refuses each rule that matches none of the names, since it would seem to have been met.
func (p Policy) CheckGlobs(names []string) error {
	var errs []error
	for _, r := range p.rules {
		if !r.matcher.Match(names...) {
			errs = append(errs, hint.Errorf("%q matches no image or chart, so it verifies nothing", r.glob).
				WithFix("write the source's full name, such as 'docker.io/library/*', or remove the rule"))
		}
	}
	return errors.Join(errs...)
}

// Subject is an image or a chart to judge.
type Subject struct {
	Names []string // that globs may match; the first is for messages
	// Image has the digests, and the attachments among which the signatures are.
	Image      record.Image
	Repository oci.Repository
	// Vouched is set if the image is known to have been made from its SourceDigest.
	Vouched bool
}

// Proof is a signature that meets a rule.
type Proof struct {
	Signer     record.Signer
	Attachment record.Attachment
	Blob       digest.Digest // that holds it
}

// Judge returns a proof for each rule that covers the subject, and an error for each that has none.
func (p Policy) Judge(ctx context.Context, subject Subject) ([]Proof, error) {
	if !p.Covers(subject.Names) {
		return nil, nil
	}
	name := subject.Names[0]
	if err := subject.checkDescent(ctx); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	signatures, err := readSignatures(ctx, subject)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot read its signatures: %w", name, err)
	}

	var proofs []Proof
	var errs []error
	for _, r := range p.rules {
		if !r.matcher.Match(subject.Names...) {
			continue
		}
		if proof, err := r.findProof(signatures, subject.Image.SourceDigest); err != nil {
			errs = append(errs, fmt.Errorf("%s %w", name, err))
		} else {
			proofs = append(proofs, proof)
		}
	}
	return proofs, errors.Join(errs...)
}

// findProof's error goes on a sentence that starts with the image's name.
func (r *rule) findProof(signatures []*signature, signed string) (Proof, error) {
	var reasons []string
	for _, found := range signatures {
		signer, err := r.verify(found, signed)
		if err == nil {
			return Proof{Signer: signer, Attachment: found.attachment, Blob: found.blob}, nil
		}
		reasons = append(reasons, err.Error())
	}

	const fix = "leave it out with --exclude, or narrow the rule for %q"
	if len(signatures) == 0 {
		return Proof{}, hint.Errorf("has no cosign signature").
			WithFix("check that its source, or the mirror of that, has one; or "+fix, r.glob)
	}
	slices.Sort(reasons)
	return Proof{}, hint.Errorf("is not signed by %s", r.wanted()).
		WithDetails(slices.Compact(reasons)...).
		WithFix("check who signs it; or "+fix, r.glob)
}

// verify's error says what the signature is instead.
func (r *rule) verify(found *signature, signed string) (record.Signer, error) {
	if found.fault != nil {
		return record.Signer{}, fmt.Errorf("a signature cannot be read: %w", found.fault)
	}
	if !slices.Contains(found.vouchesFor, signed) {
		return record.Signer{}, errors.New("a signature is of another image")
	}
	refusal := fmt.Errorf("a signature is by %s", found.claimedSigner())
	for _, verifier := range r.verifiers {
		signer, err := verifier.verify(found)
		if err == nil {
			return signer, nil
		}
		if !errors.Is(err, errOtherSigner) {
			refusal = fmt.Errorf("a signature claims to be by %s, and does not hold: %w", found.claimedSigner(), err)
		}
	}
	return record.Signer{}, refusal
}

func (r *rule) wanted() string {
	var names []string
	for _, verifier := range r.verifiers {
		names = append(names, verifier.String())
	}
	return strings.Join(names, " or ")
}

// Signers returns each signer of some proofs once.
func Signers(proofs []Proof) []record.Signer {
	var signers []record.Signer
	for _, proof := range proofs {
		if !slices.Contains(signers, proof.Signer) {
			signers = append(signers, proof.Signer)
		}
	}
	return signers
}
