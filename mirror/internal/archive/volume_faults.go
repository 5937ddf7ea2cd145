package archive

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

// checkVolumes names the volumes that are missing or plainly wrong. It hashes only those that it suspects.
func (r *Reader) checkVolumes() error {
	v := r.volumes
	count := r.volumeCount()
	suspicions := map[int]string{}
	for i := range count {
		if suspicion := r.suspicionOf(i); suspicion != "" {
			suspicions[i] = suspicion
		}
	}
	if len(suspicions) == 0 {
		return errors.Join(v.missing(count)...)
	}

	suspects := slices.Sorted(maps.Keys(suspicions))
	// If the first volume is of another bundle, every other looks wrong, and the count comes from the wrong head.
	if proven := v.checksumFaults(append(suspects, 0)); len(proven) > 0 {
		missing := v.missing(min(count, len(v.checksums())))
		return errors.Join(append(missing, proven...)...)
	}
	faults := v.missing(count)
	for _, i := range suspects {
		faults = append(faults, v.wrong(i, suspicions[i]))
	}
	return errors.Join(faults...)
}

// suspicionOf looks at a volume's size and at the first tar header in it, which finds most mix-ups at once. It
// returns "" if they are right, or if the volume is missing.
func (r *Reader) suspicionOf(i int) string {
	v := r.volumes
	if !v.has(i) {
		return ""
	}
	want := v.sizeOf(i, r.Size)
	if size := fileSize(v.files[i]); size != want {
		return fmt.Sprintf("has %d bytes and should have %d", size, want)
	}
	start := int64(i) * v.size
	if entry, ok := r.firstHeaderBetween(start, start+want); ok && !r.headerIntact(entry) {
		return "does not hold what belongs there"
	}
	return ""
}

// firstHeaderBetween returns the first entry whose header lies wholly between two offsets.
func (r *Reader) firstHeaderBetween(start, end int64) (Entry, bool) {
	i := sort.Search(len(r.Entries), func(i int) bool { return r.Entries[i].headerOffset() >= start })
	if i == len(r.Entries) || r.Entries[i].Offset > end {
		return Entry{}, false
	}
	return r.Entries[i], true
}

// Blame names the volumes at fault for damaged blobs. It returns nil if the bundle is not split.
func (r *Reader) Blame(damaged []digest.Digest) error {
	if !r.isSplit() {
		return nil
	}
	v := r.volumes
	suspects := r.volumesHolding(damaged)
	if len(suspects) == 0 {
		return nil
	}
	if proven := v.checksumFaults(suspects); len(proven) > 0 {
		return errors.Join(proven...)
	}
	var names []string
	for _, i := range suspects {
		names = append(names, v.name(i))
	}
	return hint.Errorf("the damage is in %s", strings.Join(names, ", ")).WithFix(
		"check that these volumes are in order and of this bundle; with %s beside them, airgap tells which is wrong",
		filepath.Base(v.base+checksumsSuffix))
}

// volumesHolding returns the indexes of the volumes that hold any part of the blobs, in order.
func (r *Reader) volumesHolding(blobs []digest.Digest) []int {
	v := r.volumes
	var indexes []int
	for _, blob := range blobs {
		entry, ok := r.Entry(blob)
		if !ok {
			continue
		}
		last := min((entry.end()-1)/v.size, int64(len(v.files)-1))
		for i := entry.Offset / v.size; i <= last; i++ {
			indexes = append(indexes, int(i))
		}
	}
	return sortedSet(indexes)
}

// faultsUpTo names the volumes that are missing or wrong, of those up to an offset. It is for a set whose head cannot
// be read, so that only its files and its checksums tell how many volumes there should be.
func (v *volumes) faultsUpTo(offset int64) error {
	reached := min(int(offset/v.size)+1, MaxVolumes)
	expected := max(len(v.files), len(v.checksums()), 1)
	missing := v.missing(min(reached, expected))
	return errors.Join(append(missing, v.checksumFaults(firstIndexes(reached))...)...)
}

// checksumFaults hashes the suspect volumes, and names those that differ from the checksum file.
func (v *volumes) checksumFaults(suspects []int) []error {
	checksums := v.checksums()
	var faults []error
	for _, i := range sortedSet(suspects) {
		if i >= len(checksums) || !v.has(i) {
			continue
		}
		if err := v.compareChecksum(i, checksums); err != nil {
			faults = append(faults, err)
		}
	}
	return faults
}

func (v *volumes) compareChecksum(i int, checksums []string) error {
	checksum, err := hashFile(v.files[i])
	if err != nil {
		return err
	}
	if checksum == checksums[i] {
		return nil
	}
	if other := slices.Index(checksums, checksum); other >= 0 {
		return hint.Errorf("the volume %s holds what belongs in %s", v.name(i), v.name(other)).
			WithFix("the volumes have been swapped; give each its own name")
	}
	return v.wrong(i, "does not match its checksum")
}

func (v *volumes) wrong(i int, how string) error {
	return hint.Errorf("the volume %s %s: it is damaged, out of order or from another bundle", v.name(i), how).
		WithFix("copy that volume again")
}

// missing names the volumes, of the first count, that are not there.
func (v *volumes) missing(count int) []error {
	var faults []error
	for i := range count {
		if !v.has(i) {
			fault := hint.Errorf("the volume %s is missing", v.name(i)).WithFix("put all the volumes in one folder")
			faults = append(faults, fault)
		}
	}
	return faults
}

func sortedSet(indexes []int) []int { return slices.Compact(slices.Sorted(slices.Values(indexes))) }
