// Package store reads a set of bundles as one: the images that they hold, the names that those get in the site,
// and their blobs. A bundle may be a pipe, whose blobs can be read only once and in order.
package store

import (
	"context"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Set is the bundles given to one command, oldest first.
type Set []*archive.Reader

// Records returns the record of each bundle.
func (s Set) Records() record.Set {
	var records record.Set
	for _, bundle := range s {
		records = append(records, bundle.Record)
	}
	return records
}

// BundleWith returns the newest bundle that has a blob. Failing that, it returns one that lists the blob and
// has lost it, so that reading it names the damage. It returns nil if none lists it.
func (s Set) BundleWith(blob digest.Digest) *archive.Reader {
	var damaged *archive.Reader
	for _, bundle := range slices.Backward(s) {
		entry, listed := bundle.Entry(blob)
		if !listed {
			continue
		}
		if entry.Offset != 0 {
			return bundle
		}
		damaged = bundle
	}
	return damaged
}

// BlobVisitor is given a blob's content, or else the damage that keeps it from being read.
// An error from it ends the pass.
type BlobVisitor func(ctx context.Context, blob digest.Digest, content *archive.Content, damage error) error

// EachBlob passes through the bundles once, and visits each wanted blob in the bundle that BundleWith gives,
// up to jobs at a time. It is the only way to the blobs of a pipe.
func (s Set) EachBlob(ctx context.Context, jobs int, wanted func(digest.Digest) bool, visit BlobVisitor) error {
	visitEntry := func(ctx context.Context, entry archive.Entry, content *archive.Content, damage error) error {
		return visit(ctx, entry.Digest, content, damage)
	}
	for _, bundle := range s {
		wantedHere := func(entry archive.Entry) bool {
			return wanted(entry.Digest) && s.BundleWith(entry.Digest) == bundle
		}
		if err := bundle.Each(ctx, jobs, wantedHere, visitEntry); err != nil {
			return err
		}
	}
	return nil
}

// Omitted returns the blobs that the bundles' deltas leave out, with each place where the site should have them.
func (s Set) Omitted() map[digest.Digest][]record.Omitted {
	omitted := map[digest.Digest][]record.Omitted{}
	for _, bundle := range s {
		for _, place := range bundle.Record.Omitted {
			blob := digest.Digest(place.Digest)
			omitted[blob] = append(omitted[blob], place)
		}
	}
	return omitted
}

// BadVolumes names each volume that is missing or is plainly not the right one.
func (s Set) BadVolumes() error {
	var errs []error
	for _, bundle := range s {
		errs = append(errs, bundle.BadVolumes)
	}
	return errors.Join(errs...)
}

// Fault returns what is wrong with a bundle as far as shows without hashing: a wrong volume or a short file.
func Fault(bundle *archive.Reader) error {
	if bundle.BadVolumes != nil {
		return bundle.BadVolumes
	}
	return bundle.Short
}

// Faults returns what is known to be wrong with the bundles' files, once reading them has given readErrs.
func (s Set) Faults(readErrs []error) error {
	var faults []error
	for _, bundle := range s {
		fault := Fault(bundle)
		if fault == nil {
			fault = bundle.Blame(damagedIn(bundle, readErrs))
		}
		faults = append(faults, fault)
	}
	return errors.Join(faults...)
}

// damagedIn returns the blobs of one bundle that the errors show to be damaged.
func damagedIn(bundle *archive.Reader, errs []error) []digest.Digest {
	var damaged []digest.Digest
	for _, err := range errs {
		if damage, ok := errors.AsType[*archive.Damage](err); ok && damage.Bundle == bundle.Name {
			damaged = append(damaged, damage.Digest)
		}
	}
	return damaged
}
