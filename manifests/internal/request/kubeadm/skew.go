package kubeadm

// This file sees to it that an upgrade has every minor version on its way, since Kubernetes cannot skip one.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

func checkUpgrade(env *source.Env, out *source.Found) {
	site, knownFrom := siteVersion(env)
	if len(site) < 2 {
		return
	}
	var target *source.Finding
	newest := site[1]
	installed := map[int]bool{}
	for _, finding := range env.SoFar.Findings {
		v, _ := version.Parse(finding.Ref.Tag)
		if path.Base(finding.Ref.Path) != "kube-apiserver" || len(v) < 2 || v[0] != site[0] {
			continue
		}
		installed[v[1]] = true
		if v[1] > newest {
			newest = v[1]
			target = finding
		}
	}
	var flags []string
	for minor := site[1] + 1; minor < newest; minor++ {
		if !installed[minor] {
			flags = append(flags, "--kubernetes "+newestPatch(site[0], minor))
		}
	}
	if len(flags) > 0 {
		out.Gapf(record.GapSkippedVersion, target.Origin,
			"%s Kubernetes %d.%d, and an upgrade to %s cannot skip a minor version",
			knownFrom, site[0], site[1], target.Ref.Tag).
			WithFix("add %s, and carry their kubeadm and kubelet too; for a new cluster, accept this gap",
				strings.Join(flags, " "))
	}
}

// siteVersion prefers what the nodes run to what earlier bundles have brought. It also says which it has taken.
func siteVersion(env *source.Env) (newest version.Version, knownFrom string) {
	for _, object := range env.SoFar.Objects {
		if object.Kind != "Node" {
			continue
		}
		v, _ := version.Parse(object.Node.Text("status", "nodeInfo", "kubeletVersion"))
		if slices.Compare(v, newest) > 0 {
			newest = v
		}
	}
	if newest != nil {
		return newest, "the nodes run"
	}
	newest, _ = version.Parse(env.Bundles.Kubernetes())
	return newest, "the earlier bundles have"
}

// newestPatch returns the last release of a minor version that the table knows, or else its first.
func newestPatch(major, minor int) string {
	for _, r := range slices.Backward(table()) {
		if r.last.numbers[0] == major && r.last.numbers[1] == minor && !r.last.isPrerelease() {
			return strings.TrimPrefix(r.last.String(), "v")
		}
	}
	return fmt.Sprintf("%d.%d.0", major, minor)
}

// Upgrade is the format that checks the way from the site's version to that of the inputs. It reads no file itself.
func Upgrade(env *source.Env) source.Format {
	check := func(out *source.Found) { checkUpgrade(env, out) }
	return source.Format{Requests: []source.Request{source.Task{Name: "upgrade", At: source.Review, Run: check}}}
}
