package pack

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	lockFormat = 1
	relockFix  = "run without --locked to take the change and write the lock again"
)

// Lock is a lock file: the digest of everything in a bundle. A nil Lock holds a run to nothing.
type Lock struct {
	Format int `json:"lock"`
	// Tags are all that the run resolved, those of release payloads and charts included.
	// Whoever calls Write makes the source resolve them so.
	Tags        map[ref.Ref]digest.Digest `json:"tags"`
	Images      map[ref.Ref]lockedImage   `json:"images"`
	Absent      map[ref.Ref]lockedAbsence `json:"absent,omitempty"`
	Files       map[string]string         `json:"files,omitempty"` // charts too
	AbsentFiles []record.AbsentFile       `json:"absentFiles,omitempty"`
	Releases    []record.Release          `json:"releases,omitempty"`
	// ChartAttachments are by the digest of the chart's manifest.
	ChartAttachments map[string][]record.Attachment `json:"chartAttachments,omitempty"`
	// Resolved is what the scan's version ranges and Git revisions came to. Whoever scans holds them to it.
	Resolved map[string]string `json:"resolved,omitempty"`
}

type lockedImage struct {
	Digest      string              `json:"digest"`
	Attachments []record.Attachment `json:"attachments,omitempty"`
}

type lockedAbsence struct {
	Reason string `json:"reason"`
	Likely bool   `json:"likely,omitempty"`
}

// NewLock returns the lock of a bundle, and of the tags that were resolved on the way to it.
func NewLock(rec *record.Record, tags map[ref.Ref]digest.Digest) Lock {
	lock := Lock{
		Format:      lockFormat,
		Tags:        map[ref.Ref]digest.Digest{},
		Images:      map[ref.Ref]lockedImage{},
		Absent:      map[ref.Ref]lockedAbsence{},
		Files:       map[string]string{},
		AbsentFiles: rec.AbsentFiles,
		Releases:    rec.Releases,

		ChartAttachments: map[string][]record.Attachment{},
	}
	maps.Copy(lock.Tags, tags)
	for _, image := range rec.Images {
		lock.Images[image.Ref] = lockedImage{Digest: image.Digest, Attachments: image.Attachments}
		// An image that was kept from the previous bundle has not been resolved at its source.
		if image.Ref.Digest == "" && tags[image.Ref] == "" {
			lock.Tags[image.Ref] = digest.Digest(image.SourceDigest)
		}
	}
	for _, image := range rec.Absent {
		lock.Absent[image.Ref] = lockedAbsence{Reason: image.Reason, Likely: image.Likely}
	}
	for _, file := range rec.Carried() {
		lock.Files[file.Name] = file.Digest
	}
	for _, chart := range rec.Charts {
		if len(chart.Attachments) > 0 {
			lock.ChartAttachments[chart.Manifest] = chart.Attachments
		}
	}
	return lock
}

// attachmentsOf takes an image's name, or that of a chart's manifest.
func (l *Lock) attachmentsOf(name ref.Ref) []record.Attachment {
	if image, ok := l.Images[name]; ok {
		return image.Attachments
	}
	return l.ChartAttachments[name.Digest]
}

// Validate checks a lock that was read from a file.
func (l *Lock) Validate() error {
	if l.Format != lockFormat {
		return fmt.Errorf(`"lock" is not %d`, lockFormat)
	}
	for _, resolved := range l.Tags {
		if err := resolved.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// withLockedSignatures returns the releases with the signatures that they had. A store gains more with time.
func (l *Lock) withLockedSignatures(releases []record.Release) []record.Release {
	if l == nil {
		return releases
	}
	releases = slices.Clone(releases)
	for i, release := range releases {
		for _, locked := range l.Releases {
			if locked.Digest == release.Digest {
				releases[i].Signatures = locked.Signatures
			}
		}
	}
	return releases
}

// lockedNeeds returns the needs that are to be resolved. What the lock has as absent stays so.
func (p *packer) lockedNeeds(needs []record.Need) ([]record.Need, error) {
	lock := p.opts.Lock
	if lock == nil {
		return needs, nil
	}
	var locked []record.Need
	var errs []error
	for _, need := range needs {
		absence, isAbsent := lock.Absent[need.Ref]
		if isAbsent {
			p.keepAbsent(need, absence)
		}
		if _, isLocked := lock.Images[need.Ref]; isLocked {
			locked = append(locked, need)
		} else if !isAbsent {
			errs = append(errs, lockErrorf("%s is not in the lock", need.Ref).WithDetails(failure.NeededBy(need)...))
		}
	}
	return locked, errors.Join(errs...)
}

func (p *packer) keepAbsent(need record.Need, absence lockedAbsence) {
	need.Likely = absence.Likely
	p.absent = append(p.absent, record.Absent{Need: need, Reason: absence.Reason})
	if !absence.Likely {
		err := lockErrorf("the lock has %s as absent: %s", need.Ref, absence.Reason)
		p.tolerated = append(p.tolerated, err.WithDetails(failure.NeededBy(need)...))
	}
}

// absentFile returns the lock's entry for a download that it has as absent.
func (l *Lock) absentFile(file record.File) (record.AbsentFile, bool) {
	if l == nil {
		return record.AbsentFile{}, false
	}
	for _, absent := range l.AbsentFiles {
		if absent.Name == file.Name && absent.Source == file.Source {
			return absent, true
		}
	}
	return record.AbsentFile{}, false
}

func (p *packer) keepFileAbsent(file record.AbsentFile) {
	p.absentFiles = append(p.absentFiles, file)
	p.tolerated = append(p.tolerated, lockErrorf("the lock has %s as absent: %s", file.Source, file.Reason))
}

// check fails a record that is not the one that was locked.
func (l *Lock) check(rec *record.Record) error {
	if l == nil {
		return nil
	}
	locked := DigestsByName(l.Record())
	planned := DigestsByName(rec)
	both := maps.Clone(locked)
	maps.Copy(both, planned)

	var errs []error
	for _, name := range slices.Sorted(maps.Keys(both)) {
		switch {
		case locked[name] == "":
			errs = append(errs, lockErrorf("%s is not in the lock", name))
		case planned[name] == "":
			errs = append(errs, lockErrorf("%s is in the lock, and would not be in the bundle", name))
		case planned[name] != locked[name]:
			err := hint.Errorf("%s would be %s, and the lock has %s", name, planned[name], locked[name]).
				WithFix("use the same files and platforms, or " + relockFix)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// Record returns as much of the locked bundle's record as the lock knows. Its charts are among the files.
func (l *Lock) Record() *record.Record {
	rec := &record.Record{Format: record.Format}
	for _, name := range slices.SortedFunc(maps.Keys(l.Images), ref.Compare) {
		locked := l.Images[name]
		image := record.Image{Need: record.Need{Ref: name}, Digest: locked.Digest, Attachments: locked.Attachments}
		rec.Images = append(rec.Images, image)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		rec.Files = append(rec.Files, record.File{Name: name, Digest: l.Files[name]})
	}
	return rec
}

// DigestsByName returns the digest of each image, chart and file in a record.
func DigestsByName(rec *record.Record) map[string]string {
	digests := map[string]string{}
	for _, image := range rec.Images {
		digests[image.Ref.String()] = image.Digest
	}
	for _, file := range rec.Carried() {
		digests[file.Name] = file.Digest
	}
	return digests
}

// lockErrorf is the error for a departure from the lock.
func lockErrorf(format string, args ...any) *hint.Error {
	return hint.Errorf(format, args...).WithFix(relockFix)
}
