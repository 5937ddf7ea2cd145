package mirror

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// DefaultOutput is the name that a dry run gives a bundle that has none.
const DefaultOutput = "bundle.tar"

// WriteOptions say what goes into a bundle, and how.
type WriteOptions struct {
	Output   string
	Needs    []record.Need
	Releases []record.Release
	Charts   []Chart
	Files    []File
	// Bundles are taken over with no network, less the images, charts and files that a glob of Exclude matches.
	// A need that one of them has is taken from there.
	Bundles []*Bundle
	Exclude []string
	// Archives are the paths of Docker archives and OCI layouts. A need that one of them has is taken from there.
	Archives []string
	// Gaps and Scanned are those of the scan, for the record. AcceptGaps are globs for any that Write adds.
	Gaps       record.Gaps
	Scanned    []string
	AcceptGaps []string
	// Inputs are the other files that this run reads. Write refuses to write over one, or over any file that
	// is not of its output's kind.
	Inputs []string
	// Withheld are inputs that must not cross in a carried folder, such as this run's logins. The user's usual
	// logins and the credentials of a Git repository never do.
	Withheld []string
	// Mapping, if it is set, makes Write refuse images whose names would collide in the site's registry.
	Mapping *ref.Mapping

	Platforms    []record.Platform // all, if there are none
	Sparse       bool              // leave out the other platforms' blobs, and keep every index as it is
	NoSignatures bool
	Since        *Base // leave out the blobs that the site has
	Patch        bool  // with Since: send each changed layer as its difference from an older one
	Split        int64 // the most bytes in one volume; 0 writes one file

	// Signers are demanded of the images and charts, before any layer moves.
	Signers SignerRules

	Key      crypto.Signer // signs the bundle
	KeyFile  string        // that Key was read from, which must never cross
	Locked   *Lock         // build what this records, and refuse anything else; see Client.Pin
	LockFile string        // gets the bundle's lock, unless Locked is set
	// Resolved is what the scan's version ranges and Git revisions have come to, for the lock.
	Resolved map[string]string

	KeepGoing bool // record the images and downloads that fail as absent, and bundle the rest
	Strict    bool // an image that is only likely must exist too, and no gap may be open
	DryRun    bool

	Progress Progress
	OnWarn   func(message string)
	// OnGaps is given all of the bundle's gaps, before any layer moves.
	OnGaps func(record.Gaps)
}

// WriteReport says what Write has done, or would do.
type WriteReport struct {
	*record.Record
	Changed bool `json:"changed"` // the bundle or the lock file
	// BundleChanged is false if the output was that very bundle already.
	BundleChanged bool     `json:"-"`
	Size          int64    `json:"size"`
	Output        []string `json:"output"`  // the bundle, or its volumes and their checksum file
	Fetched       int64    `json:"fetched"` // the bytes of blobs that this run has had to fetch
	// Savings are the bytes that asking for one platform alone would save, by platform.
	Savings map[string]int64 `json:"savings,omitempty"`
	// Excluded names what has been left out of the bundles that are inputs.
	Excluded []string `json:"excluded,omitempty"`
	// Lock lets a later run build the same bytes.
	Lock *Lock `json:"-"`
}

// Write resolves every image, plans the bundle and writes it in place. The same call goes on from where an
// interrupted one stopped. With KeepGoing it may return both a report and the errors that it went past.
func Write(ctx context.Context, client *Client, opts WriteOptions) (*WriteReport, error) {
	if err := opts.Check(); err != nil {
		return nil, err
	}
	opts.Patch = opts.Patch && opts.Since != nil
	if opts.DryRun {
		opts.Output = cmp.Or(opts.Output, DefaultOutput)
	}
	excluded, err := opts.findExcluded()
	if err != nil {
		return nil, err
	}
	result, err := opts.pack(ctx, client)
	if result == nil {
		return nil, err
	}

	report := &WriteReport{
		Record:        result.Record,
		Changed:       result.Changed,
		BundleChanged: result.Changed,
		Size:          result.Size,
		Output:        result.Files,
		Fetched:       result.Fetched,
		Savings:       result.Savings,
		Excluded:      excluded,
		Lock:          &Lock{file: pack.NewLock(result.Record, client.source.ResolvedTags())},
	}
	report.Lock.file.Resolved = opts.Resolved
	if opts.LockFile == "" || opts.Locked != nil {
		return report, err
	}
	lockChanged, lockErr := report.Lock.Save(opts.LockFile, opts.DryRun)
	report.Changed = report.Changed || lockChanged
	return report, errors.Join(err, lockErr)
}

func (o WriteOptions) pack(ctx context.Context, client *Client) (*pack.Result, error) {
	if o.Locked != nil {
		client.Pin(o.Locked)
	}
	policy, fetchedRoot, err := o.Signers.fetchingPolicy(ctx, client)
	if err != nil {
		return nil, err
	}
	o.offerManifests(client.source)
	archives, err := local.OpenAll(ctx, o.Archives)
	if err != nil {
		return nil, err
	}
	defer archives.Close()
	if o.Patch {
		defer o.Since.open()()
	}
	packing := o.packOptions(archives, client.cache)
	packing.Signers = pack.Signers{Policy: policy, FetchedRoot: fetchedRoot, MayMatchNothing: o.Signers.MayMatchNothing}
	return pack.Write(ctx, client.source, client.registry, o.contents(), packing)
}

// offerManifests spares the pulls of what the bases have, and the bundle that is to be replaced.
func (o WriteOptions) offerManifests(source *remote.Source) {
	if o.Since != nil {
		for i, manifests := range o.Since.manifests {
			source.Offer(manifests, record.Set{o.Since.content.Records[i]}.Refs())
		}
	}
	if previous, err := archive.Open(o.Output); err == nil {
		defer previous.Close()
		source.Offer(previous.RawManifests(), record.Set{previous.Record}.Refs())
	}
}

func (o WriteOptions) contents() pack.Contents {
	contents := pack.Contents{
		Needs:    o.Needs,
		Releases: o.Releases,
		Gaps:     o.Gaps,
		Scanned:  o.Scanned,
		Bundles:  setOf(o.Bundles),
		Exclude:  o.Exclude,
		Withheld: withheld.New(withheld.Files{
			Secrets: append(slices.Clone(o.Withheld), o.KeyFile),
			Locks:   []string{o.LockFile},
			Bundles: []string{o.Output},
		}),
	}
	for _, chart := range o.Charts {
		chart.Source = redact.Address(chart.Source)
		contents.Charts = append(contents.Charts, pack.Chart(chart))
	}
	for _, file := range o.Files {
		contents.Files = append(contents.Files, pack.File(file))
	}
	return contents
}

func (o WriteOptions) packOptions(archives local.Set, kept cache.Dir) pack.Options {
	opts := pack.Options{
		Selection: pack.Selection{Platforms: o.Platforms, Sparse: o.Sparse, NoSignatures: o.NoSignatures},
		Output:    o.Output,
		Split:     o.Split,
		Patch:     o.Patch,
		Key:       o.Key,
		Archives:  archives,
		Cache:     kept,
		KeepGoing: o.KeepGoing,
		Strict:    o.Strict,
		DryRun:    o.DryRun,
		Progress:  o.Progress,
		Warn:      o.OnWarn,
		OnGaps:    o.OnGaps,

		AcceptGaps:     o.AcceptGaps,
		AcceptedBefore: o.Since.Records().Gaps(),
	}
	if o.Since != nil {
		opts.Base = &o.Since.content
		opts.Follows = o.Since.predecessors
	}
	if o.Locked != nil {
		opts.Lock = &o.Locked.file
	}
	return opts
}
