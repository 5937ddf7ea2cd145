package install

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Missing reports that what an installer installs cannot be had, for the reason that err gives.
func Missing(installer *source.Installer, err error, out *source.Found) {
	out.Gapf(record.GapSourceMissing, installer.Origin, "the images of %s are not listed: %s", installer, Cause(err)).
		WithFix("%s", cmp.Or(hint.Fix(err), "name what it installs as an input, and accept this gap"))
}

// UnknownValues reports that a chart is rendered without some of its values, for the reason that err gives.
func UnknownValues(installer *source.Installer, err error, out *source.Found) {
	out.Gapf(record.GapChartValues, installer.Origin, "%s has values that may change its images: %s",
		installer, Cause(err)).
		WithFix("%s", cmp.Or(hint.Fix(err), "if they change no image, accept this gap"))
}

// Cause returns the text of an error on one line, as a gap has it.
func Cause(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
