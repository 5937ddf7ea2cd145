package push

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// blobUpload is a blob that some repositories of the site lack. Repositories go by their paths.
type blobUpload struct {
	blob    v1.Descriptor
	jobs    []*job           // that need it
	bundle  *archive.Reader  // that holds it, if any does
	omitted []record.Omitted // where the deltas that leave it out expect it
	// missingBase is set if a patch would make it, of a blob that is nowhere.
	missingBase digest.Digest

	from string   // a repository that has it, if one is known
	to   []string // the repositories that lack it
	err  error
}

// isLackedBy reports whether the blob has still to get to a job's repository.
func (u *blobUpload) isLackedBy(j *job) bool { return slices.Contains(u.to, j.Target.Path) }

// isAvailable reports whether there is anywhere to take the blob from.
func (u *blobUpload) isAvailable() bool { return u.from != "" || u.bundle != nil }

// needsEveryCheck reports whether each repository must be asked for the blob. Otherwise the first is enough:
// a blob is uploaded there, so one question finds the work of an interrupted load, and for the others a mount
// costs no more than asking.
func (u *blobUpload) needsEveryCheck() bool {
	for _, j := range u.jobs {
		if j.confirmBlobs {
			return true
		}
	}
	return u.bundle == nil
}

// locateBlobs finds the blobs that have to move, and for each a repository that has it already, if there is one.
func (p *pusher) locateBlobs(ctx context.Context) (map[digest.Digest]*blobUpload, error) {
	uploads := p.doubtfulBlobs()
	loaded := p.loadedBlobs()
	all := slices.Collect(maps.Values(uploads))
	err := parallel.Each(ctx, p.client.Jobs(), all, func(ctx context.Context, upload *blobUpload) error {
		if err := p.checkTargets(ctx, upload); err != nil {
			return err
		}
		return p.findElsewhere(ctx, upload, loaded[upload.blob.Digest])
	})
	if err != nil {
		return nil, err
	}
	if p.rebuild, err = p.planRebuild(ctx, uploads); err != nil {
		return nil, err
	}
	if err := p.markJobs(uploads); err != nil {
		return nil, err
	}
	for _, upload := range all {
		if len(upload.to) == 0 || !upload.isAvailable() {
			delete(uploads, upload.blob.Digest)
		}
	}
	return uploads, nil
}

// isLoaded reports whether the survey has shown that the registry has all of a job.
func (j *job) isLoaded() bool { return !j.needsManifests && !j.confirmBlobs }

// doubtfulBlobs returns the blobs that the registry may lack.
func (p *pusher) doubtfulBlobs() map[digest.Digest]*blobUpload {
	uploads := map[digest.Digest]*blobUpload{}
	omitted := p.bundles.Omitted()
	for _, j := range p.jobs {
		if j.Err != nil || j.isLoaded() {
			continue
		}
		for _, blob := range j.Blobs {
			upload, ok := uploads[blob.Digest]
			if !ok {
				bundle := p.bundles.BundleWith(blob.Digest)
				upload = &blobUpload{blob: blob, bundle: bundle, omitted: omitted[blob.Digest]}
				uploads[blob.Digest] = upload
			}
			upload.addJob(j)
		}
	}
	return uploads
}

func (u *blobUpload) addJob(j *job) {
	u.jobs = append(u.jobs, j)
	if !slices.Contains(u.to, j.Target.Path) {
		u.to = append(u.to, j.Target.Path)
	}
}

// loadedBlobs returns a repository for each blob of the jobs that the registry has whole.
func (p *pusher) loadedBlobs() map[digest.Digest]string {
	paths := map[digest.Digest]string{}
	for _, j := range p.jobs {
		if j.Err != nil || !j.isLoaded() {
			continue
		}
		for _, blob := range j.Blobs {
			paths[blob.Digest] = j.Target.Path
		}
	}
	return paths
}

// checkTargets strikes off the repositories that turn out to have the blob.
func (p *pusher) checkTargets(ctx context.Context, upload *blobUpload) error {
	asked := upload.to[:1]
	if upload.needsEveryCheck() {
		asked = upload.to
	}
	var lacking []string
	for _, path := range asked {
		has, err := p.writable(path).HasBlob(ctx, upload.blob)
		if err != nil {
			return err
		}
		if has {
			upload.from = path
		} else {
			lacking = append(lacking, path)
		}
	}
	unasked := upload.to[len(asked):]
	upload.to = slices.Concat(lacking, unasked)
	return nil
}

// findElsewhere looks for a repository to mount the blob from: that of a loaded image, then those of a delta's
// base, and if there is no other way, every one in the catalog.
func (p *pusher) findElsewhere(ctx context.Context, upload *blobUpload, loadedPath string) error {
	likely := []string{loadedPath}
	for _, place := range upload.omitted {
		likely = append(likely, p.pathOf(place))
	}
	if err := p.search(ctx, upload, likely); err != nil {
		return err
	}
	if upload.isAvailable() || upload.omitted == nil {
		return nil
	}
	everywhere, _ := p.catalog() // many registries have none
	return p.search(ctx, upload, everywhere)
}

// pathOf returns the repository in which a delta expects a blob, or "" if the site cannot have one of that name.
func (p *pusher) pathOf(place record.Omitted) string {
	if source, err := ref.Parse(place.Source); err == nil {
		target, _ := p.mapping.Target(source) // a failure gives no path
		return target.Path
	}
	if name, err := ref.Parse(p.mapping.Host() + "/" + place.Path); err == nil {
		return name.Path
	}
	return ""
}

// search asks the repositories in turn, until one is known to have the blob.
func (p *pusher) search(ctx context.Context, upload *blobUpload, paths []string) error {
	var askedAlready []string
	if upload.needsEveryCheck() {
		askedAlready = upload.to
	}
	for _, path := range paths {
		if upload.from != "" {
			break
		}
		if path == "" || slices.Contains(askedAlready, path) {
			continue
		}
		has, err := p.readable(path).HasBlob(ctx, upload.blob)
		if err != nil {
			return err
		}
		if has {
			upload.from = path
		}
	}
	return nil
}

// markJobs tells the jobs what was found of their blobs. It fails if a delta's base is not in the registry.
func (p *pusher) markJobs(uploads map[digest.Digest]*blobUpload) error {
	leftToBase := map[*job][]string{}
	for _, blob := range slices.Sorted(maps.Keys(uploads)) {
		upload := uploads[blob]
		for _, j := range upload.jobs {
			if upload.isLackedBy(j) {
				j.needsManifests = true
			}
			if upload.isAvailable() {
				continue
			}
			if upload.omitted != nil || upload.missingBase != "" {
				leftToBase[j] = append(leftToBase[j], cmp.Or(upload.missingBase, blob).String())
			} else {
				j.Err = store.LacksBlob(j.Name, j.Bundle, blob)
			}
		}
	}
	return p.missingBaseError(leftToBase)
}

func (p *pusher) missingBaseError(blobs map[*job][]string) error {
	const format = "%s needs blobs that the delta %s leaves out, and they are missing from %s:"
	var errs []error
	for _, j := range p.jobs {
		if blobs[j] == nil {
			continue
		}
		err := hint.Errorf(format, j.Name, j.Bundle.Name, p.mapping.Registry()).
			WithDetails(failure.FirstFew(blobs[j])...).
			WithFix("load the delta's base first, or make the next delta from 'airgap inventory'")
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
