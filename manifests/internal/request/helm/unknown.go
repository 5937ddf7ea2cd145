package helm

// This file is for values that have install.Unknown in them.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// switchName matches the keys whose values choose between features, although they are strings.
var switchName = regexp.MustCompile(`(?:enabled?|create|mode|type|kind|provider|architecture|backend)$`)

// reportSwitches reports the unknown values that may turn a feature on. Most are host names and the like.
func (i *Install) reportSwitches(tree map[string]any, chart *loadedChart, out *source.Found) {
	for _, l := range leavesOf(tree) {
		if l.value != install.Unknown {
			continue
		}
		switch own, _ := lookUp(chart.Values, l.path); own.(type) {
		case bool, map[string]any:
		default:
			if !switchName.MatchString(l.key()) {
				continue
			}
		}
		install.UnknownValues(i.Installer, hint.Errorf("no file decides %s", l.path), out)
	}
}

// dropUnknownImages puts a gap in the place of each image whose name has an unknown part.
func dropUnknownImages(found *source.Found) {
	found.Findings = slices.DeleteFunc(found.Findings, func(finding *source.Finding) bool {
		name := finding.Ref.String()
		if !strings.Contains(name, install.Unknown) {
			return false
		}
		found.Gapf(record.GapPlaceholder, finding.Origin, "no file decides a part of the image %s",
			strings.ReplaceAll(name, install.Unknown, "*")).
			WithFix("add the image with --image, and accept this gap")
		return true
	})
}
