package rewrite

import (
	"context"
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Options say how inputs are rewritten.
type Options struct {
	Mapping *ref.Mapping
	// Bundles, if given, must hold every image, and decide the pause image.
	Bundles record.Set
	// PauseImage chooses among several pause images in the bundles.
	PauseImage ref.Ref
	// Pin adds the digests that the bundles record.
	Pin bool
	// CertainOnly leaves the findings that are only likely.
	CertainOnly bool
	// Strict fails on an open gap, and on a likely image that the bundles lack.
	Strict bool
	// SelectOS keeps the workloads whose bundled images are Linux-only on Linux nodes. With it, Mapping
	// may be nil, and then no name changes.
	SelectOS bool
	// CAFiles and the registry's login in PullAuthFile go into an install-config.
	CAFiles      []string
	PullAuthFile string
	// PlainHTTP tells installers that the registry has no TLS. GitServer is the address under which the site serves
	// the Git repositories that they read. Give the scan the same.
	PlainHTTP bool
	GitServer string
	// AlsoRead are files that the caller has read besides the inputs, such as values. No output may replace one.
	AlsoRead []string
}

// Inputs works out what the scanned inputs become. It writes nothing.
func Inputs(ctx context.Context, scanned *manifests.Result, options Options) (*manifests.Repointed, error) {
	p := &planner{Options: options, reportedMissing: map[ref.Ref]bool{}, confirmed: confirmedImages(scanned)}
	var plan manifests.Plan
	if options.SelectOS {
		plan.NodeSelectors = p.nodeSelectors(scanned)
	}
	if options.Mapping != nil {
		plan.Targets = p.targets(scanned)
		plan.Site = p.installSite(scanned)
		plan.Sources = &manifests.Sources{
			Mapping:   options.Mapping,
			PlainHTTP: options.PlainHTTP,
			GitServer: options.GitServer,
		}
	}
	if err := errors.Join(p.errs...); err != nil {
		return nil, err
	}
	plan.Gaps = p.gaps
	repointed, err := scanned.Repoint(ctx, plan)
	if err != nil {
		return nil, err
	}
	repointed.Notes = append(p.notes, repointed.Notes...)
	return repointed, nil
}

// planner makes a manifests.Plan. It goes on after an error, so that one run reports them all.
type planner struct {
	Options
	notes           []manifests.Note
	gaps            record.Gaps
	errs            []error
	reportedMissing map[ref.Ref]bool
	// confirmed are the images that some place names with more than their shape.
	confirmed map[ref.Ref]bool
	// belowPrefix holds the bundled images by what follows the prefix in their names in the site.
	belowPrefix map[string]ref.Ref
}

func confirmedImages(scanned *manifests.Result) map[ref.Ref]bool {
	confirmed := map[ref.Ref]bool{}
	for _, finding := range scanned.Findings {
		if !finding.Unconfirmed {
			confirmed[finding.Source] = true
		}
	}
	return confirmed
}

func (p *planner) fail(err error) { p.errs = append(p.errs, err) }

func (p *planner) note(message string) { p.notes = append(p.notes, manifests.Note{Message: message}) }

// warn adds a warning. The fix may be empty.
func (p *planner) warn(message, fix string) {
	p.notes = append(p.notes, manifests.Note{Message: message, Fix: fix, Warning: true})
}

func (p *planner) addGap(code record.GapCode, at record.Origin, message, fix string) {
	p.gaps = append(p.gaps, record.NewGap(code, at, message, fix))
}

func (p *planner) isBundled(image ref.Ref) bool {
	_, bundled := p.Bundles.Find(image)
	return bundled
}

// isMissing reports whether bundles were given, and lack the image.
func (p *planner) isMissing(image ref.Ref) bool { return p.Bundles != nil && !p.isBundled(image) }

// targets returns the findings' new names.
func (p *planner) targets(scanned *manifests.Result) map[*manifests.Finding]ref.Ref {
	targets := map[*manifests.Finding]ref.Ref{}
	var sources []ref.Ref
	for _, finding := range scanned.Findings {
		source, moves := p.chooseSource(finding)
		if !moves {
			continue
		}
		sources = append(sources, source)
		target, err := p.Mapping.Target(source)
		if err != nil {
			continue // Check reports it below
		}
		targets[finding] = findableName(finding, p.pin(finding, source, target))
	}
	if err := p.Mapping.Check(sources); err != nil {
		p.fail(err)
	}
	return targets
}

// chooseSource returns the source image that a finding's place is to name, or false if the place stays as it is.
func (p *planner) chooseSource(finding *manifests.Finding) (ref.Ref, bool) {
	if finding.Likely && p.CertainOnly {
		return ref.Ref{}, false
	}
	runtime := pauseRuntime(finding)
	if runtime != "" && p.PauseImage != (ref.Ref{}) {
		return p.usePauseImage(), true
	}
	source, moves := p.upstreamOf(finding)
	if !moves {
		return ref.Ref{}, false
	}
	if runtime != "" {
		return p.choosePause(finding, source, runtime)
	}
	// What is in the site's registry under a name of its own did not come in a bundle.
	mustBeBundled := !p.Mapping.Contains(source) && !finding.Default
	if mustBeBundled && p.isMissing(source) {
		p.reportMissing(finding, source)
		return ref.Ref{}, false
	}
	if p.Bundles == nil && !p.confirmed[finding.Source] {
		p.addGap(record.GapNotRepointed, finding.Origin,
			finding.Spelling+" is left alone, since only its shape suggests that it is an image",
			"if it is one, give --bundle, or name it with --image; if not, leave it out with --exclude")
		return ref.Ref{}, false
	}
	return source, true
}

func (p *planner) reportMissing(finding *manifests.Finding, image ref.Ref) {
	if finding.Likely && p.leaveIfRefused(finding) {
		return
	}
	if p.reportedMissing[image] {
		return
	}
	p.reportedMissing[image] = true
	p.fail(hint.Errorf("the bundle lacks %s", image).
		WithDetails("needed by "+finding.Origin.String()).
		WithFix("bundle these inputs again, or leave the image out with --exclude '%s'", image))
}

// leaveIfRefused reports whether a likely image is missing because its registry refused it, and may be so.
func (p *planner) leaveIfRefused(finding *manifests.Finding) bool {
	image := finding.Source
	absent, recorded := p.Bundles.Absent(image)
	if !recorded {
		return false
	}
	for _, gap := range p.Bundles.Gaps() {
		if gap.Code == record.GapNotFetched && gap.IsClosedBy([]ref.Ref{image}) {
			p.gaps = append(p.gaps, gap)
			return true
		}
	}
	if p.Strict {
		return false
	}
	p.warn(fmt.Sprintf("%s: %s is left alone, since it could not be bundled: %s",
		finding.Origin, image, absent.Reason), "")
	return true
}

// pin gives target the digest that the site's registry will have, if the place is or is to be pinned.
// That differs from the source's where a bundle trimmed an index or took in foreign layers.
func (p *planner) pin(finding *manifests.Finding, source, target ref.Ref) ref.Ref {
	image, bundled := p.Bundles.Find(source)
	if !bundled {
		return target
	}
	// An earlier rewrite may have pinned the place, though its source has no digest.
	pinnedInPlace := finding.Ref.Digest != "" && source == finding.Source
	isPinned := target.Digest != "" || pinnedInPlace
	if p.Pin || isPinned {
		target.Digest = image.Digest
	}
	return target
}
