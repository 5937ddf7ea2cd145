// Package helm renders charts in-process to find their images, and moves them by writing values.
package helm

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const chartFile = "Chart.yaml"

// Format reads charts: folders, archives, and addresses among the inputs or in those of --chart.
func Format(env *source.Env, addresses []string) source.Format {
	format := source.Format{Argument: readArgument, Folder: readFolder, File: readFile}
	for _, address := range addresses {
		format.Requests = append(format.Requests, Request(address, ""))
	}
	for _, spec := range env.ChartFlags.Values {
		format.Reserved = append(format.Reserved, parseValuesFlag(spec).path)
	}
	check := func(out *source.Found) { checkFlagsAreUsed(env, out) }
	format.Requests = append(format.Requests, source.Task{Name: "chart flags", At: source.Review, Run: check})
	return format
}

func readArgument(argument string, out *source.Found) bool {
	if !isAddress(argument) {
		return false
	}
	out.Ask(Request(argument, ""))
	return true
}

// isAddress reports whether an input names a chart on the network rather than a path.
func isAddress(input string) bool {
	scheme, _, hasScheme := strings.Cut(input, "://")
	return hasScheme && (scheme == "oci" || scheme == "https" || scheme == "http")
}

func readFolder(folder source.Input, out *source.Found) bool {
	if !IsChart(folder) {
		return false
	}
	out.Ask(localRequest{folder})
	out.Leftovers = besideChart(folder)
	return true
}

// IsChart reports whether a folder is a chart.
func IsChart(folder source.Input) bool { return source.IsFile(folder.Child(chartFile).Path) }

func readFile(file *source.File, out *source.Found) bool {
	switch {
	case isWrittenByRewrite(file) && !file.Given:
		return true
	case file.Given && file.Base() == chartFile:
		return readFolder(file.Parent(), out)
	case file.Binary && isChartArchive(file.Path):
		out.Ask(localRequest{file.Input})
		return true
	}
	return false
}

var namespaceName = regexp.MustCompile(`^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$`)

// CheckNamespace returns an error for a name that Kubernetes would refuse.
func CheckNamespace(name string) error {
	if !namespaceName.MatchString(name) {
		return hint.Errorf("%q is not a namespace", name).
			WithFix("a namespace has up to 63 lower-case letters and digits, and may have dashes between them")
	}
	return nil
}
