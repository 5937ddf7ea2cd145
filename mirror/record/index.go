package record

import "github.com/airgap-tools/airgap/mirror/ref"

// index finds a record's images by name, so that a look-up takes the same time however many there are.
// Each map gives the place of the first that fits.
type index struct {
	named     map[ref.Ref]int // in Images, by the name that the inputs gave
	answering map[ref.Ref]int // in Images, by each tag and digest that a registry would give the image for
	absent    map[ref.Ref]int // in Absent

	// The record's lists as they were, which show whether it has been given others since.
	images  []Image
	absents []Absent
}

// index returns the record's index, which the first look-up builds. Any number of goroutines may call it.
func (r *Record) index() *index {
	if built, ok := r.builtIndex.Load().(*index); ok && built.covers(r) {
		return built
	}
	built := newIndex(r)
	r.builtIndex.Store(built)
	return built
}

func (x *index) covers(r *Record) bool {
	return isSameSlice(x.images, r.Images) && isSameSlice(x.absents, r.Absent)
}

func isSameSlice[T any](a, b []T) bool {
	if len(a) != len(b) {
		return false
	}
	return len(a) == 0 || &a[0] == &b[0]
}

func newIndex(r *Record) *index {
	x := &index{
		named:     make(map[ref.Ref]int, len(r.Images)),
		answering: make(map[ref.Ref]int, 2*len(r.Images)),
		absent:    make(map[ref.Ref]int, len(r.Absent)),
		images:    r.Images,
		absents:   r.Absent,
	}
	for i := range r.Images {
		image := &r.Images[i]
		keepFirst(x.named, image.Ref, i)
		for _, name := range image.registryNames() {
			keepFirst(x.answering, name, i)
		}
	}
	for i, absent := range r.Absent {
		keepFirst(x.absent, absent.Ref, i)
	}
	return x
}

func keepFirst(places map[ref.Ref]int, name ref.Ref, place int) {
	if _, taken := places[name]; !taken {
		places[name] = place
	}
}

// registryNames returns the requests to which a registry that has the image would give it.
func (i *Image) registryNames() []ref.Ref {
	names := []ref.Ref{{Host: i.Ref.Host, Path: i.Ref.Path, Digest: i.Digest}}
	for _, tag := range append([]string{i.Ref.Tag}, i.Tags...) {
		if tag != "" {
			names = append(names, ref.Ref{Host: i.Ref.Host, Path: i.Ref.Path, Tag: tag})
		}
	}
	return names
}

// asRequested drops the tag beside a digest, as a runtime does.
func asRequested(name ref.Ref) ref.Ref {
	if name.Digest != "" {
		name.Tag = ""
	}
	return name
}
