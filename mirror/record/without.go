package record

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Without returns the record less the images, charts and files that a glob matches, and the names of those.
// Attachments go with their image, and a release with its payload.
func (r *Record) Without(globs ...string) (*Record, []string) {
	if len(globs) == 0 {
		return r, nil
	}
	rejected := glob.New(globs...)
	var names []string
	rejects := func(known ...string) bool {
		matches := rejected.Match(known...)
		if matches {
			names = append(names, known[0])
		}
		return matches
	}

	rest := *r
	rest.Images = without(r.Images, func(image Image) bool { return rejects(image.Names()...) })
	rest.Absent = without(r.Absent, func(image Absent) bool { return rejects(image.names()...) })
	rest.Charts = without(r.Charts, func(chart Chart) bool { return rejects(chart.Names()...) })
	rest.Files = without(r.Files, func(file File) bool { return rejects(file.Name) })
	rest.AbsentFiles = without(r.AbsentFiles, func(file AbsentFile) bool { return rejects(file.Name) })
	rest.Releases = without(r.Releases, func(release Release) bool {
		_, wasThere := Set{r}.Find(release.Ref)
		_, isThere := Set{&rest}.Find(release.Ref)
		return wasThere && !isThere
	})
	return &rest, names
}

func without[T any](list []T, isRejected func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), isRejected)
}

// Without is Record.Without for each record. The names are sorted.
func (s Set) Without(globs ...string) (Set, []string) {
	var rest Set
	var names []string
	for _, rec := range s {
		cut, rejected := rec.Without(globs...)
		rest = append(rest, cut)
		names = append(names, rejected...)
	}
	slices.Sort(names)
	return rest, slices.Compact(names)
}

// Names returns all that a glob for the image may match. The first is its full name.
func (i Image) Names() []string {
	return append(i.names(), pinned(i.Ref, i.Digest), pinned(i.Ref, i.SourceDigest))
}

func (n Need) names() []string {
	return append([]string{n.Ref.String(), n.Ref.Repository()}, n.Spellings...)
}

// Names returns all that a glob for the chart may match. The first is its source's name, or else that of its file.
func (c Chart) Names() []string {
	if !c.Fetched() {
		return []string{c.File().Name}
	}
	return []string{c.Ref.String(), c.Ref.Repository(), pinned(c.Ref, c.Manifest), c.File().Name}
}

func pinned(name ref.Ref, manifest string) string { return name.Repository() + "@" + manifest }
