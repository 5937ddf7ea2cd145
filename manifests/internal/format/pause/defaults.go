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

// addDefaults lists a runtime's built-in pause images, and returns the one for its newest version, or nil.
// configVersion is that of containerd's config.toml, or 0.
func (n *nodes) addDefaults(runtime string, origin record.Origin, configVersion int) *source.Finding {
	d := &defaults{nodes: n, runtime: runtime, origin: origin}
	if known := n.knownVersions(runtime); len(known) > 0 {
		d.addVersions(known, true)
	} else if recorded := n.recorded(runtime); len(recorded) > 0 {
		for _, image := range recorded {
			d.add(image, "recorded in the bundle for "+title[runtime])
		}
	} else if guessed := n.guessVersions(runtime, configVersion); len(guessed) > 0 {
		// CRI-O shares its minor version with Kubernetes, so for it the guess is a rule.
		d.addVersions(guessed, runtime == runtimes.CRIO)
	} else {
		d.addVersions([]version.Version{nil}, false)
	}
	return d.newest
}

// recorded returns the pause images that the bundles hold for this very runtime.
func (n *nodes) recorded(runtime string) []ref.Ref {
	var images []ref.Ref
	for _, name := range n.env.Bundles.Pause(runtime, ref.Ref{}) {
		image, _ := n.env.Bundles.Find(name)
		if slices.Contains(image.Roles, record.Role{Kind: record.RolePause, Runtime: runtime}) {
			images = append(images, name)
		}
	}
	return images
}

// defaults lists the built-in pause images of one runtime.
type defaults struct {
	*nodes
	runtime string
	origin  record.Origin
	newest  *source.Finding
}

func (d *defaults) add(image ref.Ref, detail string) {
	origin := d.origin
	origin.Rule = defaultRule
	origin.Detail = detail
	d.newest = newFinding(d.runtime, image, origin)
	d.newest.Default = true
	d.out.Add(d.newest)
}

// addVersions takes the versions oldest first. certain says that the nodes are known to run them.
func (d *defaults) addVersions(versions []version.Version, certain bool) {
	for _, v := range versions {
		d.addVersion(v, certain)
	}
}

func (d *defaults) addVersion(v version.Version, certain bool) {
	candidates, pastTable := runtimes.DefaultPause(d.runtime, v)
	if len(candidates) == 0 {
		d.out.Notef(source.Warning, "%s: the pause image of %s %s is not known", d.origin, title[d.runtime], v).
			WithFix("add it with --image")
		return
	}
	chosen := candidates[len(candidates)-1]
	image, _ := ref.Parse(chosen.Image) // the table's tests parse it
	if v == nil {
		v = minorOf(chosen.Last)
	}
	d.add(image, fmt.Sprintf("built into %s %s", title[d.runtime], v))
	if pastTable || len(candidates) > 1 {
		d.warnAssumed(image, chosen.Last, chosen.Last)
	} else if !certain {
		d.warnAssumed(image, v, chosen.Last)
	}
}

// warnAssumed says that image is taken from the version assumed. example is an exact version, for the fix.
func (d *defaults) warnAssumed(image ref.Ref, assumed, example version.Version) {
	name := title[d.runtime]
	d.out.Notef(source.Warning,
		"%s: %s's own pause image depends on its exact version, which is not known; assuming %s, as in %s %s",
		d.origin, name, image, name, assumed).
		WithFix("give the version, as in --runtime %s@%s, or set the image in %s",
			d.runtime, example, usualFile[d.runtime])
	if d.env.Bundles == nil {
		d.out.Notef(source.Unmoved, "%s is only assumed, so the bundle may not hold it", image).
			WithFix("add --bundle FILE, and the bundle's own pause image is set")
	}
}
