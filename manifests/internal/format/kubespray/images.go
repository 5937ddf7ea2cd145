package kubespray

// This file lists the images that an inventory decides.

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	rule        = "kubespray"
	repoSuffix  = "_image_repo"
	tagSuffix   = "_image_tag"
	kubeRepo    = "kube_image_repo"
	kubeadmRepo = "kubeadm_image_repo"
	kubeVersion = "kube_version"
)

// registries are the variables with which the names of all images start, and their defaults.
var registries = map[string]string{
	kubeRepo:            "registry.k8s.io",
	"gcr_image_repo":    "gcr.io",
	"docker_image_repo": "docker.io",
	"quay_image_repo":   "quay.io",
	"github_image_repo": "ghcr.io",
}

var kubernetesImages = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"}

// cluster is an inventory, and the place of its images.
type cluster struct {
	env       *source.Env
	main      *source.File
	inventory *ansible.Inventory
	hosts     []*ansible.Host
	// repositories say how each image comes by its repository.
	repositories map[*source.Finding]repository
}

// repository is a template, to be filled in with a host's variables.
type repository struct {
	host     *ansible.Host
	template string
}

func readInventory(env *source.Env, parts []ansible.Part, parser ansible.Parser, out *source.Found) {
	c := &cluster{
		env:          env,
		main:         parts[0].File,
		inventory:    ansible.New(),
		repositories: map[*source.Finding]repository{},
	}
	for _, p := range parts {
		if err := p.AddTo(c.inventory, parser); err != nil {
			out.Fail(err)
			return
		}
	}
	if c.main.Path != source.Stdin && parts[0].Form != ansible.ExtraVariables {
		folders := ansible.Folders{Base: parts[0].Base, Near: c.main.Input, Files: env.Files, Parser: parser}
		c.inventory.ReadFolders(folders, out, clusterGroup, oldClusterGroup)
	}
	common := clusterGroup
	if len(ansible.GroupFiles(parts[0].Base, oldClusterGroup)) > 0 {
		common = oldClusterGroup
	}
	c.hosts = c.inventory.Resolve(common)
	out.Read = append(out.Read, c.inventory.Files...)
	out.Sensitive = append(out.Sensitive, c.inventory.Files...)
	out.Settings = append(out.Settings, c)
	for _, host := range c.hosts {
		c.addKubernetes(host, out)
		c.addOverrides(host, out)
	}
	c.gapRelease(parts[0], out)
}

// render fills a template in. changed are values that take the place of the host's own.
func render(template string, host *ansible.Host, changed map[string]string) (string, error) {
	return ansible.Render(yamldoc.Raw(template), func(name string) *yamldoc.Node {
		variable := host.Variable(name)
		switch {
		case changed[name] != "":
			return yamldoc.Raw(changed[name])
		case variable != nil:
			return variable.Value
		case name == kubeadmRepo:
			return yamldoc.Raw(expression(kubeRepo))
		case registries[name] != "":
			return yamldoc.Raw(registries[name])
		}
		return nil
	})
}

func expression(variable string) string { return "{{ " + variable + " }}" }

// kubernetesTag returns the tag of a host's version of Kubernetes, or "".
func kubernetesTag(host *ansible.Host) string {
	text, _ := render(expression(kubeVersion), host, nil)
	if _, _, isExact := version.ParseExact(text); !isExact {
		return ""
	}
	return "v" + strings.TrimPrefix(text, "v")
}

func (c *cluster) addKubernetes(host *ansible.Host, out *source.Found) {
	tag := kubernetesTag(host)
	if tag == "" {
		return
	}
	for _, name := range kubernetesImages {
		c.add(repository{host, expression(kubeadmRepo) + "/" + name}, tag, host.Variable(kubeVersion), out)
	}
}

// addOverrides lists the images for which the inventory sets NAME_image_repo and NAME_image_tag.
func (c *cluster) addOverrides(host *ansible.Host, out *source.Found) {
	for _, name := range host.Names() {
		stem := strings.TrimSuffix(strings.TrimSuffix(name, repoSuffix), tagSuffix)
		repo := host.Variable(stem + repoSuffix)
		tag := host.Variable(stem + tagSuffix)
		isPrefix := registries[name] != "" || name == kubeadmRepo
		if stem == name || isPrefix || name != cmp.Or(repo, tag).Name {
			continue
		}
		tagText, _ := render(expression(stem+tagSuffix), host, nil) // it may need a default of the release's
		if repo == nil || tagText == "" {
			gapIncomplete(host, stem, tagText, cmp.Or(repo, tag), out)
			continue
		}
		c.add(repository{host, expression(name)}, tagText, repo, out)
	}
}

func gapIncomplete(host *ansible.Host, stem, tag string, at *ansible.Variable, out *source.Found) {
	wanted := "*:" + cmp.Or(tag, "*")
	if name, err := render(expression(stem+repoSuffix), host, nil); err == nil {
		wanted = "*" + name[strings.LastIndexByte(name, '/')+1:]
	}
	out.Gapf(record.GapIncompleteName, at.File.Origin(at.Line, "", ""),
		"the image of %s is not listed, since kubespray supplies part of its name", at.Name).
		WithFix("set both %s and %s, or add kubespray's list", stem+repoSuffix, stem+tagSuffix).
		Unless(wanted)
}

func (c *cluster) add(r repository, tag string, at *ansible.Variable, out *source.Found) {
	origin := at.File.Origin(at.Line, rule, at.Name)
	name, err := render(r.template, r.host, nil)
	image, nameErr := ref.Parse(name + ":" + tag)
	if err = cmp.Or(err, nameErr); err != nil {
		out.Gapf(record.GapPlaceholder, origin, "an image of %s is not listed: %s", at.Name, err).
			WithFix("write its name out; or add it with --image, and accept this gap")
		return
	}
	for listed := range c.repositories {
		if listed.Ref == image && listed.Origin == origin {
			return // for another host
		}
	}
	finding := &source.Finding{Ref: image, Origin: origin, Place: c}
	c.repositories[finding] = r
	out.Add(finding)
}

// gapRelease asks for the release's list, which has the images of every feature, whether it is on or off.
func (c *cluster) gapRelease(main ansible.Part, out *source.Found) {
	command := []string{"contrib/offline/generate_list.sh"}
	if main.Form == ansible.INIInventory || main.Form == ansible.YAMLInventory {
		command = append(command, "-i", quote(c.main.Label()))
	}
	// The script's play is for localhost, which has the variables of no group.
	host := c.hosts[0]
	for _, name := range host.Names() {
		choosesImage := strings.HasSuffix(name, "_version") || strings.Contains(name, "_image_")
		file := host.Variable(name).File
		extra := "-e " + quote("@"+file.Label())
		isInventory := file == c.main && main.Form < ansible.ExtraVariables
		if choosesImage && !isInventory && !slices.Contains(command, extra) {
			command = append(command, extra)
		}
	}
	tag := kubernetesTag(host)
	if tag != "" && host.Variable(kubeVersion).File == c.main {
		command = append(command, "-e "+kubeVersion+"="+quote(host.Variable(kubeVersion).Value.Value))
	}
	out.Gapf(record.GapUnknownVersion, c.main.Whole(),
		"kubespray pulls images that depend on its release, which an inventory does not name").
		WithFix("in your kubespray, run %s, and name contrib/offline/temp/images.list as an input",
			strings.Join(command, " ")).
		Unless("*/kube-apiserver:"+cmp.Or(tag, "*"), "*/cluster-proportional-autoscaler*")
	out.Notef(source.Unmoved, "%s: the hosts download programs and packages too", c.main.Label()).
		WithFix("serve the files of kubespray's files.list in the site, and set their addresses in offline.yml")
}

func quote(path string) string { return hint.Quoted(filepath.ToSlash(path)) }
