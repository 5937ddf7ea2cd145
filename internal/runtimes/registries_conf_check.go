package runtimes

// This file finds the values for which CRI-O, Podman and skopeo refuse a whole registries.conf.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var (
	hostPattern    = regexp.MustCompile(`^` + reference.DomainRegexp.String() + `/*$`)
	pullFromValues = []string{"", "all", PullDigestOnly, PullTagOnly}
	shortNameModes = []string{"", "enforcing", "permissive", "disabled"}
)

// check returns the first fault of one file's content.
func (r *Registries) check() error {
	for i, rule := range r.Rules {
		if err := rule.check(r.Rules[:i]); err != nil {
			return fmt.Errorf("the rule for %q: %w", redact.Address(rule.prefix()), err)
		}
	}
	for _, host := range r.Search {
		if !hostPattern.MatchString(host) {
			return fmt.Errorf("%q is among the registries to search, and is not HOST[:PORT]", redact.Address(host))
		}
	}
	for _, short := range slices.Sorted(maps.Keys(r.Aliases)) {
		if !isValidAlias(short, r.Aliases[short]) {
			return fmt.Errorf("the alias %q does not lead from a short name to a full one, both with no tag", short)
		}
	}
	if !slices.Contains(shortNameModes, r.ShortNameMode) {
		return fmt.Errorf("short-name-mode is %q, and not enforcing, permissive or disabled", r.ShortNameMode)
	}
	return nil
}

func (r Rule) check(earlier []Rule) error {
	isWildcard := strings.HasPrefix(r.Prefix, "*.")
	switch {
	case hasScheme(r.Prefix) || hasScheme(r.Location):
		return errors.New("a prefix or a location takes no http:// or https://")
	case r.Location == "" && !isWildcard:
		return errors.New("it needs a location, which may be the same as its prefix")
	case isWildcard && strings.ContainsAny(r.prefix(), "/@:"):
		return errors.New("a prefix with a wildcard takes no port or path")
	case r.PullFrom != "":
		return errors.New("pull-from-mirror belongs in a [[registry.mirror]]")
	case slices.ContainsFunc(earlier, r.contradicts):
		return errors.New("another rule has the same location, and differs in insecure or blocked")
	}
	for _, mirror := range r.Mirrors {
		if err := r.checkMirror(mirror); err != nil {
			return err
		}
	}
	return nil
}

func (r Rule) contradicts(other Rule) bool {
	isSamePlace := r.place() == other.place()
	return isSamePlace && (r.Insecure != other.Insecure || r.Blocked != other.Blocked)
}

// place returns the location, or the prefix of a rule that has none.
func (r Rule) place() string {
	if r.Location == "" {
		return r.prefix()
	}
	return strings.TrimRight(r.Location, "/")
}

func (r Rule) checkMirror(mirror Mirror) error {
	switch {
	case mirror.Location == "":
		return errors.New("a mirror has no location")
	case hasScheme(mirror.Location):
		return errors.New("a mirror's location takes no http:// or https://")
	case !slices.Contains(pullFromValues, mirror.PullFrom):
		return fmt.Errorf("pull-from-mirror is %q, and not all, digest-only or tag-only", mirror.PullFrom)
	case r.DigestOnly && mirror.PullFrom != "":
		return errors.New("mirror-by-digest-only and pull-from-mirror exclude each other")
	}
	return nil
}

// isValidAlias allows an empty target, which cancels the alias of an earlier file.
func isValidAlias(short, target string) bool {
	if !isRepository(short) || hasHost(short) {
		return false
	}
	return target == "" || isRepository(target) && hasHost(target)
}

// isRepository reports whether a name is valid, and has neither tag nor digest.
func isRepository(name string) bool {
	_, err := ref.Parse(name + ":tag")
	return err == nil
}

func hasHost(name string) bool {
	_, isShort := ShortName(name)
	return !isShort
}
