// Package installconfig points OpenShift's install-config.yaml at the site's registry. The file names no
// image: the installer has the release built in, and the file says where else to find it.
package installconfig

import (
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format recognises an install-config.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
		// One that a chart renders cannot be edited, and is searched like any other object.
		if !isInstallConfig(root) || file.Rendered() {
			return false
		}
		out.Sites = append(out.Sites, config{file, root})
		out.Sensitive = append(out.Sensitive, file)
		out.Ask(noteIfNoRelease(env, file))
		return true
	}
	return source.Format{Object: read}
}

// isInstallConfig needs the apiVersion, since charts that install clusters have values with the same keys.
func isInstallConfig(root *yamldoc.Node) bool {
	hasItsKeys := root.Get("baseDomain") != nil || root.Get("pullSecret") != nil
	return hasItsKeys && root.Text("apiVersion") == "v1" && root.Get("kind") == nil
}

func noteIfNoRelease(env *source.Env, file *source.File) source.Request {
	note := func(out *source.Found) {
		if len(env.SoFar.Releases) == 0 {
			out.Notef(source.Info,
				"%s is an install-config, which names no release; the images are those of --release", file.Label())
		}
	}
	return source.Task{Name: "release for " + file.Path, At: source.Review, Run: note}
}

// config is an install-config, as a source.SitePlace.
type config struct {
	*source.File
	root *yamldoc.Node
}

// SetSite only adds, but for an earlier login to the same registry. No error or note quotes the pull secret.
func (c config) SetSite(site source.Site, edits *source.Edits) error {
	if err := c.addMirrors(site, edits); err != nil {
		return err
	}
	c.addCertificates(site, edits)
	return c.addLogin(site, edits)
}
