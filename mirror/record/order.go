package record

// A bundle has no time in it, since the same inputs give the same bytes. So a delta says what it follows.

import (
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
)

// NewSet returns records in the order in which they apply. See Order.
func NewSet(records ...*Record) Set {
	return Order(records, func(r *Record) *Record { return r })
}

// Order returns bundles in the order in which they apply: each delta after all that it follows, and otherwise
// as they were given.
func Order[B any](bundles []B, recordOf func(B) *Record) []B {
	if len(bundles) < 2 {
		return slices.Clone(bundles)
	}
	var waiting []queued[B]
	offers := offerCounts{waiting: map[string]int{}, placed: map[string]bool{}}
	for _, bundle := range bundles {
		rec := recordOf(bundle)
		entry := queued[B]{bundle: bundle, marks: rec.marks(), follows: rec.predecessors()}
		waiting = append(waiting, entry)
		offers.add(entry.marks)
	}

	isReady := func(entry queued[B]) bool { return !offers.holdBack(entry.follows, entry.marks) }
	var ordered []B
	for len(waiting) > 0 {
		// None is ready if a tag has come back to a digest that it had before. The order given then decides.
		next := max(slices.IndexFunc(waiting, isReady), 0)
		ordered = append(ordered, waiting[next].bundle)
		offers.place(waiting[next].marks)
		waiting = slices.Delete(waiting, next, next+1)
	}
	return ordered
}

// queued is a bundle that has still to get its place.
type queued[B any] struct {
	bundle  B
	marks   map[string]bool
	follows []string
}

// offerCounts says which bundles have each mark: how many that wait, and whether any that has its place.
type offerCounts struct {
	waiting map[string]int
	placed  map[string]bool
}

func (o offerCounts) add(marks map[string]bool) {
	for mark := range marks {
		o.waiting[mark]++
	}
}

func (o offerCounts) place(marks map[string]bool) {
	for mark := range marks {
		o.placed[mark] = true
	}
}

// holdBack reports whether a bundle with the marks own follows something that only a waiting bundle has.
func (o offerCounts) holdBack(follows []string, own map[string]bool) bool {
	return slices.ContainsFunc(follows, func(mark string) bool {
		others := o.waiting[mark]
		if own[mark] {
			others--
		}
		return others > 0 && !o.placed[mark]
	})
}

// anyWholeBundle is the mark of every bundle that is no delta.
const anyWholeBundle = "whole"

// marks returns all by which a delta may name the record in Follows.
func (r *Record) marks() map[string]bool {
	marks := map[string]bool{r.ID(): true}
	for _, version := range r.versions() {
		marks[version] = true
	}
	if !r.IsDelta() {
		marks[anyWholeBundle] = true
	}
	return marks
}

// predecessors is Follows. A delta that does not name its base still has one, if it leaves anything out.
func (r *Record) predecessors() []string {
	if len(r.Follows) == 0 && len(r.Omitted) > 0 {
		return []string{anyWholeBundle}
	}
	return r.Follows
}

// IsDelta reports whether the bundle was made against a base.
func (r *Record) IsDelta() bool { return r.Delta || len(r.Omitted) > 0 }

// ID names a bundle by what it lists and follows. It leaves out every other key, so that each release of airgap
// works out the same, also from the output of `inspect --json`.
func (r *Record) ID() string {
	lines := slices.Concat(r.versions(), r.Follows)
	for _, blob := range r.Omitted {
		lines = append(lines, blob.Digest)
	}
	slices.Sort(lines)
	return digest.FromString(strings.Join(lines, "\n")).String()
}

// Version returns the entry of Follows for an image or a file, by its name and its digest.
func Version(name, contentDigest string) string { return name + " " + contentDigest }

func (r *Record) versions() []string {
	var versions []string
	for _, image := range r.Images {
		versions = append(versions, Version(image.Ref.String(), image.Digest))
		for _, attachment := range image.Attachments {
			versions = append(versions, Version(image.Ref.String(), attachment.Digest))
		}
	}
	for _, file := range r.Carried() {
		versions = append(versions, Version(file.Name, file.Digest))
	}
	return versions
}
