package kubeadm

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// config is a ClusterConfiguration. For a version given by flag alone it has no node, and so every default.
type config struct {
	file *source.File
	node *yamldoc.Node
}

// field is a setting that gives images their prefix.
type field string

// The last two fall back on the first.
const (
	mainField field = "imageRepository"
	etcdField field = "etcd.local.imageRepository"
	dnsField  field = "dns.imageRepository"
)

func (f field) path() []string { return strings.Split(string(f), ".") }

func (c config) prefix(f field) string { return c.node.Text(f.path()...) }

// version returns kubernetesVersion as it is written, which may be a label such as "stable".
func (c config) version() string { return c.node.Text("kubernetesVersion") }

func (c config) origin(detail string) record.Origin {
	line := 0
	if at := cmp.Or(c.node.Get("kubernetesVersion"), c.node); at != nil {
		line = at.Line()
	}
	return c.file.Origin(line, "kubeadm", detail)
}

// originOf returns the place of the setting that decides a field.
func (c config) originOf(f field) record.Origin {
	origin := c.origin("")
	if setting := cmp.Or(c.node.Get(f.path()...), c.node.Get(mainField.path()...)); setting != nil {
		origin.Line = setting.Line()
	}
	return origin
}

// disables reads dns.disabled or proxy.disabled, which the APIs before v1beta4 ignore.
func (c config) disables(addon string) bool {
	return source.IsTrue(c.node.Text(addon, "disabled")) && !c.api().ignoresDisabled
}

func (c config) editable() bool { return c.node != nil && !c.file.Rendered() && c.file.Editable() }
