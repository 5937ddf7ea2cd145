package preflight

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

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
	Gaps   GapPolicy
	// Verify are open bundles whose every blob is hashed as well. Progress, if set, is told how that goes.
	Verify   []*mirror.Bundle
	Progress mirror.Progress
	// Opened are bundles of which only manifests are read. They show whether a tag that has another digest than
	// the bundle's will do, as one with further signatures does.
	Opened []*mirror.Bundle
}

// checker is one run of Check.
type checker struct {
	Options
	report Report
	// mappingInferred is set if Mapping is not the caller's, so that the scan has not mapped names back.
	mappingInferred bool
	carried         map[string][]*record.Image // the bundles' images, by digest
	// findSparseMark returns nil if the registry has been given a sparse index. It asks once at most.
	findSparseMark func() error
}

// Check tells whether every pull that the scanned inputs lead to will succeed, on every node where it may happen.
// A registry must also hold all that a load of the bundles leaves there. scanned may be nil if there are bundles.
func Check(ctx context.Context, scanned *manifests.Result, options Options) (Report, error) {
	if options.Client != nil && options.Mapping == nil {
		return newReport(), errors.New("a registry cannot be checked without its mapping")
	}
	if scanned == nil {
		scanned = findingsOf(options.Bundles)
	}
	if options.Client != nil {
		options.Client = options.Client.Direct()
	}
	c := &checker{Options: options, report: newReport(), carried: carriedImages(options.Bundles)}
	c.findSparseMark = sync.OnceValue(func() error {
		_, err := c.Client.Head(ctx, c.Mapping.SparseMark())
		return err
	})
	err := c.run(ctx, scanned)
	return c.report.withoutSecrets(), err
}

func (c *checker) run(ctx context.Context, scanned *manifests.Result) error {
	cluster, err := readCluster(scanned, c.Platforms)
	if err != nil {
		return err
	}
	c.inferMapping(scanned.Findings)
	pulls, err := c.planPulls(scanned.Findings, c.placeFindings(scanned, cluster))
	if err != nil {
		return err
	}
	pulls, err = c.addExpected(ctx, pulls, scanned.Charts)
	if err != nil {
		return err
	}
	if err := c.lookFor(ctx, pulls); err != nil {
		return err
	}
	c.report.Checked = countImages(pulls)
	for _, p := range pulls {
		c.reportPull(p)
	}
	c.foldRegistryFault(len(pulls))
	c.lookForCharts(scanned.Charts)
	c.reportUnbundled(scanned.Unbundled())
	c.report.addGaps(scanned.Gaps, c.Bundles, c.Gaps)
	c.noteSparseIndexes(pulls)
	c.noteOutsideHosts(scanned.Findings)
	c.reportAbsentFiles()
	return c.verifyBundles(ctx)
}

// lookFor records in each pull what became of it. It fails only if the check is interrupted.
func (c *checker) lookFor(ctx context.Context, pulls []*pull) error {
	var group errgroup.Group
	group.SetLimit(imagesInFlight)
	for _, p := range pulls {
		group.Go(func() error {
			if c.Client == nil {
				c.lookInBundles(p)
			} else {
				c.lookInRegistry(ctx, p)
			}
			return nil
		})
	}
	_ = group.Wait() // no goroutine returns an error
	return ctx.Err()
}

func (c *checker) reportPull(p *pull) {
	report := &c.report
	if p.problem == nil {
		report.Problems = append(report.Problems, p.platformProblems()...)
		return
	}
	problem := *p.problem
	isMissing := problem.Code == ImageMissing
	if isMissing && c.mayBeMissing(p) {
		note := fmt.Sprintf("%s: %s is missing, but only looks like an image; --strict makes that a problem",
			p.findings[0].Origin, p.source)
		report.Notes = append(report.Notes, note)
		return
	}
	if isMissing && slices.ContainsFunc(p.findings, isPause) {
		problem.Message += ". It is a pause image, without which no pod starts"
	}
	report.Problems = append(report.Problems, problem)
}

// mayBeMissing follows bundle, which goes on without a value that only looks like an image if its registry
// refuses it.
func (c *checker) mayBeMissing(p *pull) bool {
	isBundled := p.expected.Digest != ""
	isRequired := c.Strict || isBundled
	if isRequired || !p.isOnlyLikely() {
		return false
	}
	_, refused := c.Bundles.Absent(p.source)
	return refused || c.Bundles == nil
}

// foldRegistryFault makes one problem of a fault that is the registry's and no image's.
func (c *checker) foldRegistryFault(pulls int) {
	problems := c.report.Problems
	everyImageFailed := len(problems) >= pulls && len(problems) > 1
	if !everyImageFailed || !isOneRegistryFault(problems) {
		return
	}
	first := problems[0]
	message := fmt.Sprintf("none of the %d images could be checked; for %s, %s",
		c.report.Checked, first.Image, first.Message)
	c.report.Problems = []Problem{{Code: first.Code, Message: message, Fix: first.Fix}}
}

func isOneRegistryFault(problems []Problem) bool {
	code := problems[0].Code
	for _, problem := range problems {
		if problem.Code != code {
			return false
		}
	}
	return code != ImageMissing && code != PlatformMismatch
}

// noteSparseIndexes says once what a check that knows neither the nodes nor the bundle has had to let pass.
func (c *checker) noteSparseIndexes(pulls []*pull) {
	if first := slices.IndexFunc(pulls, func(p *pull) bool { return p.isSparse }); first >= 0 {
		c.report.notef("some indexes, such as that of %s, list platforms that the registry lacks, as a load may "+
			"leave them; --platform or --bundle tells whether those matter", pulls[first].source)
	}
}

func (c *checker) noteOutsideHosts(findings []*manifests.Finding) {
	if c.Client == nil {
		return
	}
	outside := map[string]bool{}
	for _, finding := range findings {
		if finding.Ref.Host != c.Mapping.Host() {
			outside[finding.Ref.Host] = true
		}
	}
	if len(outside) == 0 {
		return
	}
	hosts := slices.Sorted(maps.Keys(outside))
	c.report.notef("some names still point outside, at %s; nodes get those only through the mirror rules "+
		"of 'airgap config', or after 'airgap rewrite'", strings.Join(hosts, ", "))
}
