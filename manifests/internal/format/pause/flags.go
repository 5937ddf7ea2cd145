package pause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	infraFlag    = "--pod-infra-container-image"
	crioVariable = "CONTAINER_PAUSE_IMAGE"
)

var (
	// A flag file is an environment file or a systemd unit, or holds nothing but flags.
	flagLine    = regexp.MustCompile(`(?m)^[ \t]*(?:(?:export +)?(?:[A-Z][A-Z0-9_]*|ExecStart|Environment)=|--[a-z])`)
	yamlOrProse = regexp.MustCompile("(?m)^(?:apiVersion:|kind:|```|- name:)")
	commentLine = regexp.MustCompile(`(?m)^[ \t]*[#;].*`)

	pauseFlag = regexp.MustCompile(`(` + infraFlag + `|--pause-image|` + crioVariable + `)` +
		`(?:=|(?:[ \t]|\\\r?\n)+)` + // "=", or blanks and continued lines
		`\\?["']?([^\s"'\\-][^\s"'\\]*)`) // the value, which may be quoted and is no further flag
	endpointFlag = regexp.MustCompile(`--container-runtime-endpoint[= ]+["']?([^\s"']+)`)
	criDockerd   = regexp.MustCompile(`(?m)^[ \t]*ExecStart=\S*cri-dockerd\b|^[ \t]*CRI_DOCKER\w*=`)
)

// flagFile gives the kubelet, cri-dockerd or CRI-O its flags.
type flagFile struct {
	*source.File
	code string // the text without its comments
}

func readFlagFile(env *source.Env, file *source.File, out *source.Found) bool {
	if !mayHoldFlags(file) {
		return false
	}
	f := flagFile{File: file, code: blankComments(file.Text)}
	namesRuntime := f.readRuntime(out)
	flags := pauseFlag.FindAllStringSubmatchIndex(f.code, -1)
	for _, match := range flags {
		name := f.code[match[2]:match[3]]
		f.addPause(name, &source.Span{File: file, Start: match[4], End: match[5]}, out)
	}
	isKubelets := strings.Contains(f.code, "KUBELET_")
	if !namesRuntime && !isKubelets && len(flags) == 0 {
		return false
	}
	f.addOtherImages(env, out)
	return true
}

func mayHoldFlags(file *source.File) bool {
	if file.Binary || file.NamedAsDocument() || shell.IsScript(file.Base(), file.Text) {
		return false
	}
	// Most files stop here, before any regular expression runs.
	if !strings.Contains(file.Text, "--") && !strings.Contains(file.Text, crioVariable) {
		return false
	}
	return flagLine.MatchString(file.Text) && !yamlOrProse.MatchString(file.Text)
}

// blankComments writes blanks in place of the comments, so that every offset holds.
func blankComments(content string) string {
	return commentLine.ReplaceAllStringFunc(content, func(line string) string { return strings.Repeat(" ", len(line)) })
}

// readRuntime records which runtime the file shows the nodes to have, and reports whether it shows one.
func (f flagFile) readRuntime(out *source.Found) bool {
	if criDockerd.MatchString(f.code) {
		out.Ask(&request{runtimes: []nodeRuntime{{name: runtimes.CRIDockerd, origin: f.Origin(0, "", "")}}})
		return true
	}
	match := endpointFlag.FindStringSubmatchIndex(f.code)
	if match == nil {
		return false
	}
	start, end := match[2], match[3]
	socket := source.Socket{Address: f.code[start:end], Origin: f.Origin(text.Line(f.code, start), "", "")}
	out.Sockets = append(out.Sockets, socket)
	return true
}

// runtimeWith returns the program that takes a flag.
func (f flagFile) runtimeWith(flag string) string {
	switch {
	case flag == infraFlag && criDockerd.MatchString(f.code):
		return runtimes.CRIDockerd
	case flag == infraFlag:
		return runtimes.Kubelet
	case strings.Contains(f.code, "k3s"), strings.Contains(f.code, "rke2"):
		return runtimes.K3s
	}
	return runtimes.CRIO
}

func (f flagFile) addPause(flag string, span *source.Span, out *source.Found) {
	value := f.code[span.Start:span.End]
	line := text.Line(f.code, span.Start)
	if strings.ContainsAny(value, "${%") {
		out.Gapf(record.GapPlaceholder, f.Origin(line, "", ""),
			"the pause image %q is a placeholder, so it is not listed", value).
			WithFix("write its name out")
		return
	}
	image, err := ref.Parse(value)
	if err != nil {
		out.Errorf("%s: %w", f.At(line), err).WithFix("correct the value of %s", flag)
		return
	}
	finding := newFinding(f.runtimeWith(flag), image, f.Origin(line, flagRule, flag))
	finding.Spelling = value
	finding.Place = span
	out.Add(finding)
}

// addOtherImages adds what an environment file names besides its pause images.
func (f flagFile) addOtherImages(env *source.Env, out *source.Found) {
	var searched source.Found
	env.SearchText(f.File, &searched)
	for _, finding := range searched.Findings {
		isSame := func(listed *source.Finding) bool {
			return listed.Ref == finding.Ref && listed.Origin.Line == finding.Origin.Line
		}
		if !slices.ContainsFunc(out.Findings, isSame) {
			out.Add(finding)
		}
	}
}
