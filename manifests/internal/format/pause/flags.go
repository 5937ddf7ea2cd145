package pause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	infraFlag = "--pod-infra-container-image"
	flagRule  = "pause-flag"
)

var (
	// A flag file is an environment file or a systemd unit, or holds nothing but flags.
	flagFile     = regexp.MustCompile(`(?m)^[ \t]*(?:(?:export +)?(?:[A-Z][A-Z0-9_]*|ExecStart|Environment)=|--[a-z])`)
	yamlOrProse  = regexp.MustCompile("(?m)^(?:apiVersion:|kind:|```|- name:)")
	pauseFlag    = regexp.MustCompile(`(--pod-infra-container-image|--pause-image|CONTAINER_PAUSE_IMAGE)(?:=|(?:[ \t]|\\\r?\n)+)\\?["']?([^\s"'\\-][^\s"'\\]*)`)
	endpointFlag = regexp.MustCompile(`--container-runtime-endpoint[= ]+["']?([^\s"']+)`)
	criDockerd   = regexp.MustCompile(`(?m)^[ \t]*ExecStart=\S*cri-dockerd\b|^[ \t]*CRI_DOCKER\w*=`)
	commentLine  = regexp.MustCompile(`(?m)^[ \t]*[#;].*`)
)

// readFlags reads the files that give the kubelet, cri-dockerd or CRI-O its flags.
func (r *reader) readFlags(file *source.File, out *source.Found) bool {
	if !strings.Contains(file.Text, "--") && !strings.Contains(file.Text, "CONTAINER_PAUSE_IMAGE") || !file.MayBeInput() ||
		file.Ext() == ".yaml" || file.Ext() == ".yml" || file.Ext() == ".json" || !flagFile.MatchString(file.Text) || yamlOrProse.MatchString(file.Text) {
		return false
	}
	// Blanks in place of the comments keep every offset.
	s := commentLine.ReplaceAllStringFunc(file.Text, func(line string) string { return strings.Repeat(" ", len(line)) })
	owner, taken := runtimes.Kubelet, strings.Contains(s, "KUBELET_")
	if criDockerd.MatchString(s) {
		owner, taken = runtimes.CRIDockerd, true
		out.Facts = append(out.Facts, running{runtime: owner, origin: file.Origin(0, "", "")})
	} else if m := endpointFlag.FindStringSubmatchIndex(s); m != nil {
		out.Facts = append(out.Facts, source.Socket{Address: s[m[2]:m[3]], Origin: file.Origin(text.Line(s, m[2]), "", "")})
		taken = true
	}
	for _, m := range pauseFlag.FindAllStringSubmatchIndex(s, -1) {
		flag, value, line := s[m[2]:m[3]], s[m[4]:m[5]], text.Line(s, m[4])
		runtime := owner
		if taken = true; flag != infraFlag {
			runtime = runtimes.CRIO
			if strings.Contains(s, "k3s") || strings.Contains(s, "rke2") {
				runtime = "k3s"
			}
		}
		image, err := ref.Parse(value)
		switch {
		case strings.ContainsAny(value, "${%"):
			out.Notef(source.Warning, "%s: the pause image %q is a placeholder, so it is not listed\n  hint: add the image with --image", file.At(line), value)
		case err != nil:
			out.Errorf("%s: %w\n  hint: correct the value of %s", file.At(line), err, flag)
		default:
			f := newFinding(runtime, image, file.Origin(line, flagRule, flag))
			f.Spelling, f.Place = value, &source.Span{File: file, Start: m[4], End: m[5]}
			out.Add(f)
		}
	}
	if taken {
		// An environment file may name other images too.
		var others source.Found
		r.env.SearchText(file, &others)
		for _, f := range others.Findings {
			if !slices.ContainsFunc(out.Findings, func(pause *source.Finding) bool { return pause.Ref == f.Ref && pause.Origin.Line == f.Origin.Line }) {
				out.Add(f)
			}
		}
	}
	return taken
}
