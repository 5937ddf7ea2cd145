package rewrite

// This file has the objects that point a cluster at the images which airgap has built.

import (
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// With these a cluster notices by itself that a later bundle has moved a catalog's tag.
	pollInterval = "10m"
	pollMinutes  = 10

	updateServiceNamespace = "openshift-update-service"
	// updateServiceReplicas is what OpenShift's manual gives.
	updateServiceReplicas = 2

	disableBuiltIns = `oc patch operatorhub cluster --type merge -p '{"spec":{"disableAllDefaultSources":true}}'`
)

// addCatalogs gives each name to the newest bundle's catalog, so that a cluster moves on to its next version's.
func (c *ClusterConfig) addCatalogs(options ClusterOptions) {
	taken := takenNames{}
	var builtIns []string
	for _, image := range options.Bundles.Catalogs() {
		name := siteName(options.Mapping, image)
		for _, object := range taken.claim(image.Catalog.Sources) {
			c.addCatalogSource(object, name)
			if object.BuiltIn {
				builtIns = append(builtIns, object.Name)
			}
		}
		if options.ICSP {
			continue // a cluster that old has no ClusterCatalog
		}
		for _, object := range taken.claim(image.Catalog.ClusterCatalogs) {
			c.addClusterCatalog(object, name)
		}
	}
	if len(builtIns) > 0 {
		c.warn("OpenShift puts back its own "+strings.Join(builtIns, " and ")+" until its built-in catalogs are off",
			"before you apply this for the first time, run: "+disableBuiltIns)
	}
}

// takenNames are NAMESPACE/NAME. A ClusterCatalog has no namespace.
type takenNames map[string]bool

// claim returns the objects whose names were still free.
func (taken takenNames) claim(objects []record.CatalogSource) []record.CatalogSource {
	var free []record.CatalogSource
	for _, object := range objects {
		if key := object.Namespace + "/" + object.Name; !taken[key] {
			taken[key] = true
			free = append(free, object)
		}
	}
	return free
}

// siteName has a tag if the image has one, and else the digest that it has in the site.
func siteName(mapping *ref.Mapping, image record.Image) ref.Ref {
	name, _ := mapping.Target(image.Ref) // the mapping has been checked
	if name.Digest != "" {
		name.Tag = ""
		name.Digest = image.Digest
	}
	return name
}

func (c *ClusterConfig) addCatalogSource(object record.CatalogSource, image ref.Ref) {
	spec := map[string]any{}
	if image.Digest == "" {
		spec["updateStrategy"] = map[string]any{"registryPoll": map[string]any{"interval": pollInterval}}
	}
	maps.Copy(spec, object.Spec)
	spec["sourceType"] = "grpc"
	spec["image"] = image.String()
	c.addObject("operators.coreos.com/v1alpha1", "CatalogSource", object, spec)
}

func (c *ClusterConfig) addClusterCatalog(object record.CatalogSource, image ref.Ref) {
	from := map[string]any{"ref": image.String()}
	if image.Digest == "" {
		from["pollIntervalMinutes"] = pollMinutes
	}
	spec := map[string]any{}
	maps.Copy(spec, object.Spec)
	spec["source"] = map[string]any{"type": "Image", "image": from}
	c.addObject("olm.operatorframework.io/v1", "ClusterCatalog", object, spec)
}

func (c *ClusterConfig) addObject(apiVersion, kind string, named record.CatalogSource, spec map[string]any) {
	metadata := map[string]any{"name": named.Name}
	if named.Namespace != "" {
		metadata["namespace"] = named.Namespace
	}
	if len(named.Labels) > 0 {
		metadata["labels"] = named.Labels
	}
	c.Objects = append(c.Objects, map[string]any{
		"apiVersion": apiVersion,
		"kind":       kind,
		"metadata":   metadata,
		"spec":       spec,
	})
}

// addUpdateService names the newest graph data by its digest, since the service reads it only when its pods start.
func (c *ClusterConfig) addUpdateService(options ClusterOptions) {
	data, found := graphData(options.Bundles)
	if !found {
		return
	}
	releases := options.Bundles.Releases()
	if len(releases) == 0 {
		c.warn("the bundles have the update graph's data and no release, so no UpdateService is printed",
			"give the bundle with the releases as well")
		return
	}
	payload, _ := options.Mapping.Target(releases[len(releases)-1].Ref)
	// A registry that takes no sparse index has another digest.
	if len(data.Sparse) == 0 {
		data.Ref.Digest = data.Digest
	}
	c.Objects = append(c.Objects, map[string]any{
		"apiVersion": "updateservice.operator.openshift.io/v1",
		"kind":       "UpdateService",
		"metadata":   map[string]any{"name": "airgap", "namespace": updateServiceNamespace},
		"spec": map[string]any{
			"replicas":       updateServiceReplicas,
			"releases":       payload.Repository(),
			"graphDataImage": siteName(options.Mapping, data).String(),
		},
	})
}

func graphData(bundles record.Set) (record.Image, bool) {
	for _, rec := range slices.Backward(bundles) {
		for _, image := range rec.Images {
			if slices.Contains(image.Roles, record.Role{Kind: record.RoleGraphData}) {
				return image, true
			}
		}
	}
	return record.Image{}, false
}
