package pause

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// versions returns what is known of a runtime's versions, oldest first.
func (r *reader) versions(runtime string) []version.Version {
	var versions []version.Version
	for _, run := range r.known {
		if run.runtime == runtime && run.version != nil {
			versions = append(versions, run.version)
		}
	}
	slices.SortFunc(versions, slices.Compare)
	return slices.CompactFunc(versions, slices.Equal)
}

// containerdFor pairs Kubernetes minor versions with the containerd that was current at their release.
var containerdFor = []struct {
	fromMinor int
	version   version.Version
}{{36, []int{2, 3}}, {34, []int{2, 2}}, {32, []int{2, 0}}, {27, []int{1, 7}}, {24, []int{1, 6}}, {22, []int{1, 5}}, {19, []int{1, 4}}, {0, []int{1, 3}}}

// guessVersions goes by the Kubernetes version. That is a rule for CRI-O, which shares its minor, and a guess for containerd.
func (r *reader) guessVersions(runtime string, configVersion int) []version.Version {
	var versions []version.Version
	for _, cluster := range source.Facts[source.Cluster](r.all) {
		v, _ := version.Parse(cluster.Version)
		for i := 0; runtime == runtimes.Containerd && len(v) > 1; i++ {
			if pair := containerdFor[i]; v[1] >= pair.fromMinor {
				// The config's own version may prove a later release.
				first := runtimes.ContainerdDefaults(configVersion)[0].First
				versions = append(versions, slices.MaxFunc([]version.Version{pair.version, first[:2]}, slices.Compare))
				break
			}
		}
		if runtime == runtimes.CRIO && len(v) > 1 {
			versions = append(versions, v[:2])
		}
	}
	if len(versions) == 0 && runtime == runtimes.Containerd && configVersion == 2 {
		versions = append(versions, version.Version{1, 7})
	}
	slices.SortFunc(versions, slices.Compare)
	return slices.CompactFunc(versions, slices.Equal)
}

// addDefaults lists a runtime's built-in pause images, and returns the one for its newest version.
func (r *reader) addDefaults(runtime string, origin record.Origin, configVersion int) (newest *source.Finding) {
	add := func(image ref.Ref, detail string) {
		at := origin
		at.Rule, at.Detail = "pause-default", detail
		newest = newFinding(runtime, image, at)
		newest.Default = true
		r.all.Add(newest)
	}
	versions := r.versions(runtime)
	certain := len(versions) > 0
	if recorded := r.recorded(runtime); !certain && len(recorded) > 0 {
		for _, image := range recorded {
			add(image, "recorded in the bundle for "+title[runtime])
		}
		return newest
	}
	if !certain {
		versions = r.guessVersions(runtime, configVersion)
		certain = runtime == runtimes.CRIO && len(versions) > 0
	}
	if len(versions) == 0 {
		versions = []version.Version{nil}
	}
	for _, v := range versions {
		defaults, newer := runtimes.DefaultPause(runtime, v)
		if len(defaults) == 0 {
			r.all.Notef(source.Warning, "%s: the pause image of %s %s is not known\n  hint: add it with --image", origin, title[runtime], v)
			continue
		}
		chosen := defaults[len(defaults)-1]
		image, _ := ref.Parse(chosen.Image) // the table's tests parse it
		if v == nil {
			v = chosen.Last[:2]
		}
		add(image, fmt.Sprintf("built into %s %s", title[runtime], v))
		if newer || len(defaults) > 1 {
			v = chosen.Last
		}
		if !certain || newer || len(defaults) > 1 {
			r.all.Notef(source.Warning, "%s: %s's own pause image depends on its exact version, which is not known; assuming %s, as in %s %s\n  hint: give the version, as in --runtime %s@%s, or set the image in %s",
				origin, title[runtime], image, title[runtime], v, runtime, chosen.Last, usualFile[runtime])
			if r.env.Bundles == nil {
				r.all.Notef(source.Unmoved, "%s is only assumed, so the bundle may not hold it\n  hint: add --bundle FILE, and the bundle's own pause image is set", image)
			}
		}
	}
	return newest
}

// recorded returns the pause images that the bundles hold for this very runtime.
func (r *reader) recorded(runtime string) []ref.Ref {
	return slices.DeleteFunc(r.env.Bundles.Pause(runtime, ref.Ref{}), func(candidate ref.Ref) bool {
		image, _ := r.env.Bundles.Find(candidate)
		return !slices.Contains(image.Roles, record.Role{Kind: record.RolePause, Runtime: runtime})
	})
}
