package push

// This file decides when each job is committed: its manifests are put, and its tags are set.

import (
	"cmp"
	"context"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
)

// countWaits tells each job what it waits for, and returns those that wait for nothing.
func (p *pusher) countWaits() (ready []*job) {
	for _, upload := range p.uploads {
		for _, j := range upload.jobs {
			j.waitsFor++
		}
	}
	// Harbor links a signature to its image only if that is there first.
	var image *job
	for _, j := range p.jobs {
		if j.Attachment != nil && image != nil {
			image.attachments = append(image.attachments, j)
			j.waitsFor++
		} else if j.ShortNameOf == nil {
			image = j
		}
		if j.waitsFor == 0 {
			ready = append(ready, j)
		}
	}
	return ready
}

// uploadOrder returns the uploads image by image, so that no blob waits long for its manifest. The images with the
// largest blobs go first, so that none of those is left to go alone at the end.
func (p *pusher) uploadOrder() []*blobUpload {
	largestFirst := func(a, b v1.Descriptor) int { return cmp.Compare(b.Size, a.Size) }
	var byJob [][]v1.Descriptor
	for _, j := range p.jobs {
		blobs := slices.DeleteFunc(slices.Clone(j.Blobs), func(blob v1.Descriptor) bool {
			return p.uploads[blob.Digest] == nil
		})
		slices.SortStableFunc(blobs, largestFirst)
		if len(blobs) > 0 {
			byJob = append(byJob, blobs)
		}
	}
	slices.SortStableFunc(byJob, func(a, b []v1.Descriptor) int { return slices.CompareFunc(a, b, largestFirst) })

	var order []*blobUpload
	listed := map[digest.Digest]bool{}
	for _, blob := range slices.Concat(byJob...) {
		if !listed[blob.Digest] {
			listed[blob.Digest] = true
			order = append(order, p.uploads[blob.Digest])
		}
	}
	return order
}

// release tells jobs that one thing which they wait for has ended, and commits those that wait for no other.
func (p *pusher) release(ctx context.Context, jobs []*job) error {
	var ready []*job
	p.mu.Lock()
	for _, j := range jobs {
		j.waitsFor--
		if j.waitsFor == 0 {
			ready = append(ready, j)
		}
	}
	p.mu.Unlock()
	return parallel.Each(ctx, p.client.Jobs(), ready, p.commit)
}

// commit puts a job's manifests, if it has any to put, and lets its attachments follow. A job that fails keeps
// its error.
func (p *pusher) commit(ctx context.Context, j *job) error {
	if j.isPending() {
		err := p.put(ctx, j)
		j.Changed = err == nil
		j.Err = failure.About(j.Name, err)
		if err := fatal(ctx, err); err != nil {
			return err
		}
		if j.isStoredSparse() {
			p.leaveSparseMark()
		}
	}
	return p.release(ctx, j.attachments)
}
