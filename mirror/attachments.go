package mirror

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
)

// cosignSuffixes end the tags under which cosign keeps what it attaches. The empty one stands for OCI referrers.
var cosignSuffixes = []string{"", ".sig", ".att", ".sbom"}

// attach adds the signatures and other artifacts that refer to the image's manifests, and those that refer to them.
func (r *resolver) attach(ctx context.Context, source digest.Digest) error {
	if r.opts.Locked != nil {
		return r.carry(ctx, r.opts.Locked.attachments(r.image.Ref))
	}
	if r.opts.NoSignatures {
		return nil
	}
	if source.String() != r.image.Digest {
		lost, err := r.lookUp(ctx, []digest.Digest{source})
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			r.warn("%s is signed, and the signature does not cover the changed index%s", r.image.Ref, hintMark+"--sparse leaves out platforms and keeps the digest")
		}
	}
	for subjects, depth := r.subjects, 0; len(subjects) > 0; depth++ {
		found, err := r.lookUp(ctx, subjects)
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, func(a record.Attachment) bool { return a.Tag == "" && r.manifests[digest.Digest(a.Digest)] != nil })
		if err := cmp.Or(oci.CheckShape(depth, r.fetched+len(found)), r.carry(ctx, found)); err != nil {
			return explain(err, "--no-signatures leaves out signatures and other attachments")
		}
		subjects = nil
		for _, a := range r.image.Attachments[len(r.image.Attachments)-len(found):] {
			// An SBOM may be signed in its turn.
			if !strings.HasSuffix(a.Tag, ".sig") && !strings.HasSuffix(a.Tag, ".att") {
				subjects = append(subjects, digest.Digest(a.Digest))
			}
		}
	}
	return nil
}

// lookUp asks for each tag by name. A list of tags would take one request, but a pull-through cache lists
// only the tags that it has been asked for before.
func (r *resolver) lookUp(ctx context.Context, subjects []digest.Digest) (found []record.Attachment, err error) {
	var places []record.Attachment
	for _, subject := range subjects {
		for _, suffix := range cosignSuffixes {
			places = append(places, record.Attachment{Subject: subject.String(), Tag: suffix})
		}
	}
	repository := r.client.source(r.image.Ref)
	var mu sync.Mutex
	add := func(a record.Attachment, d digest.Digest) {
		mu.Lock()
		defer mu.Unlock()
		if a.Digest = d.String(); d.Validate() == nil {
			found = append(found, a)
		}
	}
	err = inParallel(ctx, perImage, places, func(ctx context.Context, a record.Attachment) error {
		if a.Tag == "" {
			referrers, err := repository.Referrers(ctx, digest.Digest(a.Subject))
			for _, d := range referrers {
				add(a, d.Digest)
			}
			return err
		}
		a.Tag = oci.ReferrersTag(digest.Digest(a.Subject)) + a.Tag
		d, err := repository.Head(ctx, a.Tag)
		// Artifactory answers 403 for a tag that it lacks. A 401 is a login that has run out, and hides signatures.
		if add(a, d.Digest); registry.Refused(err) && registry.StatusOf(err) != http.StatusUnauthorized {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for its signatures (--no-signatures skips that): %w", err)
	}
	slices.SortFunc(found, func(a, b record.Attachment) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Digest, b.Digest))
	})
	return slices.Compact(found), nil
}

// carry takes attachments into the bundle as they are.
func (r *resolver) carry(ctx context.Context, attachments []record.Attachment) error {
	for _, a := range attachments {
		a.Size = 0
		err := oci.WalkDigests(digest.Digest(a.Digest), func(d digest.Digest) (*oci.Manifest, error) {
			m, err := r.client.manifest(ctx, at(r.image.Ref, d))
			r.fetched++
			return m, cmp.Or(lacking("attachment", d, err), oci.CheckShape(0, r.fetched))
		}, func(m *oci.Manifest) {
			r.manifests[m.Digest], r.leaves = m, append(r.leaves, leaf{blobs: m.Blobs})
			// The attachment itself comes last.
			a.MediaType, a.ArtifactType, a.Size = m.MediaType, m.ArtifactType, a.Size+int64(len(m.Raw))
			for _, blob := range m.Blobs {
				a.Size += blob.Size
			}
		})
		if err != nil {
			return err
		}
		r.image.Attachments = append(r.image.Attachments, a)
	}
	return nil
}
