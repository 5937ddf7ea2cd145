package mirror

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// containerdName is the annotation from which `ctr images import` takes an image's name.
const containerdName = "io.containerd.image.name"

// plan is a bundle that is known to the byte, and has still to be written.
type plan struct {
	record *record.Record
	layout *archive.Layout
	blobs  map[digest.Digest]*blob
}

// blob is a blob that the bundle is to hold.
type blob struct {
	digest  digest.Digest
	size    int64
	data    []byte
	sources []source      // to try in turn
	images  []*resolution // that need it
	file    string        // the origin of a carried file that it is
}

func (w *writing) plan() (*plan, error) {
	rec := &record.Record{Format: record.Format, Images: []record.Image{}, Absent: w.absent, AbsentFiles: w.absentFiles, Releases: w.opts.Releases}
	slices.SortFunc(rec.Absent, func(a, b record.Absent) int { return ref.Compare(a.Ref, b.Ref) })
	slices.SortFunc(rec.AbsentFiles, func(a, b record.AbsentFile) int { return cmp.Compare(a.Name, b.Name) })
	p := &plan{record: rec, blobs: map[digest.Digest]*blob{}}
	manifests := map[digest.Digest]*oci.Manifest{}
	var roots []v1.Descriptor
	for _, r := range w.images {
		rec.Images = append(rec.Images, r.image)
		maps.Copy(manifests, r.manifests)
		roots = append(roots, r.roots()...)
		if err := p.addImage(w.client, r); err != nil {
			return nil, err
		}
		if len(r.image.Sparse) > 0 {
			rec.Requires = []string{record.FeatureSparse}
		}
	}
	for _, chart := range w.charts {
		rec.Charts, manifests[chart.manifest.Digest] = append(rec.Charts, chart.Chart), chart.manifest
		root := chart.manifest.Descriptor()
		root.ArtifactType, root.Annotations = chartConfigType, map[string]string{v1.AnnotationTitle: chart.Name, v1.AnnotationVersion: chart.Version}
		roots = append(roots, root)
		for _, data := range [][]byte{chart.config, chart.archive} {
			p.add(digest.FromBytes(data), int64(len(data))).data = data
		}
	}
	for _, file := range w.files {
		rec.Files = append(rec.Files, file.File)
		b := p.add(digest.Digest(file.Digest), file.Size)
		if b.file, b.sources = file.origin, append(b.sources, file.source); file.data != nil {
			b.data = file.data
		}
	}

	var content []archive.Entry
	for d, m := range manifests {
		content = append(content, archive.Entry{Kind: archive.Manifest, Digest: d, Size: int64(len(m.Raw)), Data: m.Raw})
		delete(p.blobs, d)
	}
	for _, d := range slices.Sorted(maps.Keys(p.blobs)) {
		b := p.blobs[d]
		if omitted, has := w.opts.Since.has(d, b.file == "" || len(b.images) > 0, b.file != ""); has {
			rec.Omitted = append(rec.Omitted, omitted)
			delete(p.blobs, d)
			continue
		}
		content = append(content, archive.Entry{Kind: archive.Blob, Digest: d, Size: b.size, Data: b.data})
	}
	if rec.Delta = w.opts.Since != nil; len(rec.Omitted) > 0 {
		rec.Requires = slices.Insert(rec.Requires, 0, record.FeatureDelta)
	}
	data, err := json.Marshal(rec)
	if err == nil {
		// What a site would refuse must fail here, before it crosses.
		_, err = record.Parse(data)
	}
	if err == nil {
		p.layout, err = archive.Plan(oci.NewIndex(distinct(roots)), append(data, '\n'), content, w.opts.Key)
	}
	return p, err
}

func (p *plan) add(d digest.Digest, size int64) *blob {
	if p.blobs[d] == nil {
		p.blobs[d] = &blob{digest: d, size: size}
	}
	return p.blobs[d]
}

func (p *plan) addImage(client *Client, r *resolution) error {
	repository := client.source(r.image.Ref)
	for _, l := range r.leaves {
		for _, d := range l.blobs {
			b := p.add(d.Digest, d.Size)
			if b.size != d.Size || d.Size == 0 && d.Digest.Algorithm().FromBytes(nil) != d.Digest {
				return fmt.Errorf("%s gives the blob %s a size of %d bytes, which other manifests or the digest contradict"+hintMark+"the image is corrupt at its source; leave it out with --exclude", r.image.Ref, d.Digest, d.Size)
			}
			if len(b.images) > 0 && b.images[len(b.images)-1] == r {
				continue
			}
			b.images = append(b.images, r)
			if len(b.sources) < maxSources && !slices.ContainsFunc(b.images[:len(b.images)-1], func(o *resolution) bool { return o.image.Ref.Repository() == r.image.Ref.Repository() }) {
				b.sources = append(b.sources, repository.Blob(d.Digest))
				for _, address := range d.URLs[:min(len(d.URLs), maxSources)] {
					if source, err := client.registry.URL(address); err == nil {
						b.sources = append(b.sources, source)
					}
				}
			}
		}
	}
	if r.config != nil {
		p.blobs[r.leaves[0].blobs[0].Digest].data = r.config
	}
	return nil
}

// roots returns the image's entries in index.json. Attachments have no name there, since
// `ctr images import` unpacks whatever has one, and fails on a signature.
func (r *resolution) roots() []v1.Descriptor {
	name := r.image.Ref
	if name.Digest != "" {
		name.Digest = r.image.Digest
	}
	roots := []v1.Descriptor{r.manifests[digest.Digest(r.image.Digest)].Descriptor()}
	roots[0].Annotations = map[string]string{v1.AnnotationRefName: name.String(), containerdName: name.String()}
	for _, a := range r.image.Attachments {
		roots = append(roots, r.manifests[digest.Digest(a.Digest)].Descriptor())
	}
	return roots
}

// distinct drops repeats, which come of two tags that share their signatures.
func distinct(roots []v1.Descriptor) []v1.Descriptor {
	seen := map[string]bool{}
	return slices.DeleteFunc(roots, func(d v1.Descriptor) bool {
		key := d.Digest.String() + d.Annotations[containerdName]
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// savings returns the bytes that each of the common platforms would save, if it were the only one asked for.
func (p *plan) savings(images []*resolution) map[string]int64 {
	saved := map[string]int64{}
	for _, only := range []record.Platform{{OS: "linux", Architecture: "amd64"}, {OS: "linux", Architecture: "arm64"}} {
		spare := maps.Clone(p.blobs)
		maps.DeleteFunc(spare, func(_ digest.Digest, b *blob) bool { return len(b.images) == 0 })
		for _, r := range images {
			if len(r.image.Platforms) > 0 && !slices.ContainsFunc(r.image.Platforms, only.Matches) {
				spare = nil
			}
			for _, l := range r.leaves {
				if l.platform == (record.Platform{}) || only.Matches(l.platform) || whole(r.image.Need) {
					for _, d := range l.blobs {
						delete(spare, d.Digest)
					}
				}
			}
		}
		for _, b := range spare {
			saved[only.String()] += b.size
		}
	}
	return saved
}

// warnings returns what the user should know of the images as a whole.
func (w *writing) warnings() (warnings []string) {
	var sparse, foreign []string
	lacking := map[record.Platform][]string{}
	for _, r := range w.images {
		warnings = append(warnings, r.warnings...)
		name := r.image.Ref.String()
		for _, p := range w.opts.Platforms {
			if len(r.image.Platforms) > 0 && !slices.ContainsFunc(r.image.Platforms, p.Matches) {
				lacking[p] = append(lacking[p], name)
			}
		}
		if slices.ContainsFunc(r.image.Sparse, func(s record.Sparse) bool { return s.Foreign }) {
			foreign = append(foreign, name)
		} else if len(r.image.Sparse) > 0 {
			sparse = append(sparse, name)
		}
	}
	list := func(heading string, names []string, hint string) {
		if len(names) > 0 {
			warnings = append(warnings, heading+"\n  "+strings.Join(names, "\n  ")+hint)
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(lacking), func(a, b record.Platform) int { return cmp.Compare(a.String(), b.String()) }) {
		list("these images are not built for "+p.String()+":", lacking[p], "")
	}
	const needs = "need a registry that accepts sparse indexes, or 'airgap serve'; elsewhere a tag gets a trimmed index and a pin fails:"
	list("these images "+needs, some(sparse), "")
	list("these images cross without their Windows platforms, which have foreign layers, and "+needs, some(foreign),
		hintMark+"for Windows nodes, give --platform windows/amd64 as well as the Linux platforms")
	return warnings
}
