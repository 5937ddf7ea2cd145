package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// imagesInFlight only has to exceed the client's own limit on requests, so that the link stays busy.
const imagesInFlight = 256

// Options say where Check looks. With a Client it asks the site's registry, and otherwise the bundles.
type Options struct {
	Mapping *ref.Mapping
	Client  *mirror.Client
	Bundles record.Set
	// Platforms stand for nodes, besides any Node objects among the inputs.
	Platforms []record.Platform
	// Deep confirms every blob in the registry.
	Deep bool
	// Strict makes a problem of a missing image that is only likely one.
	Strict bool

	sparse   func() bool // whether the registry has been given a sparse index
	inferred bool        // Mapping is not the caller's, so the scan has not mapped names back
}

// pull is a name that nodes will ask for, and all that needs it.
type pull struct {
	source, name ref.Ref // name is in the site's registry, where there is one
	findings     []*manifests.Finding
	demands      []demand

	platforms []record.Platform // nil if they are unknown or do not matter
	problem   *Problem
	note      string
}

func (p *pull) origins() []record.Origin {
	var origins []record.Origin
	seen := map[record.Origin]bool{}
	for _, f := range p.findings {
		if !seen[f.Origin] {
			seen[f.Origin], origins = true, append(origins, f.Origin)
		}
	}
	return origins
}

func (p *pull) fail(code Code, message, fix string) {
	p.problem = &Problem{Code: code, Image: p.source, Message: message, Fix: fix, Origins: p.origins()}
}

func (p *pull) bundleFix() string {
	// --platform gives an index a digest that its source has never had.
	if f := p.findings[0]; p.source.Digest != "" && f.Ref != p.source {
		return "load the bundle that these inputs were rewritten with, or bundle them again with --registry R, giving that one as --bundle"
	}
	return fmt.Sprintf("bundle these inputs again, or just this image with 'airgap bundle --image %s -o more.tar', and load that", p.source)
}

// Check tells whether every pull that the scanned inputs lead to will succeed, on every node where it may happen.
func Check(ctx context.Context, scanned *manifests.Result, o Options) (Report, error) {
	report := Report{Problems: []Problem{}}
	if o.Client != nil && o.Mapping == nil {
		return report, errors.New("a registry cannot be checked without its mapping")
	}
	cluster, err := readCluster(scanned)
	if err != nil {
		return report, err
	}
	for _, platform := range o.Platforms {
		cluster.Nodes = append(cluster.Nodes, placement.AnyNode(platform))
	}
	if o.Mapping == nil {
		if o.Mapping = rewrittenFor(scanned.Findings, o.Bundles); o.Mapping != nil {
			o.inferred = true
			report.notef("the inputs are taken to be rewritten for %s, so the bundle must be loaded there", o.Mapping.Registry())
		}
	}
	pulls, err := o.pulls(scanned, report.demands(scanned, cluster))
	if err != nil {
		return report, err
	}
	o.sparse = sync.OnceValue(func() bool {
		_, err := o.Client.Head(ctx, o.Mapping.SparseMark())
		return err == nil
	})
	var group errgroup.Group
	group.SetLimit(imagesInFlight)
	for _, p := range pulls {
		group.Go(func() error {
			if o.Client == nil {
				o.inBundles(p)
			} else {
				o.inRegistry(ctx, p)
			}
			return nil
		})
	}
	if _ = group.Wait(); ctx.Err() != nil {
		return report, ctx.Err()
	}
	report.Checked = len(pulls)
	for _, p := range pulls {
		o.judge(p, &report)
	}
	report.Problems = foldRegistryFaults(report.Problems, len(pulls))
	o.noteOutside(scanned, &report)
	for _, a := range o.Bundles.AbsentFiles() {
		report.notef("the bundle lacks the file %s, so load and extract will exit 1: %s: %s", a.Name, a.Source, a.Reason)
	}
	return report, nil
}

func (o Options) pulls(scanned *manifests.Result, demands map[*manifests.Finding]demand) ([]*pull, error) {
	var pulls []*pull
	var sources []ref.Ref
	byName := map[ref.Ref]*pull{}
	for _, f := range scanned.Findings {
		source := f.Source
		if o.inferred {
			upstream, _ := o.Mapping.Source(f.Ref)
			source = cmp.Or(upstream, source)
		}
		name := source
		if sources = append(sources, source); o.Client != nil {
			name, _ = o.Mapping.Target(f.Ref) // Check reports the error
		}
		p := byName[name]
		if p == nil {
			p = &pull{source: source, name: name}
			byName[name], pulls = p, append(pulls, p)
		}
		p.findings = append(p.findings, f)
		if d := demands[f]; len(d.nodes) > 0 {
			p.demands = append(p.demands, d)
		}
	}
	slices.SortFunc(pulls, func(a, b *pull) int { return cmp.Or(ref.Compare(a.source, b.source), ref.Compare(a.name, b.name)) })
	if o.Mapping == nil {
		return pulls, nil
	}
	return pulls, o.Mapping.Check(sources)
}

func (o Options) inBundles(p *pull) {
	image, bundled := o.Bundles.Find(p.source)
	if bundled {
		p.platforms = image.Platforms
		return
	}
	message := "the bundle lacks this image"
	byTag := p.source
	byTag.Digest = ""
	if absent, recorded := o.Bundles.Absent(p.source); recorded {
		message += ", which could not be fetched: " + absent.Reason
	} else if other, ok := o.Bundles.Find(byTag); ok && byTag.Tag != "" {
		message = fmt.Sprintf("the pin does not match: the bundle has this tag as %s", other.Digest)
	}
	fix := p.bundleFix()
	if o.Mapping == nil && strings.Contains(p.source.Path, ".") {
		fix += "; if the inputs have been rewritten, add --registry R --offline"
	}
	p.fail(ImageMissing, message, fix)
}

// AddBlobs hashes every blob of the bundles, and adds a problem if any is absent or damaged.
func (r *Report) AddBlobs(ctx context.Context, bundles []*mirror.Bundle, progress mirror.Progress) error {
	verified, err := mirror.Verify(ctx, bundles, progress)
	if verified == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	const fix = "copy or make the bundle again"
	before := len(r.Problems)
	for _, verdict := range slices.Concat(verified.Images, verified.Files) {
		if verdict.Problem != "" {
			problem := Problem{Code: ImageMissing, Message: verdict.Problem, Fix: fix}
			if slices.Contains(verified.Images, verdict) {
				problem.Image, _ = ref.Parse(verdict.Ref)
			}
			r.Problems = append(r.Problems, problem)
		}
	}
	// An image that was left out fails a verification too, and Check has dealt with those.
	if err != nil && len(r.Problems) == before && !slices.ContainsFunc(verified.Absent, func(a record.Absent) bool { return !a.Likely }) {
		message, _, _ := strings.Cut(err.Error(), "\n")
		r.add(Problem{Code: ImageMissing, Message: message, Fix: fix})
	}
	return nil
}

func (o Options) judge(p *pull, report *Report) {
	if p.note != "" {
		report.Notes = append(report.Notes, p.note)
	}
	if p.problem == nil {
		report.Problems = append(report.Problems, p.mismatches()...)
		return
	}
	// bundle goes on without a value that only looks like an image, if its registry refuses it.
	guessed := !slices.ContainsFunc(p.findings, func(f *manifests.Finding) bool { return !f.Likely || f.Ref != p.source })
	if _, refused := o.Bundles.Absent(p.source); p.problem.Code == ImageMissing && guessed && !o.Strict && (refused || o.Bundles == nil) {
		report.Notes = append(report.Notes, fmt.Sprintf("%s: %s is missing, but only looks like an image; --strict makes that a problem", p.findings[0].Origin, p.source))
		return
	}
	if slices.ContainsFunc(p.findings, isPause) && p.problem.Code == ImageMissing {
		p.problem.Message += ". It is a pause image, without which no pod starts"
	}
	report.Problems = append(report.Problems, *p.problem)
}

func isPause(f *manifests.Finding) bool {
	return slices.ContainsFunc(f.Roles, func(r record.Role) bool { return r.Kind == record.RolePause })
}

// foldRegistryFaults makes one problem of a fault that is the registry's and no image's.
func foldRegistryFaults(problems []Problem, images int) []Problem {
	if len(problems) < max(images, 2) || slices.ContainsFunc(problems, func(p Problem) bool {
		return p.Code != problems[0].Code || p.Code == ImageMissing || p.Code == PlatformMismatch
	}) {
		return problems
	}
	first := problems[0]
	return []Problem{{Code: first.Code, Message: fmt.Sprintf("none of the %d images could be checked; for %s, %s", images, first.Image, first.Message), Fix: first.Fix}}
}

func (o Options) noteOutside(scanned *manifests.Result, report *Report) {
	if o.Client == nil {
		return
	}
	var hosts []string
	for _, f := range scanned.Findings {
		if !o.Mapping.Contains(f.Ref) && !slices.Contains(hosts, f.Ref.Host) {
			hosts = append(hosts, f.Ref.Host)
		}
	}
	if slices.Sort(hosts); len(hosts) > 0 {
		report.notef("some names still point outside, at %s; nodes get those only through the mirror rules of 'airgap config', or after 'airgap rewrite'", strings.Join(hosts, ", "))
	}
}
