package registry

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	// FallbackChunk is under the limits of common proxies (Cloudflare's is 100 MB) and over S3's least part of 5 MiB.
	FallbackChunk = 16 << 20
	// usualMinChunk is S3's least part, which ECR demands without saying so.
	usualMinChunk = 5 << 20
	// smallestChunk is well under nginx's default limit of 1 MiB, the lowest in common use.
	smallestChunk = 16 << 10
	// smallBody is a size up to which a broken connection is blamed on the link, and not on a proxy's limit.
	smallBody = 256 << 10
	// shrinkFactor gets under a proxy's limit in a few tries.
	shrinkFactor = 4
	// cutsBeforeChunks is how often a whole upload may break before it is sent in chunks, which can be resumed.
	cutsBeforeChunks = 2
	// resumeTries and resumePause keep a passing failure from costing all that an earlier run has sent.
	resumeTries = 3
	resumePause = 250 * time.Millisecond
)

// prepareRetry readies the next attempt after a failure, or returns the error to give up with.
func (u *uploader) prepareRetry(ctx context.Context, failure *Error) error {
	if u.offsetMayBeHigh && failure.Status == http.StatusRequestedRangeNotSatisfiable {
		u.offset--
		u.offsetMayBeHigh = false
		return nil
	}
	if u.offset > u.furthest {
		u.furthest = u.offset
		u.sessionMayBeLost = true
		u.retrier.madeProgress()
	}
	if looksLikeCut(failure) {
		u.cuts++
	}
	if err := u.respondTo(ctx, failure); err != nil {
		return err
	}
	u.resentAsItWas = cameBeforeBody(failure)
	if !u.resentAsItWas {
		u.offsetInDoubt = true
	}
	return nil
}

func (u *uploader) respondTo(ctx context.Context, failure *Error) error {
	if errors.Is(failure, ErrQuota) {
		return failure
	}
	if failure.Status == http.StatusRequestEntityTooLarge {
		return u.fitUnderLimit(failure)
	}
	if u.resentAsItWas && !failure.transient {
		return nil // the registry had taken some of the body after all, and the next attempt asks how much
	}
	if u.mayPassInNewSession(failure) {
		u.session = nil
		return nil
	}
	if u.failedToResume(failure) {
		return u.resumeAgainOrStartAfresh(ctx)
	}
	if err := u.retrier.wait(ctx, failure); err != nil {
		return err
	}
	// A proxy that refuses a body may close the connection before its answer can be read.
	if u.cuts >= cutsBeforeChunks && u.lastBodySize > smallBody {
		u.chunk = u.smallerChunk()
		u.cuts = 0
	}
	u.sessionMayBeLost = true
	return nil
}

// failedToResume reports a failure that may lie with an earlier run's session. A demand to wait does not, nor does
// a body that the link has cut.
func (u *uploader) failedToResume(failure *Error) bool {
	isToldToWait := failure.Status == http.StatusTooManyRequests || failure.retryAfter > 0
	isCutBody := looksLikeCut(failure) && u.lastBodySize > 0
	return u.sessionIsUnproven && !isToldToWait && !isCutBody
}

// resumeAgainOrStartAfresh spends none of the retrier's patience, which the new session may need.
func (u *uploader) resumeAgainOrStartAfresh(ctx context.Context) error {
	u.failedResumes++
	if u.failedResumes < resumeTries {
		return sleep(ctx, resumePause)
	}
	u.dropSession(ctx)
	return ctx.Err()
}

// mayPassInNewSession reports whether to start again after a refusal, and changes what may have caused it.
func (u *uploader) mayPassInNewSession(failure *Error) bool {
	if !refusesSession(failure) {
		return false
	}
	hadSmallPart := 0 < u.smallestPart && u.smallestPart < usualMinChunk
	isChunkedByDefault := u.blob.Chunk == 0 && u.blob.Size > resumableChunk && !u.hasTriedWhole
	switch {
	case u.mayBeComplete && hadSmallPart && u.minChunk < usualMinChunk:
		u.minChunk = usualMinChunk
	case isChunkedByDefault && failure.Status != http.StatusNotFound:
		u.chunk = u.blob.Size // some registries take no chunks
		u.hasTriedWhole = true
	case u.sessionMayBeLost:
		u.sessionMayBeLost = false
	default:
		return false
	}
	return true
}

// fitUnderLimit answers a 413 with smaller chunks, for this upload and all later ones to the host.
func (u *uploader) fitUnderLimit(failure *Error) error {
	if u.lastBodySize <= max(smallestChunk, u.minChunk) {
		return failure.withFix(
			"raise the limit on request bodies in the proxy before the registry (client_max_body_size in nginx)")
	}
	u.chunk = u.repository.host.lowerMaxBody(max(u.smallerChunk(), smallestChunk))
	return nil
}

// smallerChunk goes under usualMinChunk only once that size has failed too.
func (u *uploader) smallerChunk() int64 {
	smaller := min(u.lastBodySize/shrinkFactor, FallbackChunk)
	if u.lastBodySize > usualMinChunk {
		return max(smaller, usualMinChunk)
	}
	return smaller
}

func looksLikeCut(failure *Error) bool {
	switch failure.Status {
	case 0, http.StatusGatewayTimeout, http.StatusRequestTimeout:
		return true
	}
	return false
}

// cameBeforeBody reports the statuses that come before a body is taken, so that the request can most likely be sent
// again as it was.
func cameBeforeBody(failure *Error) bool {
	switch failure.Status {
	case http.StatusServiceUnavailable, http.StatusTooManyRequests, http.StatusBadGateway:
		return true
	}
	return false
}

func refusesSession(failure *Error) bool {
	switch failure.Status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed,
		http.StatusRequestedRangeNotSatisfiable, http.StatusNotImplemented:
		return true
	}
	return failure.Code == "BLOB_UPLOAD_INVALID"
}

func (u *uploader) registryHasBlob(ctx context.Context) bool {
	response, err := u.send(ctx, u.repository.blobRequest(http.MethodHead, u.blob.Digest))
	return err == nil && !isWebPage(response.Header)
}

// findOffset settles how far the upload has got.
func (u *uploader) findOffset(ctx context.Context) error {
	if u.session != nil {
		if err := u.resumeOrDropSession(ctx); err != nil {
			return err
		}
	}
	u.offsetInDoubt = false
	u.mayBeComplete = false
	return nil
}

func (u *uploader) resumeOrDropSession(ctx context.Context) error {
	response, err := u.send(ctx, u.repository.sessionRequest(http.MethodGet, u.session))
	if Refused(err) {
		u.dropSession(ctx)
		return nil
	}
	if err != nil {
		return err
	}
	// The Range is "0-LAST". "0-0" means one byte or none, and either way little is lost by starting again.
	_, end, _ := strings.Cut(response.Header.Get("Range"), "-")
	last, err := strconv.ParseInt(end, 10, 64)
	isResumable := err == nil && 0 < last && last <= u.blob.Size
	if !isResumable {
		u.dropSession(ctx)
		return nil
	}
	// No upload breaks off one byte after a whole chunk, so that is Quay's way to say that it has no more.
	if last == u.offset || last == u.blob.Size {
		u.offset = last
	} else {
		u.offsetMayBeHigh = last+1 != u.offset
		u.offset = last + 1
	}
	if moved, err := sessionFrom(response); err == nil {
		u.session = moved
	}
	return nil
}

func (u *uploader) dropSession(ctx context.Context) {
	u.repository.Cancel(ctx, u.session)
	u.session = nil
}
