package nodeconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
)

// crioRules makes airgap's drop-in for registries.conf. Each of its rules has the site's registry as its location,
// not merely as a mirror, since that leaves no way back to the internet.
type crioRules struct {
	*planner
	ours     *runtimes.Registries // starts as what earlier runs wrote
	operator *runtimes.Registries // all other files
	merged   *runtimes.Registries // the rules of both, as CRI-O will see them
}

func (p *planner) writeCRIORules() error {
	if !p.readsCRIORules() {
		p.warn(hint.Format(
			fmt.Sprintf("CRI-O %s does not read %s, so it gets no mirror rules",
				p.node.Release, runtimes.RegistriesDropIns),
			"give the inputs full names with 'airgap rewrite', and list a registry that has no TLS in "+
				runtimes.RegistriesFile))
		return nil
	}
	rules, err := p.readCRIORules()
	if err != nil {
		return err
	}
	p.passOn(rules.operator.Warnings)

	for _, host := range p.sourceHosts() {
		rules.redirect(host)
	}
	rules.keepRegistryReachable()
	rules.finishRules()
	rules.addAliases()

	action := Reload
	if search := rules.searchList(); !slices.Equal(search, rules.ours.Search) {
		rules.ours.Search = search
		action = Restart // the list that CRI-O has read at its start comes first
	}
	p.write(p.registriesDropIn(), formatRegistries(rules.ours), action)
	return nil
}

func (p *planner) readsCRIORules() bool { return !p.node.Release.Before(1, 17, 5) }

func isOurDropIn(name string) bool { return strings.HasSuffix(name, dropInSuffix) }

func (p *planner) readCRIORules() (*crioRules, error) {
	ours, err := p.node.Registries(isOurDropIn)
	if err != nil {
		return nil, err
	}
	operator, err := p.node.Registries(func(name string) bool { return !isOurDropIn(name) })
	if err != nil {
		return nil, err
	}
	merged := &runtimes.Registries{Rules: slices.Clone(operator.Rules)}
	for _, rule := range ours.Rules {
		merged.Set(rule)
	}
	return &crioRules{planner: p, ours: ours, operator: operator, merged: merged}, nil
}

// registriesDropIn returns the node's path for airgap's drop-in.
func (p *planner) registriesDropIn() string {
	var dropIns []string
	folder := p.node.LastRegistriesDropIns()
	names, _ := p.node.List(folder)
	for _, name := range names {
		if strings.HasSuffix(name, ".conf") {
			dropIns = append(dropIns, name)
		}
	}
	return folder + "/" + lastDropInName(dropIns, dropInSuffix)
}

func (r *crioRules) set(prefix, location string) {
	old, rest, matched := r.ours.Match(prefix)
	isReplaced := matched && rest == ""
	if isReplaced && old.Location != location {
		r.warnOfNewTarget(prefix, old.Location, location)
	}
	rule := runtimes.Rule{Prefix: prefix, Location: location}
	r.ours.Set(rule)
	r.merged.Set(rule)
}

// redirect adds a rule for a whole host, and narrower ones for the repositories that it does not get right.
func (r *crioRules) redirect(host sourceHost) {
	// The registry's other projects must stay as they are. A rule for all of localhost would catch its ports too.
	if host.name != r.registryHost && host.name != "localhost" {
		location, _ := r.Mapping.Prefix(host.name)
		r.set(host.name, location)
	}
	// A rule that one repository needs can catch another, so go round until all are right.
	for added := true; added; {
		added = false
		for _, m := range host.moves {
			rule, rest, _ := r.merged.Match(m.from.Repository())
			if carriesOut(rule, rest, m) {
				continue
			}
			// The new rule must beat the one that matched, and be narrower than the host.
			minLength := max(len(rule.Prefix), len(host.name)+1)
			r.set(r.widestRule(m, minLength))
			added = true
		}
	}
}

// carriesOut reports whether a rule that has matched a move's source, leaving rest, is airgap's and does the move.
func carriesOut(rule runtimes.Rule, rest string, m move) bool {
	isOurs := rule.File == "" || isOurDropIn(rule.File)
	leadsThere := !rule.Blocked && rule.Location+rest == m.to.Repository()
	return isOurs && leadsThere
}

// widestRule returns the rule with the shortest prefix, of at least minLength, that moves a repository.
func (r *crioRules) widestRule(m move, minLength int) (prefix, location string) {
	from := m.from.Repository()
	to := m.to.Repository()
	for end := minLength; end < len(from); end++ {
		if from[end] != '/' {
			continue
		}
		location, nested := r.Mapping.Prefix(from[:end])
		if nested && location+from[end:] == to {
			return from[:end], location
		}
	}
	return from, to
}

// keepRegistryReachable gives the site's registry a rule of its own, where the node could not pull from it without.
func (r *crioRules) keepRegistryReachable() {
	registry := r.Mapping.Registry()
	rule, rest, _ := r.merged.Match(registry)
	isRedirected := rule.Location != "" && rule.Location+rest != registry
	isOutOfReach := rule.Blocked || isRedirected
	needsInsecure := r.registryIsInsecure() && !r.operatorAllowsInsecure()
	if isOutOfReach || needsInsecure {
		r.set(r.registryHost, r.registryHost)
	}
}

func (r *crioRules) registryIsInsecure() bool {
	return r.usesHTTP() || r.Insecure || r.operatorAllowsInsecure()
}

func (r *crioRules) operatorAllowsInsecure() bool {
	rule, _, _ := r.operator.Match(r.Mapping.Registry())
	return rule.Insecure
}

// finishRules sets the security and the mirrors of each of airgap's rules, those of earlier runs too.
func (r *crioRules) finishRules() {
	for i := range r.ours.Rules {
		rule := &r.ours.Rules[i]
		if hostOf(rule.Location) == r.registryHost {
			rule.Insecure = r.registryIsInsecure()
		}
		rule.Mirrors = r.mirrorsFor(*rule)
	}
}

// mirrorsFor returns where the operator's rule sent the same names, since airgap's replaces it whole.
func (r *crioRules) mirrorsFor(rule runtimes.Rule) []runtimes.Mirror {
	replaced, rest, matched := r.operator.Match(rule.Prefix)
	if !matched {
		return nil
	}
	var kept []runtimes.Mirror
	for _, mirror := range asMirrors(replaced) {
		mirror.Location += rest
		if mirror.Location == rule.Location {
			continue
		}
		if runtimes.OnInternet(hostOf(mirror.Location)) {
			r.warnf("%s: the mirror %s is on the internet, and is no longer used for %s",
				replaced.File, mirror.Location, rule.Prefix)
			continue
		}
		kept = append(kept, mirror)
	}
	if len(kept) == 0 {
		return nil
	}
	// Mirrors are asked before the location, and the bundle's images must win.
	site := runtimes.Mirror{Location: rule.Location, Insecure: rule.Insecure}
	return slices.Insert(kept, 0, site)
}

// asMirrors returns every other place to which a rule sends names, in a form that can stand in another rule.
func asMirrors(rule runtimes.Rule) []runtimes.Mirror {
	mirrors := slices.Clone(rule.Mirrors)
	if rule.DigestOnly {
		for i := range mirrors {
			mirrors[i].PullFrom = runtimes.PullDigestOnly
		}
	}
	redirects := rule.Location != "" && rule.Location != rule.Prefix
	if redirects {
		mirrors = append(mirrors, runtimes.Mirror{Location: rule.Location, Insecure: rule.Insecure})
	}
	return mirrors
}

func hostOf(location string) string {
	host, _, _ := strings.Cut(location, "/")
	return host
}
