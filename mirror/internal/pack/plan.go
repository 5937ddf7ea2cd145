package pack

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxSources is how many of the repositories that have a blob are tried for it, and how many of its URLs.
const maxSources = 4

// plan is a bundle that is known to the byte, and has still to be written.
type plan struct {
	record    *record.Record
	layout    *archive.Layout
	roots     []v1.Descriptor // the entries of index.json
	manifests map[digest.Digest]*oci.Manifest
	blobs     map[digest.Digest]*plannedBlob
}

// plannedBlob is a blob that the bundle is to hold.
type plannedBlob struct {
	digest     digest.Digest
	size       int64
	data       []byte        // if it is in memory
	sources    []blobSource  // to try in turn
	images     []*resolution // that need it
	fileOrigin string        // if it is a carried file
	patchOf    digest.Digest // the layer that it makes, if it is a patch
}

func (p *packer) plan(ctx context.Context) (*plan, error) {
	plan := &plan{
		record:    p.newRecord(),
		manifests: map[digest.Digest]*oci.Manifest{},
		blobs:     map[digest.Digest]*plannedBlob{},
	}
	for _, image := range p.images {
		if err := plan.addImage(image, p.client); err != nil {
			return nil, err
		}
	}
	for _, chart := range p.charts {
		if err := plan.addChart(chart, p.client); err != nil {
			return nil, err
		}
	}
	for _, file := range p.files {
		plan.addFile(file)
	}
	// A file or a layer may have the bytes of a manifest, and the bundle holds them once.
	for manifest := range plan.manifests {
		delete(plan.blobs, manifest)
	}
	if err := p.makeDelta(ctx, plan); err != nil {
		return nil, err
	}
	if err := p.inputs.leaveToBases(plan); err != nil {
		return nil, err
	}
	plan.record.Requires = requiredFeatures(plan.record)

	recordJSON, err := encodeRecord(plan.record)
	if err != nil {
		return nil, err
	}
	plan.layout, err = archive.Plan(oci.NewIndex(distinctRoots(plan.roots)), recordJSON, plan.entries(), p.opts.Key)
	return plan, err
}

func (p *packer) newRecord() *record.Record {
	slices.SortFunc(p.absent, func(a, b record.Absent) int { return ref.Compare(a.Ref, b.Ref) })
	slices.SortFunc(p.absentFiles, func(a, b record.AbsentFile) int { return cmp.Compare(a.Name, b.Name) })
	return &record.Record{
		Format:      record.Format,
		Images:      []record.Image{},
		Absent:      p.absent,
		AbsentFiles: p.absentFiles,
		Releases:    p.releases,
		Gaps:        p.gaps(),
		Inputs:      p.scanned,
	}
}

// addBlob returns the planned blob with a digest, which it adds if it is new.
func (p *plan) addBlob(blob digest.Digest, size int64) *plannedBlob {
	if p.blobs[blob] == nil {
		p.blobs[blob] = &plannedBlob{digest: blob, size: size}
	}
	return p.blobs[blob]
}

func (p *plan) addImage(image *resolution, client *registry.Client) error {
	p.record.Images = append(p.record.Images, image.Image)
	p.roots = append(p.roots, image.roots()...)
	return p.addContent(image, client)
}

func (p *plan) addContent(image *resolution, client *registry.Client) error {
	maps.Copy(p.manifests, image.manifests)
	for _, leaf := range image.leaves {
		for _, descriptor := range leaf.blobs {
			blob := p.addBlob(descriptor.Digest, descriptor.Size)
			if !blob.canHaveSize(descriptor.Size) {
				const format = "%s gives the blob %s a size of %d bytes, which other manifests or the digest contradict"
				return hint.Errorf(format, image.Ref, descriptor.Digest, descriptor.Size).
					WithFix("the image is corrupt at its source; leave it out with --exclude")
			}
			blob.addUser(image, descriptor, client)
		}
	}
	if image.config != nil {
		config := image.leaves[0].blobs[0]
		p.blobs[config.Digest].data = image.config
	}
	return nil
}

func (b *plannedBlob) canHaveSize(size int64) bool {
	// An empty blob is never fetched, so nothing else would check its digest.
	if size == 0 && !oci.HasDigest(nil, b.digest) {
		return false
	}
	return size == b.size
}

// addUser notes that an image needs the blob, and that the image's repository and URLs have it.
func (b *plannedBlob) addUser(image *resolution, descriptor v1.Descriptor, client *registry.Client) {
	// Images are added one after another, so a repeat can only be the last.
	if last := len(b.images) - 1; last >= 0 && b.images[last] == image {
		return
	}
	if len(b.sources) < maxSources && !slices.ContainsFunc(b.images, image.sharesRepository) {
		b.sources = append(b.sources, sourceIn(image.repository, descriptor.Digest))
		for _, address := range descriptor.URLs[:min(len(descriptor.URLs), maxSources)] {
			if source, err := client.URL(address); err == nil {
				b.sources = append(b.sources, source)
			}
		}
	}
	b.images = append(b.images, image)
}

func (r *resolution) sharesRepository(other *resolution) bool {
	return r.Ref.Repository() == other.Ref.Repository() && r.Recipe == other.Recipe
}

// roots returns the image's entries in index.json. Attachments have no name there, since
// `ctr images import` unpacks whatever has one, and fails on a signature.
func (r *resolution) roots() []v1.Descriptor {
	name := r.Ref
	if name.Digest != "" {
		name.Digest = r.Digest
	}
	root := r.manifests[digest.Digest(r.Digest)].Descriptor()
	root.Annotations = map[string]string{v1.AnnotationRefName: name.String(), oci.ContainerdName: name.String()}

	roots := []v1.Descriptor{root}
	for _, attachment := range r.Attachments {
		roots = append(roots, r.manifests[digest.Digest(attachment.Digest)].Descriptor())
	}
	return roots
}

// distinctRoots drops repeats, which come of two tags that share their signatures.
func distinctRoots(roots []v1.Descriptor) []v1.Descriptor {
	var distinct []v1.Descriptor
	seen := map[string]bool{}
	for _, root := range roots {
		key := root.Digest.String() + root.Annotations[oci.ContainerdName]
		if !seen[key] {
			seen[key] = true
			distinct = append(distinct, root)
		}
	}
	return distinct
}

func (p *plan) addChart(chart *packedChart, client *registry.Client) error {
	p.record.Charts = append(p.record.Charts, chart.Chart)
	p.manifests[chart.manifest.Digest] = chart.manifest

	root := chart.manifest.Descriptor()
	root.ArtifactType = chartConfigType
	root.Annotations = map[string]string{v1.AnnotationTitle: chart.Name, v1.AnnotationVersion: chart.Version}
	p.roots = append(p.roots, root)

	for _, data := range chart.blobs {
		blob := p.addBlob(digest.FromBytes(data), int64(len(data)))
		blob.data = data
	}
	if chart.original == nil {
		return nil
	}
	p.roots = append(p.roots, chart.original.roots()[1:]...)
	return p.addContent(chart.original, client)
}

func (p *plan) addFile(file carriedFile) {
	p.record.Files = append(p.record.Files, file.File)
	blob := p.addBlob(digest.Digest(file.Digest), file.Size)
	blob.fileOrigin = file.origin
	blob.sources = append(blob.sources, file.source)
	if file.data != nil {
		blob.data = file.data
	}
}

func requiredFeatures(rec *record.Record) []string {
	var features []string
	if len(rec.Omitted) > 0 {
		features = append(features, record.FeatureDelta)
	}
	if len(rec.Patches) > 0 {
		features = append(features, record.FeaturePatch)
	}
	isSparse := func(image record.Image) bool { return len(image.Sparse) > 0 }
	if slices.ContainsFunc(rec.Images, isSparse) {
		features = append(features, record.FeatureSparse)
	}
	if needsChartNames(rec.Charts) {
		features = append(features, record.FeatureChartNames)
	}
	return features
}

func encodeRecord(rec *record.Record) ([]byte, error) {
	data, err := json.Marshal(rec)
	if err != nil {
		return nil, err
	}
	// What a site would refuse must fail here, before it crosses.
	if _, err := record.Parse(data); err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}

// entries returns the manifests and blobs, which archive.Plan puts in order.
func (p *plan) entries() []archive.Entry {
	var entries []archive.Entry
	for _, manifest := range p.manifests {
		size := manifest.Size()
		entry := archive.Entry{Kind: archive.Manifest, Digest: manifest.Digest, Size: size, Data: manifest.Raw}
		entries = append(entries, entry)
	}
	for _, blob := range p.blobs {
		entry := archive.Entry{Kind: archive.Blob, Digest: blob.digest, Size: blob.size, Data: blob.data}
		entries = append(entries, entry)
	}
	return entries
}
