package logs

import (
	"regexp"
	"strings"
)

// pathContext is how much is quoted on either side of a Windows path.
const pathContext = 60

var (
	// These are a node's folders. The prompt of someone who runs kubectl on Windows is not among them.
	windowsPath = regexp.MustCompile(`(?i)\b[a-z]:[\\/]+(?:` +
		`k[\\/]|` +
		`var[\\/]+l(?:ib|og)|` +
		`etc[\\/]+(?:kubernetes|cni)|` +
		`programdata[\\/]+(?:docker|containerd)[\\/]` +
		`)|\\var\\+lib\\+kubelet\\|hcsshim::`)
	windowsSelector = regexp.MustCompile(
		`(?i)(?:Node-Selectors|nodeSelector):(?:\s+\S+[=:] ?\S+)*?\s+\S*kubernetes\.io/os[=:] ?"?windows`)
	windowsImage = regexp.MustCompile(`windows|nanoserver|servercore|ltsc|hostprocess`)
)

// windowsSign is a passage that shows a subject to be on a Windows node.
type windowsSign struct {
	subject   subject
	quote     Quote
	inWarning bool // it is in a Warning event, so something has failed there
}

func (s *statement) selectsWindows() bool {
	return strings.Contains(s.text, "selector") && windowsSelector.MatchString(s.raw)
}

// mayHoldWindowsPath spares most statements the slow pattern.
func (s *statement) mayHoldWindowsPath() bool {
	hasBackslashPath := strings.Contains(s.raw, `:\`) || strings.Contains(s.raw, `\lib\`)
	return hasBackslashPath || strings.Contains(s.text, "c:/") || strings.Contains(s.text, "hcsshim")
}

func (r *reader) noteWindowsPath(s *statement) {
	if !s.mayHoldWindowsPath() {
		return
	}
	path := windowsPath.FindStringIndex(s.raw)
	if path == nil {
		return
	}
	sign := windowsSign{
		subject:   r.subjectOf(s),
		quote:     s.quoteRaw(max(0, path[0]-pathContext), min(len(s.raw), path[1]+pathContext)),
		inWarning: strings.HasPrefix(s.raw, "Warning"),
	}
	for _, known := range r.windowsSigns {
		if known.subject == sign.subject && known.inWarning == sign.inWarning {
			return
		}
	}
	r.windowsSigns = append(r.windowsSigns, sign)
}

// blameWindows gives the true cause to the failures of pods that have strayed onto a Windows node. Such a
// node often lacks the cluster's pull secret, so its own error is misleading.
func (r *reader) blameWindows() {
	for _, sign := range r.windowsSigns {
		hasFailures := r.blameFailuresNear(sign)
		// A Windows node refuses to pull a Linux image, so a pod that has got its image belongs there.
		belongsThere := r.meantForWindows[sign.subject.object] || r.gotAnImage[sign.subject]
		isExplained := hasFailures || belongsThere
		if sign.inWarning && !isExplained {
			r.add(Symptom{Cause: WindowsNode, Quote: sign.quote, subject: sign.subject})
		}
	}
}

// blameFailuresNear blames Windows for the failed pulls of Linux images on the sign's node. It reports whether
// any image has failed there, of whatever system.
func (r *reader) blameFailuresNear(sign windowsSign) bool {
	hasFailures := false
	for i := range r.symptoms {
		symptom := &r.symptoms[i]
		isAboutImage := symptom.Pull || symptom.Cause == WrongWindows
		if !isAboutImage || !sign.subject.sharesNodeWith(symptom.subject) {
			continue
		}
		hasFailures = true
		if symptom.Cause != WindowsNode && r.isLinuxPodsPull(symptom) {
			symptom.Cause = WindowsNode
			symptom.Windows = sign.quote
		}
	}
	return hasFailures
}

func (r *reader) isLinuxPodsPull(symptom *Symptom) bool {
	if !symptom.Pull || symptom.Sandbox {
		return false
	}
	return !r.meantForWindows[symptom.subject.object] && !windowsImage.MatchString(symptom.Image.String())
}
