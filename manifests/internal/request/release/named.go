package release

// This file finds the payloads that are named in passing: by an object, or by the client tools' release.txt.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// payloadFields are where objects name the release of a cluster that is to be installed or upgraded.
var payloadFields = []struct{ group, kind, path string }{
	{"config.openshift.io", clusterVersion, "spec.desiredUpdate.image"},
	{"hive.openshift.io", "ClusterImageSet", "spec.releaseImage"},
	{"hive.openshift.io", "ClusterDeployment", "spec.provisioning.releaseImage"},
	{"hypershift.openshift.io", "HostedCluster", "spec.release.image"},
	{"hypershift.openshift.io", "HostedCluster", "spec.controlPlaneRelease.image"},
	{"hypershift.openshift.io", "NodePool", "spec.release.image"},
}

const clusterVersion = "ClusterVersion"

// namedPayloads asks for the members of each payload in an object. The name itself is found, and rewritten, as any is.
func namedPayloads(env *source.Env) source.Request {
	return source.Task{Name: "named payloads", At: source.Payloads, Run: func(out *source.Found) {
		for _, object := range env.SoFar.Objects {
			for _, field := range payloadFields {
				if object.Is(field.group, field.kind) {
					askForNamed(env, object, field.path, out)
				}
			}
		}
	}}
}

func askForNamed(env *source.Env, object *source.Object, path string, out *source.Found) {
	name := object.Node.Get(strings.Split(path, ".")...)
	if name.Empty() {
		if object.Kind == clusterVersion {
			out.Ask(requireVersion(env, object))
		}
		return
	}
	// A placeholder has its gap already.
	if image, err := ref.Parse(name.Value); err == nil {
		out.Ask(Request(Payload{Image: image, Origin: object.File.Origin(name.Line(), "", ""), Indirect: true}))
	}
}

// requireVersion is for an upgrade to a version, which does not tell the product or the architecture.
func requireVersion(env *source.Env, object *source.Object) source.Request {
	version := object.Node.Text("spec", "desiredUpdate", "version")
	isIt := func(release record.Release) bool { return release.Version == version }
	check := func(out *source.Found) {
		if version != "" && !slices.ContainsFunc(slices.Concat(env.SoFar.Releases, env.Bundles.Releases()), isIt) {
			out.Gapf(record.GapSourceMissing, object.Origin(), "this upgrades to %s, and names no payload", version).
				WithFix("add it with --release")
		}
	}
	return source.Task{Name: "release " + version + " for " + object.Origin().String(), At: source.Review, Run: check}
}

var (
	pullFromLine = regexp.MustCompile(`(?m)^Pull From:[ \t]+(\S+)[ \t\r]*$`)
	metadataLine = regexp.MustCompile(`(?m)^Release Metadata:`)
)

// readSummary takes release.txt, which is what `oc adm release info` prints.
func readSummary(file *source.File, out *source.Found) bool {
	if !strings.Contains(file.Text, "Pull From:") || !metadataLine.MatchString(file.Text) {
		return false
	}
	lines := pullFromLine.FindAllStringSubmatchIndex(file.Text, -1)
	for _, at := range lines {
		origin := file.Origin(strings.Count(file.Text[:at[0]], "\n")+1, "", "")
		image, err := ref.Parse(file.Text[at[2]:at[3]])
		if err != nil {
			out.Errorf("%s: %w", origin, err).WithFix("download the file again, or use --release")
			continue
		}
		out.Ask(Request(Payload{Image: image, Origin: origin, Indirect: true}))
	}
	return len(lines) > 0
}
