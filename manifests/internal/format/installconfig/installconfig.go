// Package installconfig points OpenShift's install-config.yaml at the site's registry. The file names no
// image: the installer has the release built in, and the file says where else to find it.
package installconfig

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// The two names of the list of mirrors. An installer refuses a file that has both.
const (
	oldKey = "imageContentSources"
	newKey = "imageDigestSources"
	// newKeySince is the first minor release of OpenShift 4 whose installer knows newKey.
	newKeySince = 14
)

// Config is the fact that an input is an install-config.
type Config struct {
	File *source.File
	root *yamldoc.Node
}

// Mirror says where a source repository is in the site's registry.
type Mirror struct{ Source, Mirror string }

// Site is what an installer must know of the site's registry.
type Site struct {
	Registry string // HOST[:PORT][/PREFIX]
	// Releases are those that may be installed, and Mirrors cover their repositories.
	Releases []record.Release
	Mirrors  []Mirror
	CA       string // PEM, or ""
	Auth     string // USER:PASSWORD in base64, or ""
}

// Format recognises an install-config.
func Format() source.Format {
	return source.Format{
		Object: func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
			// Charts that install clusters have values with the same keys, and no apiVersion.
			if root.Get("kind") != nil || root.Text("apiVersion") != "v1" || root.Get("baseDomain") == nil && root.Get("pullSecret") == nil {
				return false
			}
			out.Facts = append(out.Facts, Config{file, root}, source.Sensitive{File: file})
			return true
		},
		Finish: func(all *source.Found) {
			for _, c := range source.Facts[Config](all) {
				if len(all.Releases) == 0 {
					all.Notef(source.Info, "%s is an install-config, which names no release; the images are those of --release", c.File.Label())
				}
			}
		},
	}
}

// Repoint records the edits. It only adds, but for an earlier login to the same registry.
// No error or note quotes the pull secret.
func (c Config) Repoint(site Site, edits *source.Edits) error {
	if err := c.addMirrors(site, edits); err != nil {
		return err
	}
	c.addCertificates(site, edits)
	return c.addLogin(site, edits)
}

func (c Config) mirrorsKey(site Site) (string, error) {
	isOld := func(r record.Release) bool { return r.Before(4, newKeySince) }
	hasOld, hasNew := !c.root.Get(oldKey).Empty(), !c.root.Get(newKey).Empty()
	switch {
	case hasOld && hasNew:
		return "", fmt.Errorf("%s: the installer refuses %s together with %s\n  hint: move the entries into one of them", c.File.At(c.root.Get(oldKey).Line()), oldKey, newKey)
	case hasNew && !slices.ContainsFunc(site.Releases, func(r record.Release) bool { return !isOld(r) }):
		return "", fmt.Errorf("%s: the installer of %s does not know %s\n  hint: rename it to %s", c.File.At(c.root.Get(newKey).Line()), site.Releases[0].Version, newKey, oldKey)
	// Every installer takes the old name, so it serves where the releases differ.
	case hasOld, !hasNew && slices.ContainsFunc(site.Releases, isOld):
		return oldKey, nil
	}
	return newKey, nil
}

func (c Config) addMirrors(site Site, edits *source.Edits) error {
	key, err := c.mirrorsKey(site)
	if err != nil {
		return err
	}
	editor := edits.YAML(c.File)
	for _, m := range site.Mirrors {
		var entry *yamldoc.Node
		present := false
		for _, item := range c.root.Get(key).Items() {
			if item.Text("source") == m.Source {
				entry = item
				present = present || slices.ContainsFunc(item.Get("mirrors").Items(), func(n *yamldoc.Node) bool { return n.Value == m.Mirror })
			}
		}
		switch {
		case present:
		case entry == nil:
			editor.Append(c.root, struct {
				Source  string   `yaml:"source"`
				Mirrors []string `yaml:"mirrors"`
			}{m.Source, []string{m.Mirror}}, key)
		default:
			editor.Append(entry, m.Mirror, "mirrors")
			if !entry.Get("mirrors").Empty() {
				edits.Notef(source.Info, "%s: %s has another mirror already, which is kept and tried first", c.File.At(entry.Line()), m.Source)
			}
		}
	}
	return nil
}

func (c Config) addCertificates(site Site, edits *source.Edits) {
	const key = "additionalTrustBundle"
	old := c.root.Text(key)
	if site.CA == "" && old == "" {
		edits.Notef(source.Info, "%s has no %s; if a private CA signed the certificate of %s, add --ca-file", c.File.Label(), key, site.Registry)
	}
	added := ""
	for _, certificate := range certificates(site.CA) {
		if !slices.Contains(certificates(old+"\n"+added), certificate) {
			added += certificate
		}
	}
	switch end := len(strings.TrimRight(old, "\n")); {
	case added == "":
	case end == 0:
		// At the end of a file with no last line end, a block cannot end in one either.
		if !strings.HasSuffix(c.File.Text, "\n") {
			added = strings.TrimSuffix(added, "\n")
		}
		edits.YAML(c.File).Put(c.root, added, key)
	default: // the value keeps its style and its way of ending
		edits.YAML(c.File).Splice(c.root.Get(key), end, end, "\n"+strings.TrimSuffix(added, "\n"))
	}
}

// certificates returns the PEM blocks of s, each in one spelling.
func certificates(s string) []string {
	var blocks []string
	for block, rest := pem.Decode([]byte(s)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, string(pem.EncodeToMemory(block)))
	}
	return blocks
}

func (c Config) addLogin(site Site, edits *source.Edits) error {
	const key = "pullSecret"
	host, _, _ := strings.Cut(site.Registry, "/")
	secret, editor := c.root.Get(key), edits.YAML(c.File)
	var root *yamldoc.Node
	if !secret.Empty() && json.Valid([]byte(secret.Value)) {
		if roots, _ := secret.Nested(); len(roots) == 1 && roots[0].Is(yamldoc.Map) { // its error could quote the secret
			root = roots[0]
		}
	}
	// A runtime takes the longest key that covers a name, so each of them must have the login.
	var covering []string
	for name := range root.Get("auths").Entries() {
		if strings.HasPrefix(site.Registry+"/", name.Value+"/") {
			covering = append(covering, name.Value)
		}
	}
	switch {
	case site.Auth == "" && len(covering) == 0:
		edits.Notef(source.Info, "the pull secret in %s has no login for %s; if it asks for one, add --pull-authfile", c.File.Label(), host)
	case site.Auth == "":
	case secret.Empty():
		fresh, _ := json.Marshal(map[string]any{"auths": map[string]any{host: map[string]string{"auth": site.Auth}}}) // strings always encode
		editor.Put(c.root, string(fresh), key)
	case root == nil:
		return fmt.Errorf("%s: %s is not a string of JSON, so the login cannot be added\n  hint: paste the pull secret between single quotes, or leave the value empty", c.File.At(secret.Line()), key)
	case len(covering) == 0:
		editor.Put(root, site.Auth, "auths", host, "auth")
	default:
		for _, name := range covering {
			editor.Put(root, site.Auth, "auths", name, "auth")
		}
	}
	return nil
}
