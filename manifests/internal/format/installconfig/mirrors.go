package installconfig

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// The two names of the list of mirrors. An installer refuses a file that has both.
const (
	oldKey = "imageContentSources"
	newKey = "imageDigestSources"
	// newKeySince is the first minor release of OpenShift 4 whose installer knows newKey.
	newKeySince = 14
)

type mirrorEntry struct {
	Source  string   `yaml:"source"`
	Mirrors []string `yaml:"mirrors"`
}

func (c config) addMirrors(site source.Site, edits *source.Edits) error {
	key, err := c.mirrorsKey(site)
	if err != nil {
		return err
	}
	for _, mirror := range site.Mirrors {
		if !c.correctMirror(key, mirror, site.Registry, edits) {
			c.addMirror(key, mirror, edits)
		}
	}
	return nil
}

func (c config) mirrorsKey(site source.Site) (string, error) {
	oldReleases := 0
	for _, release := range site.Releases {
		if release.Before(4, newKeySince) {
			oldReleases++
		}
	}
	hasOld := !c.root.Get(oldKey).Empty()
	hasNew := !c.root.Get(newKey).Empty()
	switch {
	case hasOld && hasNew:
		return "", hint.Errorf("%s: the installer refuses %s together with %s", c.atKey(oldKey), oldKey, newKey).
			WithFix("move the entries into one of them")
	case hasNew && oldReleases == len(site.Releases):
		return "", hint.Errorf(
			"%s: the installer of %s does not know %s", c.atKey(newKey), site.Releases[0].Version, newKey).
			WithFix("rename it to %s", oldKey)
	case hasNew:
		return newKey, nil
	case hasOld || oldReleases > 0:
		// Every installer takes the old name, so it serves where the releases differ.
		return oldKey, nil
	}
	return newKey, nil
}

func (c config) atKey(key string) string { return c.At(c.root.Get(key).Line()) }

// correctMirror replaces a mirror that an earlier rewrite gave another prefix, and reports whether there was one.
func (c config) correctMirror(key string, mirror source.Mirror, registry string, edits *source.Edits) bool {
	host, _, _ := strings.Cut(registry, "/")
	belowPrefix := strings.TrimPrefix(mirror.Mirror, registry)
	for _, entry := range c.root.Get(key).Items() {
		if entry.Text("source") != mirror.Source || hasMirror(entry, mirror.Mirror) {
			continue
		}
		for _, item := range entry.Get("mirrors").Items() {
			if strings.HasPrefix(item.Value, host+"/") && strings.HasSuffix(item.Value, belowPrefix) {
				edits.YAML(c.File).Set(item, mirror.Mirror)
				edits.Notef(source.Info, "%s: %s has the prefix of an earlier rewrite, which is replaced",
					c.At(item.Line()), item.Value)
				return true
			}
		}
	}
	return false
}

func (c config) addMirror(key string, mirror source.Mirror, edits *source.Edits) {
	var last *yamldoc.Node
	for _, entry := range c.root.Get(key).Items() {
		if entry.Text("source") != mirror.Source {
			continue
		}
		if hasMirror(entry, mirror.Mirror) {
			return
		}
		last = entry
	}
	editor := edits.YAML(c.File)
	if last == nil {
		editor.Append(c.root, mirrorEntry{Source: mirror.Source, Mirrors: []string{mirror.Mirror}}, key)
		return
	}
	editor.Append(last, mirror.Mirror, "mirrors")
	if !last.Get("mirrors").Empty() {
		edits.Notef(source.Info,
			"%s: %s has another mirror already, which is kept and tried first", c.At(last.Line()), mirror.Source)
	}
}

func hasMirror(entry *yamldoc.Node, mirror string) bool {
	for _, item := range entry.Get("mirrors").Items() {
		if item.Value == mirror {
			return true
		}
	}
	return false
}
