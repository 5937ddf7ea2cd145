package kubeadm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	nestedDNS   = "coredns/coredns"
	oldRegistry = "k8s.gcr.io"
	// kubeDNSTag is that of every kubeadm in the table that still offered kube-dns.
	kubeDNSTag = "1.14.13"
)

// The fields that give the images their prefix. The last two fall back on the first.
var (
	mainField = []string{"imageRepository"}
	etcdField = []string{"etcd", "local", "imageRepository"}
	dnsField  = []string{"dns", "imageRepository"}
)

// component is an image that kubeadm names by joining a prefix, a path and a tag.
type component struct {
	name, prefix, path, tag string
	field                   []string
	// movedPath is the path under any prefix but the default one.
	movedPath string
}

func components(c config, v version, built release) []component {
	custom := c.node.Text(mainField...)
	main := cmp.Or(custom, built.registry)
	kube := main
	if v.ci && custom == "" {
		if kube = "gcr.io/k8s-staging-ci-images"; v.before(1, 19) {
			kube = "gcr.io/kubernetes-ci-images"
		}
	}
	var all []component
	add := func(name, prefix, tag string, field []string) {
		all = append(all, component{name, prefix, name, tag, field, name})
	}
	names := []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}
	if isTrue(c.node.Text("useHyperKubeImage")) && v.before(1, 19) {
		names = []string{"hyperkube"}
	} else if disabled(c, "proxy") {
		names = names[:3]
	}
	for _, name := range names {
		add(name, kube, v.tag(), mainField)
	}
	add("pause", main, built.pause, mainField)
	if c.node.Get("etcd", "external").Empty() {
		add("etcd", cmp.Or(c.node.Text(etcdField...), main), cmp.Or(c.node.Text("etcd", "local", "imageTag"), built.etcd), etcdField)
	}
	dns, dnsTag := cmp.Or(c.node.Text(dnsField...), main), c.node.Text("dns", "imageTag")
	switch {
	case disabled(c, "dns"):
	case c.node.Text("dns", "type") == "kube-dns":
		for _, name := range []string{"k8s-dns-kube-dns", "k8s-dns-sidecar", "k8s-dns-dnsmasq-nanny"} {
			add(name, dns, cmp.Or(dnsTag, kubeDNSTag), dnsField)
		}
	default:
		path := built.dnsPathElsewhere
		// The releases that changed their default registry in a patch take both official names for the default.
		if dns == built.registry || dns == oldRegistry && v.before(1, 25) {
			path = built.dnsPath
		}
		all = append(all, component{"coredns", dns, path, cmp.Or(dnsTag, built.coreDNS), dnsField, built.dnsPathElsewhere})
	}
	return all
}

// disabled reads dns.disabled or proxy.disabled, which the APIs before v1beta4 ignore.
func disabled(c config, addon string) bool {
	return isTrue(c.node.Text(addon, "disabled")) && c.node.Text("apiVersion") > "kubeadm.k8s.io/v1beta3"
}

// isTrue reads a boolean as kubeadm's YAML 1.1 parser does.
func isTrue(s string) bool {
	s = strings.ToLower(s)
	return s == "true" || s == "yes" || s == "on" || s == "y"
}

func (r *reader) list(p *place, v version, built release, all *source.Found) {
	cluster := source.Cluster{Version: v.String(), Origin: p.origin("")}
	for _, c := range components(p.config, v, built) {
		image, err := ref.Parse(c.prefix + "/" + c.path + ":" + c.tag)
		if err != nil {
			at := p.origin("")
			if n := cmp.Or(p.node.Get(c.field...), p.node.Get(mainField...)); n != nil {
				at.Line = n.Line()
			}
			all.Errorf("%s: %w\n  hint: correct imageRepository (it takes no trailing slash or tag) or imageTag", at, err)
			return
		}
		f := &source.Finding{Ref: image, Origin: p.origin(c.name), Roles: []record.Role{{Kind: record.RoleKubeadm, Name: c.name}}}
		if c.name == "pause" {
			cluster.Pause = image
			if r.env.Source(image).Host == oldRegistry && !v.before(1, 27) {
				all.Notef(source.Warning, "%s: %s was frozen before Kubernetes 1.27, so these images depend on its redirect to %s\n  hint: remove imageRepository and dns.imageRepository, then bundle and rewrite again", cluster.Origin, oldRegistry, built.registry)
			}
			f.Roles = append(f.Roles, record.Role{Kind: record.RolePause, Runtime: "kubeadm"})
		}
		// A config rewritten before 1.21 has no dns.imageRepository, and CoreDNS has moved upstream since.
		if upstream := r.env.Source(image); upstream != image && upstream.Repository() == oldRegistry+"/coredns" && built.dnsPath == nestedDNS && p.node.Get(dnsField...).Empty() {
			f.Source, f.Source.Path = upstream, nestedDNS
			all.Notef(source.Info, "%s: CoreDNS has another path since Kubernetes 1.21; rewrite this config again before you use it", cluster.Origin)
		}
		if p.node != nil {
			f.Place = p
			p.components = append(p.components, placed{f, c, built.dnsPath == nestedDNS})
		}
		all.Add(f)
	}
	all.Facts = append(all.Facts, cluster)
}

type placed struct {
	finding *source.Finding
	component
	nestsDNS bool
}

// place is a ClusterConfiguration as something to rewrite.
type place struct {
	config
	mapping    *ref.Mapping
	components []placed
	pin        string // the version to write in place of a label, which kubeadm would look up online
}

// Repoint implements source.Place.
func (p *place) Repoint(moves []*source.Move, edits *source.Edits) error {
	editor := edits.YAML(p.file)
	if p.pin != "" {
		editor.Put(p.node, p.pin, "kubernetesVersion")
	}
	// An excluded image goes along with the others, so it must get its usual name too.
	for _, c := range p.components {
		excluded := !slices.ContainsFunc(moves, func(m *source.Move) bool { return m.Finding == c.finding })
		if excluded && p.mapping != nil && c.field[0] != mainField[0] {
			if to, err := p.mapping.Target(c.finding.Source); err == nil {
				moves = append(moves, &source.Move{Finding: c.finding, To: to})
			}
		}
	}
	prefixes := map[string]string{}
	moved, flatDNS := false, false
	for _, m := range moves {
		c := p.componentOf(m.Finding)
		m.To.Digest = m.Ref.Digest // kubeadm has no field for most of these
		prefix, ok := strings.CutSuffix(m.To.Repository(), "/"+c.movedPath)
		if m.Stays() {
			prefix, ok = c.prefix, true
		}
		if other, taken := prefixes[c.field[0]]; !ok || taken && other != prefix {
			return fmt.Errorf("%s: kubeadm cannot be told to pull %s as %s, since it appends fixed names to one imageRepository\n  hint: use --layout host or path, and --map only whole prefixes", p.origin(""), m.Ref, m.To.Repository())
		}
		prefixes[c.field[0]], moved = prefix, moved || !m.Stays()
		// Written out, the field shows a later scan that this flat path is meant.
		flatDNS = flatDNS || c.nestsDNS && m.Ref.Repository() == oldRegistry+"/coredns"
	}
	if !moved {
		return nil
	}
	main, known := prefixes[mainField[0]]
	if known {
		editor.Put(p.node, main, mainField...)
	}
	for _, field := range [][]string{etcdField, dnsField} {
		prefix, wanted := prefixes[field[0]]
		if wanted && (prefix != cmp.Or(p.node.Text(field...), main) || flatDNS && field[0] == dnsField[0]) {
			editor.Put(p.node, prefix, field...)
		}
	}
	return nil
}

func (p *place) componentOf(f *source.Finding) placed {
	for _, c := range p.components {
		if c.finding == f {
			return c
		}
	}
	return placed{}
}
