package rewrite

// This file tells the names that must not simply get the prefix: those of the site's own images, and those that an
// earlier rewrite gave another prefix.

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// upstreamOf returns the image outside that a finding stands for, or false if its name is to stay.
func (p *planner) upstreamOf(finding *manifests.Finding) (ref.Ref, bool) {
	name := finding.Source
	isTraced := name != finding.Ref
	if isTraced || p.isBundled(name) || p.isUpstream(name) {
		return name, true
	}
	belowPrefix := p.Mapping.Contains(name)
	// The other layouts keep whatever path the source had, with anything in it that looks like a host.
	keepsAnyPath := belowPrefix && p.Mapping.Layout() != ref.LayoutHost
	if inner, ok := name.Unwrap(); ok && !keepsAnyPath {
		return p.upstreamOfWrapped(finding, inner)
	}
	if !finding.Own && !belowPrefix {
		return name, true
	}
	if source, ok := p.bundledUnderOtherPrefix(name); ok {
		p.doubtEarlierRewrite(finding, source)
		return ref.Ref{}, false
	}
	if belowPrefix {
		return name, true
	}
	return p.leaveOwn(finding)
}

// isUpstream reports whether a name cannot be the work of an earlier rewrite with another prefix.
func (p *planner) isUpstream(name ref.Ref) bool {
	if p.Mapping.Contains(name) {
		return false
	}
	if p.Mapping.IsOverridden(name) {
		return true
	}
	// People mirror into their own space at a public registry too, as in quay.io/ours/docker.io/library/nginx.
	inner, isWrapped := name.Unwrap()
	mayBeMirror := name.Host == p.Mapping.Host() || isWrapped && runtimes.OnInternet(inner.Host)
	return runtimes.OnInternet(name.Host) && !mayBeMirror
}

// upstreamOfWrapped is upstreamOf for a name such as HOST/PREFIX/quay.io/acme/app, which holds the name inner.
func (p *planner) upstreamOfWrapped(finding *manifests.Finding, inner ref.Ref) (ref.Ref, bool) {
	name := finding.Source
	isRegistry := runtimes.OnInternet(inner.Host) || strings.Contains(inner.Host, ":")
	onSiteHost := name.Host == p.Mapping.Host()
	// Outside the prefix, a name whose image the bundle lacks is the site's own, as in its proxy cache.
	mayBeOwn := p.Bundles != nil && !p.Mapping.Contains(name)
	hasWrongPrefix := onSiteHost && isRegistry && !mayBeOwn
	switch {
	case p.isBundled(inner), hasWrongPrefix:
		p.note(fmt.Sprintf("%s: %s has the prefix of an earlier rewrite, which is replaced", finding.Origin, name))
		return inner, true
	case p.Mapping.Contains(name):
		return name, true
	case p.Bundles == nil:
		p.doubtEarlierRewrite(finding, inner)
		return ref.Ref{}, false
	case finding.Own:
		return p.leaveOwn(finding)
	default:
		return name, true // the bundle has neither, and that is reported
	}
}

func (p *planner) leaveOwn(finding *manifests.Finding) (ref.Ref, bool) {
	p.note(fmt.Sprintf("%s: %s is in the site's registry already, and stays as it is", finding.Origin, finding.Ref))
	return ref.Ref{}, false
}

func (p *planner) doubtEarlierRewrite(finding *manifests.Finding, source ref.Ref) {
	fix := "give --bundle, which tells the two apart, or --map; if the name is to stay, leave it out with --exclude"
	if p.Bundles != nil {
		fix = "rewrite the original file; if the name is to stay, leave it out with --exclude"
	}
	message := fmt.Sprintf("%s is left alone, since it may be %s after an earlier rewrite", finding.Ref, source)
	p.addGap(record.GapNotRepointed, finding.Origin, message, fix)
}

// bundledUnderOtherPrefix returns the bundled image that would have this name with another prefix or layout.
func (p *planner) bundledUnderOtherPrefix(name ref.Ref) (ref.Ref, bool) {
	if p.belowPrefix == nil {
		p.belowPrefix = map[string]ref.Ref{}
		for _, source := range p.Bundles.Refs() {
			target, _ := p.Mapping.Target(source) // a failure gives no name
			p.belowPrefix[strings.TrimPrefix(source.String(), source.Host+"/")] = source
			p.belowPrefix[strings.TrimPrefix(target.String(), p.Mapping.Registry()+"/")] = source
		}
	}
	for rest, more := name.String(), true; more; _, rest, more = strings.Cut(rest, "/") {
		if source, ok := p.belowPrefix[rest]; ok {
			return source, true
		}
	}
	return ref.Ref{}, false
}
