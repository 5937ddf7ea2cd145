// Package pause finds the pause image that each node's runtime would pull: the one that its files
// name, or else the one built into it.
package pause

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The rules by which a pause image is found.
const (
	flagRule    = "pause-flag"
	configRule  = "pause-config"
	defaultRule = "pause-default"
)

// Each runtime's name in messages, and the file in which it is told its pause image.
var (
	title = map[string]string{
		runtimes.CRIO:       "CRI-O",
		runtimes.Containerd: "containerd",
		runtimes.CRIDockerd: "cri-dockerd",
		runtimes.Kubelet:    "kubelet",
	}
	usualFile = map[string]string{
		runtimes.CRIO:       "crio.conf",
		runtimes.Containerd: "config.toml",
		runtimes.CRIDockerd: "a cri-docker.service with " + infraFlag,
		runtimes.Kubelet:    "a flags file with " + infraFlag,
	}
)

// nodeRuntime is a runtime that some nodes run, of a version that may be unknown.
type nodeRuntime struct {
	name    string
	version version.Version
	origin  record.Origin
}

// Format reads runtime configs, flag files and Node objects. specs are the values of --runtime, which
// CheckRuntime has passed.
func Format(env *source.Env, specs []string) source.Format {
	flags := &request{}
	for _, spec := range specs {
		runtime, _ := parseRuntime(spec)
		flags.runtimes = append(flags.runtimes, runtime)
	}
	readFile := func(file *source.File, out *source.Found) bool {
		return readTemplate(file, out) || readConfigFile(file, out) || readFlagFile(env, file, out)
	}
	return source.Format{File: readFile, Object: readNode, Requests: []source.Request{flags}}
}

// CheckRuntime returns an error unless spec is a runtime with an optional version.
func CheckRuntime(spec string) error {
	_, err := parseRuntime(spec)
	return err
}

func parseRuntime(spec string) (nodeRuntime, error) {
	name, number, _ := strings.Cut(spec, "@")
	v, err := version.Parse(number)
	runtime := nodeRuntime{name: runtimes.Name(name), version: v, origin: record.Origin{File: "--runtime " + spec}}
	defaults, _ := runtimes.DefaultPause(runtime.name, v)
	if err != nil || len(defaults) == 0 {
		return runtime, hint.Errorf("--runtime %q is not a runtime and version that airgap knows", spec).
			WithFix("write crio@1.18, containerd@1.7.27 or cri-dockerd@0.3.17")
	}
	return runtime, nil
}

func newFinding(runtime string, image ref.Ref, origin record.Origin) *source.Finding {
	return &source.Finding{Ref: image, Origin: origin, Roles: []record.Role{{Kind: record.RolePause, Runtime: runtime}}}
}

// runtimeOf returns the runtime whose own settings or default give a finding as the pause image, or "".
// OpenShift chooses its nodes' pause image by other means.
func runtimeOf(finding *source.Finding) string {
	if rule := finding.Origin.Rule; rule != flagRule && rule != configRule && rule != defaultRule {
		return ""
	}
	for _, role := range finding.Roles {
		if role.Kind == record.RolePause && title[role.Runtime] != "" {
			return role.Runtime
		}
	}
	return ""
}
