// Package flux works out what Flux would install: the paths of Kustomizations, and the charts of HelmReleases.
package flux

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format leaves each object to be searched as well. That stands for what cannot be built or rendered.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
		spec := object.Get("spec")
		switch group + "/" + object.Text("kind") {
		case "kustomize.toolkit.fluxcd.io/Kustomization":
			// One with no source is a patch of another.
			if spec.Get("sourceRef") != nil {
				out.Ask(newKustomization(env, source.NewInstaller(file, object)))
			}
		case "helm.toolkit.fluxcd.io/HelmRelease":
			if spec.Text("chart", "spec", "chart") != "" || spec.Get("chartRef") != nil {
				out.Ask(&helmRelease{Installer: source.NewInstaller(file, object), spec: spec})
			}
		case "fluxcd.controlplane.io/FluxInstance":
			if spec.Get("sync") != nil {
				out.Ask(&instance{Installer: source.NewInstaller(file, object), sync: spec.Get("sync")})
			}
		case "fluxcd.controlplane.io/ResourceSet":
			reportTemplate(source.NewInstaller(file, object), out)
		}
		recordAddress(env, file, object, out)
		return false
	}
	return source.Format{Object: read}
}

// callsForImage matches the words of an image, and of the objects that install some.
var callsForImage = regexp.MustCompile(`(?i)image|kind: *(?:HelmRelease|Kustomization)`)

// reportTemplate is for a ResourceSet. The objects under its "resources" are read like any others.
func reportTemplate(set *source.Installer, out *source.Found) {
	if callsForImage.MatchString(set.Node.Text("spec", "resourcesTemplate")) {
		install.Missing(set, hint.Errorf("airgap does not fill in its resourcesTemplate").
			WithFix("name the output of 'flux-operator build resourceset' as an input, and accept this gap"), out)
	}
}

// addressFields give the field in which an object names a server, by its API group and kind.
var addressFields = map[string]string{
	"source.toolkit.fluxcd.io/HelmRepository": "url",
	"source.toolkit.fluxcd.io/GitRepository":  "url",
	"source.toolkit.fluxcd.io/OCIRepository":  "url",
	"source.toolkit.fluxcd.io/Bucket":         "endpoint",
	"image.toolkit.fluxcd.io/ImageRepository": "image",
	"fluxcd.controlplane.io/FluxInstance":     "distribution.artifact",
}

// recordAddress is for the objects that Flux polls, whether or not anything uses them.
func recordAddress(env *source.Env, file *source.File, object *yamldoc.Node, out *source.Found) {
	group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
	field, isPolled := addressFields[group+"/"+object.Text("kind")]
	if !isPolled {
		return
	}
	address := object.Get("spec").Get(strings.Split(field, ".")...)
	if address.Empty() || source.IsTrue(object.Text("spec", "suspend")) {
		return
	}
	if object.Text("kind") == "GitRepository" {
		_, isOwn := install.Repository{Address: address.Value, File: file}.OwnTree(env)
		if isOwn || isBootstrap(file, object.Text("metadata", "name")) {
			return
		}
	}
	out.Addresses = append(out.Addresses, source.Address{At: file.Origin(address.Line(), "", ""), URL: address.Value})
}

// isBootstrap reports whether a source is the one that 'flux bootstrap' or the Flux operator makes for the repository
// that holds it. That is so whatever its address is, since a checkout may be a fork or a download.
func isBootstrap(file *source.File, name string) bool { return name == "flux-system" && !file.Fetched }

// referenceAt reads a sourceRef, a chartRef or an item of valuesFrom.
func referenceAt(node *yamldoc.Node) install.Reference {
	return install.Reference{Kind: node.Text("kind"), Namespace: node.Text("namespace"), Name: node.Text("name")}
}
