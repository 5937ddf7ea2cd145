package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/mirror/internal/push"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// LoadOptions say where and how to load bundles.
type LoadOptions struct {
	Mapping   *ref.Mapping
	Force     bool  // move a tag even if it loses a platform
	Deep      bool  // confirm each blob, even of an image whose tag is right
	ChunkSize int64 // the most bytes in one request; 0 is 256 MiB, or what the registry takes
	DryRun    bool
	// Exclude are globs of the images and charts to leave out. Each must match something.
	Exclude []string

	Progress Progress
	OnWarn   func(message string)
}

// LoadReport says what Load has done, or would do.
type LoadReport struct {
	Changed  bool     `json:"changed"`
	Registry string   `json:"registry"`
	Images   []Loaded `json:"images"`
	Charts   []Loaded `json:"charts,omitempty"`
	// Attachments are the signatures, attestations and SBOMs.
	Attachments []LoadedAttachment `json:"attachments,omitempty"`
	// Moved are the tags that pointed at something else before.
	Moved []Change `json:"moved"`
	// Repositories are all that the bundles need; some registries must be given them beforehand.
	Repositories []string            `json:"repositories"`
	Blobs        int                 `json:"blobs"`    // uploaded
	Uploaded     int64               `json:"uploaded"` // bytes
	Mounted      int                 `json:"mounted"`
	Absent       []record.Absent     `json:"absent,omitempty"`
	AbsentFiles  []record.AbsentFile `json:"absentFiles,omitempty"`
	Excluded     []string            `json:"excluded,omitempty"`

	last string // the Ref of the image or chart that attachments now follow
}

// Loaded is an image or a chart, and its name in the site's registry.
type Loaded struct {
	Ref     string `json:"ref"`
	Target  string `json:"target"`
	Digest  string `json:"digest"`
	Changed bool   `json:"changed"`
	Problem string `json:"problem,omitempty"`
	// ShortName is R/charts/NAME:VERSION, for a fetched chart that has that name too.
	ShortName string `json:"shortName,omitempty"`
}

// LoadedAttachment is an attachment, and its name in the site's registry.
type LoadedAttachment struct {
	Loaded
	Kind  string `json:"kind"`  // see record.Attachment.Kind
	Image string `json:"image"` // the Ref of the image or the chart that it came with
}

// Load pushes what the registry lacks. It pushes nothing if names collide, if a tag would lose a platform, if a
// delta's base is missing or if a right is lacking. An image that is damaged is left out, and the rest are loaded.
func Load(ctx context.Context, client *Client, bundles []*Bundle, opts LoadOptions) (*LoadReport, error) {
	set := setOf(bundles)
	excluded, err := findExcluded(set.Records(), opts.Exclude, opts.OnWarn)
	if err != nil {
		return nil, err
	}
	result, err := push.Load(ctx, client.registry, opts.Mapping, set, push.Options{
		Force:     opts.Force,
		Deep:      opts.Deep,
		ChunkSize: opts.ChunkSize,
		DryRun:    opts.DryRun,
		Exclude:   opts.Exclude,
		Progress:  opts.Progress,
		Warn:      opts.OnWarn,
	})
	if result == nil {
		return nil, err
	}
	report := newLoadReport(opts.Mapping, result)
	report.Excluded = excluded
	itemErrs := result.Errors()
	if err != nil {
		return report, errors.Join(append(itemErrs, err)...)
	}

	absent, absentErr := set.Absent(opts.Exclude...)
	report.Absent = absent
	report.AbsentFiles = set.Records().AbsentFiles()
	return report, errors.Join(set.Faults(itemErrs), errors.Join(itemErrs...), absentErr)
}

func newLoadReport(mapping *ref.Mapping, result *push.Result) *LoadReport {
	report := &LoadReport{
		Changed:      result.UploadedBlobs > 0 || result.Mounts > 0,
		Registry:     mapping.Registry(),
		Images:       []Loaded{},
		Moved:        []Change{},
		Repositories: []string{},
		Blobs:        result.UploadedBlobs,
		Uploaded:     result.UploadedBytes,
		Mounted:      result.Mounts,
	}
	for _, outcome := range result.Outcomes {
		report.add(outcome)
	}
	if result.NeedsSparseMark {
		report.Repositories = append(report.Repositories, mapping.SparseMark().Repository())
	}
	slices.Sort(report.Repositories)
	report.Repositories = slices.Compact(report.Repositories)
	report.Moved = slices.Compact(report.Moved)
	return report
}

func (r *LoadReport) add(outcome push.Outcome) {
	r.Repositories = append(r.Repositories, outcome.Target.Repository())
	if outcome.Changed {
		r.Changed = true
		for _, move := range outcome.Moves {
			r.Moved = append(r.Moved, Change{Ref: move.Tag.String(), From: move.From.String(), To: move.To.String()})
		}
	}

	loaded := Loaded{
		Ref:     outcome.Name,
		Target:  outcome.SiteName().String(),
		Digest:  outcome.Stored.String(),
		Changed: outcome.Changed,
	}
	if outcome.Err != nil {
		loaded.Problem = outcome.Err.Error()
	}
	switch {
	case outcome.Image != nil:
		r.Images = append(r.Images, loaded)
	case outcome.Chart != nil:
		loaded.Ref = outcome.Chart.Name
		r.addChart(loaded, outcome.Item)
	case outcome.Attachment != nil:
		r.Attachments = append(r.Attachments, LoadedAttachment{loaded, outcome.Attachment.Kind(), r.last})
		return
	}
	r.last = loaded.Ref
}

// addChart lists each chart once, whatever the number of its names and of the bundles that have it.
func (r *LoadReport) addChart(loaded Loaded, item *store.Item) {
	if own := item.ShortNameOf; own != nil {
		if loaded.Digest == own.Digest.String() {
			loaded.ShortName = loaded.Target
		}
		loaded.Target = own.SiteName().String()
	}
	i := slices.IndexFunc(r.Charts, func(listed Loaded) bool { return listed.Target == loaded.Target })
	if i < 0 {
		r.Charts = append(r.Charts, loaded)
		return
	}
	listed := &r.Charts[i]
	listed.ShortName = cmp.Or(listed.ShortName, loaded.ShortName)
	listed.Changed = listed.Changed || loaded.Changed
	listed.Problem = cmp.Or(listed.Problem, loaded.Problem)
}
