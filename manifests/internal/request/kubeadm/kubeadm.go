// Package kubeadm works out the images that kubeadm pulls for a config or a version, with no kubeadm and no network.
package kubeadm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// config is a ClusterConfiguration. For a version given by flag alone it has no node, and so every default.
type config struct {
	file *source.File
	node *yamldoc.Node
}

// member is an InitConfiguration or a JoinConfiguration.
type member struct{ origin record.Origin }

type reader struct {
	env      *source.Env
	versions []string
	binary   *binary
}

// Format reads kubeadm's configs. versions are those of --kubernetes, and kubeadm is the user's binary, or "".
func Format(env *source.Env, versions []string, kubeadm string) source.Format {
	r := &reader{env: env, versions: versions}
	if kubeadm != "" {
		r.binary = &binary{env.Context, kubeadm}
	}
	return source.Format{Object: readObject, Finish: r.finish}
}

var knownAPIs = []string{"v1beta1", "v1beta2", "v1beta3", "v1beta4"}

func readObject(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	group, api, _ := strings.Cut(object.Text("apiVersion"), "/")
	if endpoint := object.Get("containerRuntimeEndpoint"); group == "kubelet.config.k8s.io" && !endpoint.Empty() {
		out.Facts = append(out.Facts, source.Socket{Address: endpoint.Value, Origin: file.Origin(endpoint.Line(), "", "")})
	}
	if group != "kubeadm.k8s.io" {
		return false
	}
	if !slices.Contains(knownAPIs, api) {
		out.Notef(source.Warning, "%s: kubeadm's API %s is not one that this airgap knows, and is read as if it were v1beta4\n  hint: compare the result with 'kubeadm config images list --config'", file.At(object.Line()), api)
	}
	switch object.Text("kind") {
	case "ClusterConfiguration", "MasterConfiguration":
		out.Facts = append(out.Facts, config{file, object})
	case "InitConfiguration", "JoinConfiguration":
		out.Facts = append(out.Facts, member{file.Origin(object.Line(), "", "")})
		readNodeRegistration(file, object, out)
	}
	return true
}

const infraFlag = "pod-infra-container-image"

func readNodeRegistration(file *source.File, object *yamldoc.Node, out *source.Found) {
	if socket := object.Get("nodeRegistration", "criSocket"); !socket.Empty() {
		out.Facts = append(out.Facts, source.Socket{Address: socket.Value, Origin: file.Origin(socket.Line(), "", "")})
	}
	if patches := object.Get("patches", "directory"); !patches.Empty() {
		out.Notef(source.Info, "%s: a patch in %s can change a control plane image; if one does, name that folder as an input", file.At(patches.Line()), patches.Value)
	}
	// The arguments are a map up to v1beta3 and a list from v1beta4.
	args := object.Get("nodeRegistration", "kubeletExtraArgs")
	value := args.Get(infraFlag)
	for _, arg := range args.Items() {
		if arg.Text("name") == infraFlag {
			value = arg.Get("value")
		}
	}
	if value.Empty() {
		return
	}
	image, err := ref.Parse(value.Value)
	if err != nil {
		out.Errorf("%s: %w\n  hint: correct %s, or remove it", file.At(value.Line()), err, infraFlag)
		return
	}
	out.Add(&source.Finding{
		Ref: image, Spelling: value.Value, Origin: file.Origin(value.Line(), "pause-flag", infraFlag),
		Roles: []record.Role{{Kind: record.RolePause, Runtime: runtimes.Kubelet}}, Place: &source.Value{File: file, Node: value},
	})
}

func (r *reader) finish(all *source.Found) {
	configs := source.Facts[config](all)
	members := source.Facts[member](all)
	switch {
	case len(configs) > 0:
	case len(r.versions) > 0 || r.binary != nil:
		flag := "--kubernetes"
		if len(r.versions) == 0 {
			flag = "--kubeadm"
		}
		configs = []config{{file: &source.File{Input: source.Input{Path: flag, Name: flag}}}}
		all.Notef(source.Unmoved, "there is no ClusterConfiguration among the inputs, so kubeadm still pulls from the internet\n  hint: add one, from 'kubeadm config print init-defaults'")
	case len(members) > 0:
		all.Notef(source.Warning, "%s: there is no ClusterConfiguration, so kubeadm's own images are not listed\n  hint: add the cluster's config, or --kubernetes VERSION", members[0].origin)
	}
	for _, c := range configs {
		r.read(c, all)
	}
}

func (c config) origin(detail string) record.Origin {
	line := 0
	if at := cmp.Or(c.node.Get("kubernetesVersion"), c.node); at != nil {
		line = at.Line()
	}
	return c.file.Origin(line, "kubeadm", detail)
}

const binaryHint = "pass the kubeadm binary that the site will use, with --kubeadm PATH"

func (r *reader) read(c config, all *source.Found) {
	p := &place{config: c, mapping: r.env.Mapping}
	written := c.node.Text("kubernetesVersion")
	var versions []version
	own, exact := parseVersion(written)
	if exact {
		versions = append(versions, own)
	}
	for _, s := range r.versions {
		if v, _ := parseVersion(s); !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	label := cmp.Or(written, "absent")
	switch {
	case len(versions) == 0 && r.binary == nil:
		all.Errorf("%s: kubernetesVersion is %s, which does not tell the image tags\n  hint: write an exact version such as v1.34.3, give one with --kubernetes, or %s", c.origin(""), label, binaryHint)
		return
	case len(versions) == 0:
		v, err := r.binary.version()
		if err != nil {
			all.Errorf("%w\n  hint: %s", err, binaryHint)
			return
		}
		versions = append(versions, v)
	case exact && len(versions) > 1:
		all.Notef(source.Info, "%s: the config says %s and --kubernetes another version; the images of both are listed", c.origin(""), written)
	}
	if !exact && c.node != nil {
		p.pin = "v" + versions[0].String()
		all.Notef(source.Info, "%s: kubernetesVersion is %s; taking it for %s", c.origin(""), label, p.pin)
	}
	for _, v := range versions {
		built, doubt, err := lookUp(v)
		if r.binary != nil {
			doubt = ""
			built, err = r.binary.release(v)
		}
		if err != nil {
			all.Errorf("%s: %w\n  hint: %s", c.origin(""), err, binaryHint)
			continue
		}
		if doubt != "" {
			all.Notef(source.Warning, "%s: %s\n  hint: %s", c.origin(""), doubt, binaryHint)
		}
		r.list(p, v, built, all)
	}
}
