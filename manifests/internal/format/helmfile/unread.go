package helmfile

// This file reports what changes an install in ways that airgap does not follow.

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/mirror/record"
)

var unreadFields = strings.Fields(`secrets jsonPatches strategicMergePatches transformers postRenderer dependencies`)

func (r *release) reportUnread() {
	for _, key := range unreadFields {
		if !r.field(key).Empty() {
			install.UnknownValues(r.installer, fmt.Errorf("airgap does not read its %s", key), r.out)
		}
	}
	r.reportHooks(r.list("hooks"))
}

func (s *state) reportUnread() {
	if secrets := s.field("environments", s.environment, "secrets"); !secrets.Empty() {
		s.out.Gapf(record.GapChartValues, secrets.file.Origin(secrets.Line(), "", ""),
			"the environment %s has encrypted values, which may change its images", s.environment).
			WithFix("if they change no image, accept this gap")
	}
	if renderer := s.field("helmDefaults", "postRenderer"); !renderer.Empty() {
		s.out.Gapf(record.GapChartValues, renderer.file.Origin(renderer.Line(), "", ""),
			"this post-renderer may change the images of every release, and airgap runs none").
			WithFix("if it changes no image, accept this gap")
	}
	s.reportHooks(s.list("hooks"))
}

// appliesAddress matches a command that installs what it downloads. What a hook applies from the repository is among
// the inputs.
var appliesAddress = regexp.MustCompile(
	`(?s)\b(?:kubectl|oc|helm)\b.*\b(?:apply|create|install|upgrade)\b.*\b(?:https?|oci)://`)

func (s *state) reportHooks(hooks []node) {
	for _, hook := range hooks {
		if appliesAddress.MatchString(hook.Text("command") + " " + strings.Join(hook.Get("args").Texts(), " ")) {
			s.out.Gapf(record.GapSourceMissing, hook.file.Origin(hook.Line(), "", ""),
				"this hook installs something from another host, and airgap runs no hook").
				WithFix("commit what it downloads, and have it apply that copy")
		}
	}
}
