package nodeconf

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

const registriesHeading = "# Written by airgap config, which adds each bundle's rules to those here.\n" +
	"# Keep rules of your own in another file.\n"

// formatRegistries returns the text of airgap's drop-in for registries.conf.
func formatRegistries(registries *runtimes.Registries) string {
	var out strings.Builder
	out.WriteString(registriesHeading)
	if registries.Search != nil {
		fmt.Fprintf(&out, "\nunqualified-search-registries = %s\n", tomldoc.Format(registries.Search))
	}

	rules := slices.Clone(registries.Rules)
	slices.SortFunc(rules, func(a, b runtimes.Rule) int { return cmp.Compare(a.Prefix, b.Prefix) })
	for _, rule := range rules {
		formatRule(&out, rule)
	}

	if len(registries.Aliases) > 0 {
		out.WriteString("\n[aliases]\n")
	}
	for _, short := range slices.Sorted(maps.Keys(registries.Aliases)) {
		fmt.Fprintf(&out, "%s = %s\n", tomldoc.Quote(short), tomldoc.Quote(registries.Aliases[short]))
	}
	return out.String()
}

func formatRule(out *strings.Builder, rule runtimes.Rule) {
	out.WriteString("\n[[registry]]\n")
	fmt.Fprintf(out, "prefix = %s\n", tomldoc.Quote(rule.Prefix))
	fmt.Fprintf(out, "location = %s\n", tomldoc.Quote(rule.Location))
	if rule.Insecure {
		out.WriteString("insecure = true\n")
	}
	for _, mirror := range rule.Mirrors {
		out.WriteString("[[registry.mirror]]\n")
		fmt.Fprintf(out, "location = %s\n", tomldoc.Quote(mirror.Location))
		if mirror.Insecure {
			out.WriteString("insecure = true\n")
		}
		if mirror.PullFrom != "" {
			fmt.Fprintf(out, "pull-from-mirror = %s\n", tomldoc.Quote(mirror.PullFrom))
		}
	}
}
