package pack

// This file decides what a failure costs: a warning, a gap, an entry among the bundle's absent things, or the run.

import (
	"errors"
	"fmt"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
)

// dropFailedImages records the images that have failed as absent, and returns the failures that must stop the run.
func (p *packer) dropFailedImages() error {
	var kept []*resolution
	var errs []error
	for _, image := range p.images {
		if image.err == nil {
			kept = append(kept, image)
		} else {
			errs = append(errs, p.dropImage(image))
		}
	}
	p.images = kept
	return errors.Join(errs...)
}

func (p *packer) dropImage(image *resolution) error {
	need := image.Need
	if reason := p.skipReason(image); reason != "" {
		p.absent = append(p.absent, record.Absent{Need: need, Reason: reason})
		if !leavesDoubt(reason) {
			message := fmt.Sprintf("left out %s, which only looks like an image: %s", need.Ref, reason)
			p.warn(hint.Format(message, "", failure.NeededBy(need)...))
		}
		return nil
	}

	err := hint.Wrap(failure.About(need.Ref.String(), image.err)).
		WithDetails(failure.NeededBy(need)...).
		WithDefaultFix("%s", fixForImage(need, image.err))
	if !p.opts.KeepGoing {
		return err
	}
	reason := image.err.Error()
	if failure.IsMissing(image.err) {
		reason = oci.ErrNotFound.Error()
	}
	// Nothing has shown that it is not an image, so the site must hear of it.
	need.Likely = false
	p.absent = append(p.absent, record.Absent{Need: need, Reason: reason})
	p.tolerated = append(p.tolerated, err)
	return nil
}

// skipReason returns why an image that is only likely may be left out, in words that are the same on every run.
// It returns "" if the failure counts.
func (p *packer) skipReason(image *resolution) string {
	if p.opts.Lock != nil {
		return ""
	}
	// What has a manifest is an image, whatever fails after that.
	hasManifest := image.Digest != "" || !failure.IsDirect(image.err)
	if !image.Likely || hasManifest {
		return ""
	}
	if errors.Is(image.err, oci.ErrNotFound) && !p.opts.Strict {
		return oci.ErrNotFound.Error()
	}
	// These become gaps, which Strict refuses unless they are accepted.
	for _, kind := range []error{oci.ErrUnauthorized, registry.ErrNoSuchHost} {
		if errors.Is(image.err, kind) {
			return kind.Error()
		}
	}
	return ""
}

func fixForImage(need record.Need, cause error) string {
	if !failure.IsMissing(cause) {
		return fmt.Sprintf("leave it out with --exclude '%s', or bundle the rest with --keep-going", need.Ref)
	}
	fix := fmt.Sprintf("correct the name, or leave it out with --exclude '%s'", need.Ref)
	if need.Ref.Tag != "" && need.Ref.Digest != "" {
		fix += "; if 'rewrite --pin' took the digest from a bundle made with --platform, give that bundle as --bundle"
	}
	return fix
}

// dropFilesWith takes out the files whose blob has failed after the plan was made, and returns the failures that
// must stop the run. That of a local file always does.
func (p *packer) dropFilesWith(blob digest.Digest, cause error) error {
	var kept []carriedFile
	var errs []error
	for _, file := range p.files {
		switch {
		case file.Digest != blob.String():
			kept = append(kept, file)
		case file.Source == "":
			errs = append(errs, failure.About(file.origin, cause))
		default:
			errs = append(errs, p.dropDownload(file.File, cause))
		}
	}
	p.files = kept
	return errors.Join(errs...)
}

// dropDownload records a download that has failed as absent, or returns the failure if it must stop the run.
func (p *packer) dropDownload(file record.File, cause error) error {
	err := hint.Wrap(failure.About(file.Source, cause)).WithDefaultFix(urlFix)
	if !p.opts.KeepGoing {
		return err
	}
	reason := cause.Error()
	if errors.Is(cause, oci.ErrNotFound) {
		reason = oci.ErrNotFound.Error()
	}
	p.absentFiles = append(p.absentFiles, record.AbsentFile{Name: file.Name, Source: file.Source, Reason: reason})
	p.tolerated = append(p.tolerated, err)
	return nil
}
