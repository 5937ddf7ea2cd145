// Package rancher reads the configs of k3s and RKE2: config.yaml with its drop-ins, and the objects of Cluster API
// and Rancher that write one.
package rancher

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	registryOption = "system-default-registry"
	pauseOption    = "pause-image"
	dropInFolder   = "config.yaml.d"
)

// imageOptions each name one image. k3s has only the first.
var imageOptions = []string{
	pauseOption, "runtime-image", "etcd-image", "kube-apiserver-image", "kube-controller-manager-image",
	"kube-scheduler-image", "kube-proxy-image", "cloud-controller-manager-image",
}

// Format leaves the rest of each config to be searched, since the kubelet's arguments may name an image.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		if object.Get("kind") != nil {
			readProvider(env, file, object, out)
		} else if isConfig(file, object) {
			out.Ask(&request{parts: []part{{file, object}}})
			for _, option := range imageOptions {
				out.Taken = append(out.Taken, object.Get(option))
			}
		}
		return false
	}
	readFile := func(file *source.File, out *source.Found) bool { return readOtherFile(env, file, out) }
	return source.Format{File: readFile, Object: read}
}

// part is config.yaml, or one of its drop-ins.
type part struct {
	file *source.File
	root *yamldoc.Node
}

func (p part) isDropIn() bool { return filepath.Base(filepath.Dir(p.file.Path)) == dropInFolder }

// sharesNodeWith reports whether a node reads both parts.
func (p part) sharesNodeWith(other part) bool {
	return p.file != other.file && p.main() == other.main()
}

// main returns the path of the config.yaml that the part is, or adds to.
func (p part) main() string {
	if p.isDropIn() {
		return strings.TrimSuffix(filepath.Dir(p.file.Path), ".d")
	}
	return p.file.Path
}

// request is a batch, since a drop-in overrides the options of the files before it.
type request struct{ parts []part }

func (r *request) Key() string { return "rancher" }

func (r *request) Stage() source.Stage { return source.Implied }

func (r *request) Join(later source.Request) { r.parts = append(r.parts, later.(*request).parts...) }

func (r *request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	slices.SortStableFunc(r.parts, func(a, b part) int { return strings.Compare(a.file.Path, b.file.Path) })
	var configs []config
	for _, p := range r.parts {
		last := len(configs) - 1
		if last >= 0 && configs[last][0].sharesNodeWith(p) {
			configs[last] = append(configs[last], p)
		} else {
			configs = append(configs, config{p})
		}
	}
	for _, c := range configs {
		c.list(env, out)
	}
	return nil
}

// config is the parts that one node reads, in its order.
type config []part

// deciding returns the last part that has an option, or else the first.
func (c config) deciding(option string) part {
	for _, p := range slices.Backward(c) {
		if p.root.Get(option) != nil {
			return p
		}
	}
	return c[0]
}

func (c config) list(env *source.Env, out *source.Found) {
	p := c.deciding(registryOption)
	setting := &distro.Setting{
		Distribution: c.distribution(env),
		Env:          env,
		File:         p.file,
		Map:          p.root,
		Path:         []string{registryOption},
	}
	setting.Ask(out)
	for _, option := range imageOptions {
		p := c.deciding(option)
		addImage(setting, p.file, option, p.root.Get(option), out)
	}
}

func addImage(setting *distro.Setting, file *source.File, option string, value *yamldoc.Node, out *source.Found) {
	if value.Empty() {
		return
	}
	finding := &source.Finding{Origin: file.Origin(value.Line(), strings.ToLower(setting.Name), option)}
	image := distro.Image{
		File:  file,
		Write: func(to ref.Ref, editor *yamldoc.Editor) { editor.Set(value, to.String()) },
	}
	name := value.Value
	if option == pauseOption {
		finding.Roles = []record.Role{{Kind: record.RolePause, Runtime: runtimes.K3s}}
		// RKE2 takes an image that is named as it is.
		image.Follows = setting.Distribution == distro.K3s
	}
	if image.Follows {
		options := runtimes.Rancher{DefaultRegistry: setting.Value()}
		name = options.PulledPause(runtimes.K3s, name)
	}
	if name == value.Value {
		finding.Spelling = name
	}
	setting.Add(name, finding, image, out)
}
