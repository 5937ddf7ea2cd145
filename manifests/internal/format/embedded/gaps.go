package embedded

// This file reports the files that a holder names, and that cannot be read from it.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// choosesImages matches the paths of the files that matter. Most that a machine fetches are programs and keys.
var choosesImages = regexp.MustCompile(`/containerd/(?:conf\.d/.*|config)\.toml$|/crio\.conf|/manifests/.|` +
	`/rancher/\w+/config\.yaml|/(?:kubeadm|k0s)[^/]*\.ya?ml$|\.(?:container|ign)$`)

// machineConfigServer is where OpenShift's nodes ask their own cluster for their config.
const machineConfigServer = ":22623/"

// askFor reports a file that comes from an address, or from Butane's folder, unless one of its name is an input.
func (h *holder) askFor(name string, from *yamldoc.Node) {
	if from.Empty() || !choosesImages.MatchString(name) || strings.Contains(from.Value, machineConfigServer) {
		return
	}
	at := h.file.Origin(from.Line(), "", "")
	address := redact.Address(from.Value)
	isIt := func(file *source.File) bool { return file.Base() == path.Base(address) && file != h.file }
	look := func(out *source.Found) {
		if !slices.ContainsFunc(h.env.SoFar.Read, isIt) {
			out.Gapf(record.GapSourceMissing, at, "%s comes from %s, which is not among the inputs", name, address).
				WithFix("name a copy of it, called %s, as an input", path.Base(address))
		}
	}
	h.out.Ask(source.Task{Name: "embedded " + at.String() + address, At: source.Review, Run: look})
}

// gapUndecoded is for an entry that is damaged, or that a template is still to fill in.
func (h *holder) gapUndecoded(e entry, what string) {
	if !choosesImages.MatchString(e.path) {
		return
	}
	h.out.Gapf(record.GapUnreadFile, h.file.Origin(e.value.Line(), "", ""),
		"%s is not read, since %s does not decode", e.path, what).
		WithFix("encode the file again; if this is a template, name what it renders to")
}

var mayMatter = regexp.MustCompile(`(?i)\bimage\b|_image|containerd|crio|kubeadm|k3s|rke2|k0s`)

// readUnparsed takes a config that is no YAML, as most templates of one are not.
func readUnparsed(env *source.Env, file *source.File, out *source.Found) bool {
	if !mayMatter.MatchString(file.Text) {
		return false
	}
	env.SearchText(file, out)
	out.Gapf(record.GapUnreadFile, file.Origin(0, "", ""),
		"this config is a template or is damaged, so the files inside it are not read").
		WithFix("name what it renders to as an input, and leave the template out with --skip")
	return true
}
