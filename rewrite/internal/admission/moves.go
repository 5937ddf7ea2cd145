package admission

// This file is ref.Parse and Mapping.Target in CEL, which has no functions. So each step is a variable.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// withHost knows that a name's first part is a host only if it has a dot, a colon or a capital, or is localhost.
const withHost = `variables.places.map(p, {
  "path": p.path,
  "image": p.image.startsWith("index.docker.io/") ? p.image.substring(6) :
    p.image.matches("^(localhost|[^/]*[.:A-Z][^/]*)/") ? p.image : "docker.io/" + p.image
})`

const inFull = `variables.withHost.map(p, {
  "path": p.path,
  "image": p.image.matches("^docker[.]io/[^/]+$") ? "docker.io/library/" + p.image.substring(10) : p.image
})`

// moves applies the first rule that matches each image.
const moves = `variables.inFull
  .map(p, variables.rules.filter(r, p.image.matches(r.match)).map(r, {
    "path": p.path,
    "was": p.image,
    "image": r.to + p.image.substring(size(r.from)).replace("/", r.slash)
  }))
  .filter(all, size(all) > 0)
  .map(all, all[0])
  .filter(m, m.image != m.was)`

// Moves returns the variables that lead from "places" to "moves". Both are lists of a path and an image.
func Moves(mapping *ref.Mapping, hosts []string) []Variable {
	return []Variable{
		{Name: "rules", Expression: "[\n  " + strings.Join(rules(mapping, hosts), ",\n  ") + "\n]"},
		{Name: "withHost", Expression: withHost},
		{Name: "inFull", Expression: inFull},
		{Name: "moves", Expression: moves},
	}
}

// rules returns those for the names that are in the site already, then the overrides, and then the hosts.
func rules(mapping *ref.Mapping, hosts []string) []string {
	staying := []string{rule(mapping.Registry(), mapping.Registry(), "/")}
	var moving []string
	for _, override := range mapping.Overrides() {
		from, to, _ := strings.Cut(override, "=")
		staying = append(staying, rule(to, to, "/"))
		if host, _, _ := strings.Cut(from, "/"); slices.Contains(hosts, host) {
			moving = append(moving, rule(from, to, "/"))
		}
	}
	for _, host := range hosts {
		to, keepsSlashes := mapping.Prefix(host)
		slash := "-"
		if keepsSlashes {
			slash = "/"
		}
		moving = append(moving, rule(host, to, slash))
	}
	return append(staying, moving...)
}

// rule moves the names below a prefix, or of just that repository. slash replaces each one in the rest of the name.
func rule(from, to, slash string) string {
	match := "^" + regexp.QuoteMeta(from) + "(/|$|[:@][^/]*$)"
	return fmt.Sprintf(`{"match": %q, "from": %q, "to": %q, "slash": %q}`, match, from, to, slash)
}
