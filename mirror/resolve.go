package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// perImage is how many requests one image may have waiting, which keeps a few wide images from being slow.
	perImage = 8
	// maxKeptConfig is the size up to which a config that was read for its platform is not fetched again.
	maxKeptConfig = 16 << 10
)

// resolution is what one need comes to: the manifests and blobs that stand for it in the bundle.
type resolution struct {
	image     record.Image
	manifests map[digest.Digest]*oci.Manifest
	leaves    []leaf
	config    []byte // of an image that has no index
	warnings  []string
	err       error
}

// leaf is a manifest that has blobs.
type leaf struct {
	platform record.Platform // zero where it stays whatever the platforms
	blobs    []v1.Descriptor // foreign ones still have their URLs
}

// resolver resolves one need.
type resolver struct {
	*resolution
	client  *Client
	opts    *WriteOptions
	fetched int
	offered []record.Platform
	// subjects are the unchanged manifests, which signatures may refer to.
	subjects  []digest.Digest
	converted bool
}

func resolve(ctx context.Context, client *Client, opts *WriteOptions, need record.Need) *resolution {
	r := &resolver{client: client, opts: opts}
	r.resolution = &resolution{image: record.Image{Need: need}, manifests: map[digest.Digest]*oci.Manifest{}}
	r.err = r.run(ctx)
	return r.resolution
}

// whole reports whether an image must keep its digest whatever the platforms: something refers to it by that.
func whole(need record.Need) bool {
	return need.Ref.Digest != "" || slices.ContainsFunc(need.Roles, func(r record.Role) bool {
		return r.Kind == record.RoleRelease || r.Kind == record.RoleMember
	})
}

func (r *resolver) run(ctx context.Context) error {
	source, err := r.client.manifest(ctx, r.image.Ref)
	if err != nil {
		return err
	}
	var root *oci.Manifest
	if source.Index {
		root, err = r.index(ctx, source, 0)
	} else {
		root, err = r.single(ctx, source)
	}
	if err != nil {
		return err
	}
	if err := r.checkPlatforms(); err != nil {
		return err
	}
	image := &r.image
	image.SourceDigest, image.Digest, image.MediaType, image.Size = source.Digest.String(), root.Digest.String(), root.MediaType, r.size()
	if r.converted {
		r.warn("%s has foreign layers, which were made ordinary; its digest is now %s (was %s)", image.Ref, image.Digest, oci.Short(image.SourceDigest))
	}
	return r.attach(ctx, source.Digest)
}

func (r *resolution) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *resolution) size() (size int64) {
	sizes := map[digest.Digest]int64{}
	for d, m := range r.manifests {
		sizes[d] = int64(len(m.Raw))
	}
	for _, l := range r.leaves {
		for _, blob := range l.blobs {
			sizes[blob.Digest] = blob.Size
		}
	}
	for _, n := range sizes {
		size += n
	}
	return size
}

func (r *resolver) single(ctx context.Context, m *oci.Manifest) (_ *oci.Manifest, err error) {
	var platform record.Platform
	if m.Runnable() {
		config, err := readConfig(ctx, r.client.source(r.image.Ref), m)
		if err != nil {
			return nil, err
		}
		if platform = oci.ConfigPlatform(config); len(config) <= maxKeptConfig {
			r.config = config
		}
	}
	r.offered = addPlatform(r.offered, platform)
	if m.Foreign() && len(r.opts.Platforms) == 0 && len(r.offered) > 0 {
		return m, nil
	}
	r.image.Platforms = r.offered
	return r.keep(m, record.Platform{}, true)
}

// keep takes an image's manifest and blobs into the bundle.
func (r *resolver) keep(m *oci.Manifest, platform record.Platform, signable bool) (_ *oci.Manifest, err error) {
	r.leaves = append(r.leaves, leaf{platform, m.Blobs})
	if m.Foreign() {
		if m, err = m.WithoutURLs(); err != nil {
			return nil, err
		}
		r.converted = true
	} else if signable {
		r.subjects = append(r.subjects, m.Digest)
	}
	r.manifests[m.Digest] = m
	return m, nil
}

// child is an entry of an index, and what becomes of it.
type child struct {
	v1.Descriptor
	platform record.Platform
	asked    bool // for by a platform, or for all by none
	fate     fate
	manifest *oci.Manifest
}

type fate int

const (
	kept    fate = iota
	hollow       // it stays in the index, without its blobs
	foreign      // hollow, because of its foreign layers
	dropped
)

// choose gives each child the fate that the platforms call for.
func (r *resolver) choose(index *oci.Manifest) []*child {
	unasked := dropped
	if r.opts.Sparse {
		unasked = hollow
	} else if whole(r.image.Need) {
		unasked = kept
	}
	var children []*child
	for _, d := range index.Children {
		children = append(children, &child{Descriptor: d, platform: oci.PlatformOf(d)})
		r.offered = addPlatform(r.offered, oci.PlatformOf(d))
	}
	for _, c := range children {
		// Of the variants that a node can run, its runtime takes the newest.
		c.asked = len(r.opts.Platforms) == 0 || c.platform == record.Platform{} || slices.ContainsFunc(r.opts.Platforms, func(p record.Platform) bool {
			return p.Matches(c.platform) && !slices.ContainsFunc(children, func(o *child) bool {
				return o.platform.Variant > c.platform.Variant && p.Matches(o.platform)
			})
		})
		if !c.asked {
			c.fate = unasked
		}
	}
	followSubjects(children)
	return children
}

// followSubjects gives each attestation the fate of the image that it is about.
func followSubjects(children []*child) {
	for _, c := range children {
		if about := oci.Attests(c.Descriptor); about != "" {
			if i := slices.IndexFunc(children, func(o *child) bool { return o.Digest == about }); i >= 0 {
				c.fate, c.platform = children[i].fate, children[i].platform
				// Making foreign layers ordinary leaves it about a digest that is gone.
				if m := children[i].manifest; c.fate == kept && m != nil && m.Foreign() {
					c.fate = dropped
				}
			}
		}
	}
}

func (r *resolver) fetch(ctx context.Context, children []*child, depth int) error {
	r.fetched += len(children)
	if err := oci.CheckShape(depth, r.fetched); err != nil {
		return err
	}
	return inParallel(ctx, perImage, children, func(ctx context.Context, c *child) (err error) {
		if c.fate == dropped {
			return nil
		}
		c.manifest, err = r.client.manifest(ctx, at(r.image.Ref, c.Digest))
		switch {
		case c.fate == hollow && errors.Is(err, ErrNotFound): // the source is sparse too
			return nil
		case errors.Is(err, ErrNotFound) && c.platform != record.Platform{}:
			return explain(lacking(c.platform.String()+" manifest", c.Digest, err), "if no node needs that platform, leave it out with --platform (and --sparse, to keep the digest)")
		case err == nil && int64(len(c.manifest.Raw)) != c.Size:
			return fmt.Errorf("its index gives the manifest %s %d bytes, and it has %d", oci.Short(c.Digest), c.Size, len(c.manifest.Raw))
		}
		return lacking("manifest", c.Digest, err)
	})
}

func (r *resolver) index(ctx context.Context, index *oci.Manifest, depth int) (_ *oci.Manifest, err error) {
	children := r.choose(index)
	if err := r.fetch(ctx, children, depth+1); err != nil {
		return nil, err
	}
	isForeign := func(c *child) bool { return c.fate == kept && c.manifest.Foreign() }
	requested := func(c *child) bool { return c.asked && len(r.opts.Platforms) > 0 }
	changing := slices.ContainsFunc(children, func(c *child) bool { return isForeign(c) && requested(c) })
	for _, c := range children {
		// Once the digest changes, nothing is gained by keeping an entry that registries may refuse.
		if isForeign(c) && !requested(c) && changing {
			c.fate = dropped
		} else if isForeign(c) && !requested(c) {
			c.fate = foreign
		}
	}
	followSubjects(children)
	replacements := map[digest.Digest]*oci.Manifest{}
	// One manifest may stand for two platforms, and is whole if either is kept.
	for _, c := range slices.SortedStableFunc(slices.Values(children), func(a, b *child) int { return cmp.Compare(a.fate, b.fate) }) {
		attestation := oci.Attests(c.Descriptor) != ""
		switch {
		case c.fate == dropped || replacements[c.Digest] != nil:
		case c.fate != kept:
			replacements[c.Digest] = &oci.Manifest{Digest: c.Digest}
			if c.manifest != nil {
				r.manifests[c.Digest] = c.manifest
			}
			r.image.Sparse = append(r.image.Sparse, record.Sparse{Digest: c.Digest.String(), Platform: oci.PlatformOf(c.Descriptor), Foreign: c.fate == foreign})
		case c.manifest.Index:
			replacements[c.Digest], err = r.index(ctx, c.manifest, depth+1)
		default:
			replacements[c.Digest], err = r.keep(c.manifest, c.platform, !attestation)
		}
		if err != nil {
			return nil, err
		}
		if c.fate == kept && !attestation {
			r.image.Platforms = addPlatform(r.image.Platforms, c.platform)
		}
	}
	edited, err := index.WithChildren(func(d v1.Descriptor) *oci.Manifest { return replacements[d.Digest] })
	if err != nil || depth > 0 && len(edited.Children) == 0 && edited != index {
		return nil, err
	}
	if r.manifests[edited.Digest] = edited; edited == index {
		r.subjects = append(r.subjects, index.Digest)
	}
	return edited, nil
}

// checkPlatforms fails an image that no node could pull from the bundle.
func (r *resolver) checkPlatforms() error {
	offered := record.JoinPlatforms(r.offered)
	switch asked := r.opts.Platforms; {
	case len(r.offered) == 0:
		return nil
	case len(asked) > 0 && !slices.ContainsFunc(asked, func(p record.Platform) bool { return slices.ContainsFunc(r.offered, p.Matches) }):
		return fmt.Errorf("it is built for %s, and not for %s"+hintMark+"add one of its platforms with --platform, or leave it out with --exclude", offered, record.JoinPlatforms(asked))
	case len(r.image.Platforms) == 0:
		return fmt.Errorf("it is built only for %s, with foreign layers that nodes would fetch from the internet"+
			hintMark+"name every platform of the site with --platform, that one included; the layers then travel, and the digest changes", offered)
	}
	return nil
}
