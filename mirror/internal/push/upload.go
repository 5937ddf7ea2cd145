package push

// The functions in this file return only an error that ends the load. Any other stays with its upload.

import (
	"context"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/progress"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/store"
)

// maxCopies bounds the blobs that are copied within the registry at once, since each holds archive.Rewind bytes.
const maxCopies = 2

// uploadAndCommit uploads each blob once, and mounts it wherever else it is needed. One that fails takes its jobs
// with it.
func (p *pusher) uploadAndCommit(ctx context.Context) error {
	ready := p.countWaits()
	all := p.uploadOrder()
	// Mounts go first: what the registry will not mount can then be taken from a pipe as it passes.
	if err := p.mount(ctx, all...); err != nil {
		return err
	}
	if err := parallel.Each(ctx, p.client.Jobs(), ready, p.commit); err != nil {
		return err
	}
	return p.uploadInOrder(ctx, all)
}

// uploadInOrder takes the blobs of files in the order given, and then those of pipes as they come.
func (p *pusher) uploadInOrder(ctx context.Context, uploads []*blobUpload) error {
	meter := progress.NewMeter(bytesToRead(uploads), p.opts.Progress)
	meter.Add(0) // shows the total
	send := func(ctx context.Context, blob digest.Digest, content *archive.Content, damage error) error {
		if damage == nil {
			content.OnRead = meter.Add
		}
		return p.deliver(ctx, p.uploads[blob], content, damage)
	}

	var atHand []*blobUpload
	piped := map[digest.Digest]bool{}
	for _, upload := range uploads {
		if upload.needsBundle() && !upload.canBeReadAgain() {
			piped[upload.blob.Digest] = true
		} else {
			atHand = append(atHand, upload)
		}
	}
	err := parallel.Each(ctx, p.client.Jobs(), atHand, func(ctx context.Context, upload *blobUpload) error {
		if !upload.needsBundle() {
			return p.complete(ctx, upload)
		}
		content, damage := upload.bundle.Open(upload.blob.Digest)
		return send(ctx, upload.blob.Digest, content, damage)
	})
	if err != nil {
		return err
	}
	return p.bundles.EachBlob(ctx, p.client.Jobs(), func(blob digest.Digest) bool { return piped[blob] }, send)
}

func bytesToRead(uploads []*blobUpload) (total int64) {
	for _, upload := range uploads {
		if upload.needsBundle() {
			total += upload.blob.Size
		}
	}
	return total
}

// isPending reports whether a repository still lacks the blob, and nothing has failed.
func (u *blobUpload) isPending() bool { return len(u.to) > 0 && u.err == nil }

func (u *blobUpload) needsBundle() bool { return u.isPending() && u.bundle != nil }

func (u *blobUpload) canBeReadAgain() bool { return u.bundle != nil && u.bundle.Seekable() }

// deliver takes a blob as a bundle gives it.
func (p *pusher) deliver(ctx context.Context, upload *blobUpload, content *archive.Content, damage error) error {
	if damage != nil {
		upload.err = damage
	} else if err := p.send(ctx, upload, content); err != nil {
		return err
	}
	return p.complete(ctx, upload)
}

// complete brings a blob to the repositories that still lack it, and commits the jobs that wait for nothing else.
func (p *pusher) complete(ctx context.Context, upload *blobUpload) error {
	if err := p.spread(ctx, upload); err != nil {
		return err
	}
	p.mu.Lock()
	upload.failJobs()
	p.mu.Unlock()
	return p.release(ctx, upload.jobs)
}

// send uploads a blob to the first repository that lacks it.
func (p *pusher) send(ctx context.Context, upload *blobUpload, content *archive.Content) error {
	chunk := p.opts.ChunkSize
	if chunk == 0 && content.ForwardOnly {
		chunk = archive.Rewind // as much as can be sent again
	}
	path := upload.to[0]
	upload.err = p.writable(path).Push(ctx, registry.Upload{
		Digest:  upload.blob.Digest,
		Size:    upload.blob.Size,
		Content: content,
		Chunk:   chunk,
		Session: p.sessions.take(path),
	})
	if upload.err != nil {
		return fatal(ctx, upload.err)
	}
	upload.from = path
	upload.to = upload.to[1:]

	p.mu.Lock()
	defer p.mu.Unlock()
	p.result.UploadedBlobs++
	p.result.UploadedBytes += upload.blob.Size
	return ctx.Err()
}

// mountRequest is a blob, and one of the repositories that lack it.
type mountRequest struct {
	upload *blobUpload
	to     string
}

// mount asks the registry to share the blobs that it has with the repositories that lack them.
func (p *pusher) mount(ctx context.Context, uploads ...*blobUpload) error {
	var requests []mountRequest
	for _, upload := range uploads {
		if upload.from == "" || upload.err != nil {
			continue
		}
		for _, path := range upload.to {
			requests = append(requests, mountRequest{upload: upload, to: path})
		}
	}
	return parallel.Each(ctx, p.client.Jobs(), requests, p.mountOne)
}

func (p *pusher) mountOne(ctx context.Context, request mountRequest) error {
	upload := request.upload
	mounted, err := p.writable(request.to).Mount(ctx, upload.blob.Digest, p.writable(upload.from).Repository)
	if !mounted {
		return fatal(ctx, err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	done := slices.Index(upload.to, request.to)
	upload.to = slices.Delete(upload.to, done, done+1)
	p.result.Mounts++
	return ctx.Err()
}

// spread mounts a blob in the repositories that lack it, and sends it to those where the registry will not.
func (p *pusher) spread(ctx context.Context, upload *blobUpload) error {
	if err := p.mount(ctx, upload); err != nil {
		return err
	}
	sendAgain := p.copyWithinRegistry
	if upload.canBeReadAgain() {
		sendAgain = p.sendFromBundle
	}
	for upload.isPending() {
		if err := sendAgain(ctx, upload); err != nil {
			return err
		}
	}
	return nil
}

func (p *pusher) sendFromBundle(ctx context.Context, upload *blobUpload) error {
	content, err := upload.bundle.Open(upload.blob.Digest)
	if err != nil {
		upload.err = err
		return nil
	}
	return p.send(ctx, upload, content)
}

// copyWithinRegistry is for a blob that a delta leaves out, or that has gone past in a pipe.
func (p *pusher) copyWithinRegistry(ctx context.Context, upload *blobUpload) error {
	p.copySlots <- struct{}{}
	defer func() { <-p.copySlots }()
	from := p.writable(upload.from)
	body, err := from.Open(ctx, upload.blob, 0, upload.blob.Size)
	if err != nil {
		upload.err = err
		return nil
	}
	defer body.Close()
	entry := archive.Entry{Digest: upload.blob.Digest, Size: upload.blob.Size}
	return p.send(ctx, upload, archive.FromStream(entry, body, from.String()))
}

// failJobs gives the upload's error, if it has one, to the jobs whose repositories still lack the blob.
func (u *blobUpload) failJobs() {
	if u.err == nil {
		return
	}
	_, isDamaged := errors.AsType[*archive.Damage](u.err)
	for _, j := range u.jobs {
		if j.Err != nil || !u.isLackedBy(j) {
			continue
		}
		if isDamaged {
			j.Err = store.Damaged(j.Name, u.err)
		} else {
			j.Err = failure.About(j.Name, failure.During("cannot upload its blob "+oci.Short(u.blob.Digest), u.err))
		}
	}
}
