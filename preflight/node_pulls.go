package preflight

// This file asks registries for images as the node would.

import (
	"context"
	"net"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/probe"
)

// nodeJobs is low because every node of a cluster may be asking one registry at the same time.
const nodeJobs = 8

// nodePull is an image, and where the node would ask for it.
type nodePull struct {
	image   ref.Ref
	pause   bool
	origins []record.Origin
	sources []runtimes.Source
}

// checkImages sees that the node can pull each image of the options.
func (c *nodeChecker) checkImages(ctx context.Context) {
	pulls := c.planPulls()
	c.report.Checked += len(pulls)
	problems := make([][]Problem, len(pulls))
	var group errgroup.Group
	group.SetLimit(nodeJobs)
	for i, p := range pulls {
		group.Go(func() error {
			problems[i] = c.try(ctx, p)
			return nil
		})
	}
	_ = group.Wait() // no goroutine returns an error
	c.report.add(slices.Concat(problems...)...)
}

// planPulls returns each image that the runtime would pull once, and reports the names that lead to none.
func (c *nodeChecker) planPulls() []nodePull {
	var pulls []nodePull
	planned := map[ref.Ref]bool{}
	for _, need := range c.Images {
		for _, name := range spellingsOf(need) {
			image, problem := c.resolveName(name, c.rules.qualify, need.Origins)
			if problem != nil {
				c.report.add(*problem)
				continue
			}
			if !planned[image] {
				planned[image] = true
				pulls = append(pulls, nodePull{image: image, origins: need.Origins, sources: c.rules.sources(image)})
			}
		}
	}
	return pulls
}

// spellingsOf returns the names by which pods ask for an image. CRI-O may take a short one to mean another.
func spellingsOf(need record.Need) []string {
	if len(need.Spellings) == 0 {
		return []string{need.Ref.String()}
	}
	var names []string
	for _, name := range need.Spellings {
		// A name that the inputs split over several fields has no one spelling.
		if parsed, _ := ref.Parse(name); parsed != need.Ref {
			name = need.Ref.String()
		}
		names = append(names, name)
	}
	return names
}

// resolveName returns the image that the runtime would pull for a name, or why it would pull none.
func (c *nodeChecker) resolveName(
	name string, qualify func(string) (ref.Ref, error), origins []record.Origin,
) (ref.Ref, *Problem) {
	usual, err := ref.Parse(name)
	if err != nil {
		return ref.Ref{}, &Problem{Code: RuntimeConfig, Message: err.Error(), Fix: "correct the name", Origins: origins}
	}
	image, err := qualify(name)
	if err != nil {
		return ref.Ref{}, &Problem{
			Code:    ShortName,
			Image:   usual,
			Message: "CRI-O cannot tell which image is meant: " + err.Error(),
			Fix:     "write the full name, or give the node the bundle's short names with '" + c.configCommand() + "'",
			Origins: origins,
		}
	}
	return image, c.policyProblem(image, origins)
}

// try returns nothing if one of the sources has the image. Else the first source's failure is the one to mend.
func (c *nodeChecker) try(ctx context.Context, p nodePull) []Problem {
	var problems []Problem
	for _, source := range p.sources {
		if c.isOutside(ctx, source.Host) {
			continue
		}
		result := probe.Manifest(ctx, c.node, source, p.image.Version())
		if result.Outcome == probe.Found {
			return c.lostSignatures(p, source)
		}
		// A runtime takes the page for the image, and asks no further.
		if result.Outcome == probe.NotARegistry {
			return c.sourceProblems(p, source, result)
		}
		if problems == nil {
			problems = c.sourceProblems(p, source, result)
		}
	}
	if problems == nil {
		return []Problem{c.noSourceProblem(p)}
	}
	return problems
}

// isOutside reports whether asking a host means going to the internet. Some sites answer for the public
// registries' names themselves.
func (c *nodeChecker) isOutside(ctx context.Context, host string) bool {
	name := withoutPort(host)
	if !runtimes.OnInternet(host) || probe.HostsEntry(c.node, name) != "" {
		return false
	}
	if !c.node.Live() {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, nameserverTimeout)
	defer cancel()
	// The dot keeps the resolver from trying its search domains.
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", name+".")
	return err != nil || !addresses[0].Unmap().IsPrivate()
}

func withoutPort(host string) string {
	return (&url.URL{Host: host}).Hostname()
}

// noteHostsWithoutMirror notes the public registries of the bundles that the node would ask directly.
func (c *nodeChecker) noteHostsWithoutMirror() {
	var hosts []string
	for _, image := range c.Bundles.Refs() {
		sources := c.rules.sources(image)
		isAskedFirst := len(sources) > 0 && sources[0].Host == image.Host
		if !isAskedFirst || slices.Contains(hosts, image.Host) {
			continue
		}
		if runtimes.OnInternet(image.Host) {
			hosts = append(hosts, image.Host)
		}
	}
	if len(hosts) > 0 {
		c.report.notef("the node has no mirror rule for %s, so only rewritten names work; "+
			"'airgap config' adds the rules", strings.Join(hosts, ", "))
	}
}

// checkSiteRegistry confirms that the node can talk to the site's registry, by asking for one image.
func (c *nodeChecker) checkSiteRegistry(ctx context.Context) {
	if c.Mapping == nil {
		return
	}
	name, isBundled, err := c.siteTestImage()
	if err != nil {
		return
	}
	sources := c.rules.sources(name)
	if len(sources) == 0 {
		return
	}
	source := sources[0]
	result := probe.Manifest(ctx, c.node, source, name.Version())
	// For a made-up name, a refusal is proof enough of contact.
	provesContact := !isBundled && result.IsFromRegistry()
	if result.Outcome == probe.Found || provesContact {
		return
	}
	if result.Outcome == probe.Refused && !hasLogin(source) {
		c.report.notef("%s wants a login and the runtime has none, "+
			"so pods need pull secrets or the kubelet's credentials", source.Host)
		return
	}
	var asked nodePull
	if isBundled {
		asked.image = name
	}
	if problem := c.probeProblem(asked, source, result); !c.report.has(problem.Code) {
		c.report.add(problem)
	}
}

// siteTestImage returns the site's name for a bundled image. Without a bundle, it makes a name up.
func (c *nodeChecker) siteTestImage() (name ref.Ref, isBundled bool, err error) {
	images := c.Bundles.Refs()
	if len(images) == 0 {
		madeUp, err := ref.Parse(c.Mapping.Registry() + "/" + ref.ProbePath)
		return madeUp, false, err
	}
	target, err := c.Mapping.Target(images[0])
	return target, true, err
}

func hasLogin(source runtimes.Source) bool { return source.Login != runtimes.Login{} }
