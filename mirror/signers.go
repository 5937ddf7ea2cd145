package mirror

// This file has the signatures that can be demanded of images and charts, on either side of the gap.

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/internal/cosign"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// SignerRule demands a cosign signature of each image and chart that a glob matches. It has a KeyFile, or else an
// Identity and an Issuer. Of several rules with the same glob, any one will do.
type SignerRule struct {
	Glob     string
	KeyFile  string
	Identity string // a glob
	Issuer   string
}

// SignerRules are all that is demanded. The zero value demands nothing.
type SignerRules struct {
	Rules []SignerRule
	// TrustedRoot is the path of Sigstore's trusted_root.json, for keyless signatures. Without one, Write fetches
	// the public one and carries it, and VerifySigners takes that from a bundle whose signature has been checked.
	TrustedRoot string
	// MayMatchNothing is for rules that were written for more than is at hand.
	MayMatchNothing bool
}

func (r SignerRules) areKeyless() bool {
	return slices.ContainsFunc(r.Rules, func(rule SignerRule) bool { return rule.KeyFile == "" })
}

func (r SignerRules) files() []string {
	files := []string{r.TrustedRoot}
	for _, rule := range r.Rules {
		files = append(files, rule.KeyFile)
	}
	return files
}

// policy reads the keys. It calls otherRoot if a root is needed and none is named.
func (r SignerRules) policy(otherRoot func() ([]byte, error)) (policy cosign.Policy, err error) {
	var root *cosign.Root
	if r.areKeyless() {
		if root, err = r.readRoot(otherRoot); err != nil {
			return policy, err
		}
	}
	for _, rule := range r.Rules {
		if rule.KeyFile == "" {
			policy.Demand(rule.Glob, cosign.Identity{Name: rule.Identity, Issuer: rule.Issuer, Root: root})
			continue
		}
		found, err := keys.ReadPublic(rule.KeyFile)
		if err != nil {
			return policy, err
		}
		policy.Demand(rule.Glob, cosign.Key{File: rule.KeyFile, Keys: found})
	}
	return policy, nil
}

func (r SignerRules) readRoot(otherRoot func() ([]byte, error)) (*cosign.Root, error) {
	if r.TrustedRoot == "" {
		data, err := otherRoot()
		if err != nil {
			return nil, err
		}
		return cosign.ParseRoot(data)
	}
	root, err := readRootFile(r.TrustedRoot)
	if err != nil {
		return nil, hint.Errorf("cannot read the trusted root %s: %w", r.TrustedRoot, err).
			WithFix("give the trusted_root.json that 'cosign initialize' fetches, or that your Sigstore publishes")
	}
	return root, nil
}

func readRootFile(path string) (*cosign.Root, error) {
	data, err := text.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return cosign.ParseRoot(data)
}

// fetchingPolicy also returns the trusted root, if it has had to fetch one.
func (r SignerRules) fetchingPolicy(ctx context.Context, client *Client) (cosign.Policy, []byte, error) {
	var root []byte
	policy, err := r.policy(func() (_ []byte, err error) {
		root, err = cosign.FetchRoot(func(url string) (io.ReadCloser, error) { return client.Download(ctx, url) })
		if err != nil {
			return nil, hint.Errorf("cannot fetch Sigstore's trusted root: %w", err).
				WithFix("give a trusted_root.json with --trusted-root")
		}
		return root, nil
	})
	return policy, root, err
}

// Signed is an image or a chart that rules cover.
type Signed struct {
	Ref     string          `json:"ref"`
	Signers []record.Signer `json:"signers"`
	Problem string          `json:"problem,omitempty"`
}

// VerifySigners holds the images and charts of bundles to some rules, as Write does. It uses no network, and takes
// nothing on the record's word. Of a pipe, call it before Verify.
func VerifySigners(ctx context.Context, bundles []*Bundle, rules SignerRules) ([]Signed, error) {
	if len(rules.Rules) == 0 {
		return nil, nil
	}
	set := setOf(bundles)
	for _, bundle := range set {
		if err := bundle.Spool(ctx); err != nil {
			return nil, err
		}
	}
	policy, err := rules.policy(func() ([]byte, error) { return carriedRoot(set) })
	if err != nil {
		return nil, err
	}

	var judged []Signed
	var names []string
	var errs []error
	for _, subject := range subjectsOf(set) {
		names = append(names, subject.Names...)
		if !policy.Covers(subject.Names) {
			continue
		}
		proofs, err := policy.Judge(ctx, subject)
		signed := Signed{Ref: subject.Names[0], Signers: append([]record.Signer{}, cosign.Signers(proofs)...)}
		if err != nil {
			signed.Problem = err.Error()
		}
		judged = append(judged, signed)
		errs = appendDistinct(errs, err)
	}
	return judged, errors.Join(append(errs, policy.CheckGlobs(names))...)
}

func subjectsOf(set store.Set) []cosign.Subject {
	var subjects []cosign.Subject
	for _, bundle := range set {
		add := func(names []string, image record.Image) {
			subjects = append(subjects, cosign.Subject{
				Names:      names,
				Image:      image,
				Repository: set.Contents(),
				Vouched:    bundle.IsTrusted(),
			})
		}
		for _, image := range bundle.Record.Images {
			add(image.Names(), image)
		}
		for _, chart := range bundle.Record.Charts {
			if chart.Fetched() {
				add(chart.Names(), chart.AsImage())
			}
		}
	}
	return subjects
}

// carriedRoot takes none from a bundle that anyone could have made, since a root decides whose signatures hold.
func carriedRoot(set store.Set) ([]byte, error) {
	for _, bundle := range slices.Backward(set) {
		at := slices.IndexFunc(bundle.Record.Files, func(file record.File) bool { return file.Name == cosign.RootFile })
		if at < 0 || !bundle.IsTrusted() {
			continue
		}
		content, err := set.OpenChecked(digest.Digest(bundle.Record.Files[at].Digest))
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	}
	return nil, hint.Errorf("keyless signatures need a trusted root").
		WithFix("give --trusted-root, or else --key, so that the %s of a signed bundle counts", cosign.RootFile)
}
