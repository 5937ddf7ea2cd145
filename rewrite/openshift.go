package rewrite

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// mirrorSetsSince is the first minor release of OpenShift 4 that has ImageDigestMirrorSet and ImageTagMirrorSet.
	mirrorSetsSince = 13
	// nameHashBytes is enough to keep a cluster's few sets of rules apart, and leaves a name that can be typed.
	nameHashBytes = 6
)

// ruleKind is a kind of object that holds mirror rules.
type ruleKind struct{ apiVersion, kind, rulesKey string }

var (
	contentSourcePolicy = ruleKind{
		apiVersion: "operator.openshift.io/v1alpha1",
		kind:       "ImageContentSourcePolicy",
		rulesKey:   "repositoryDigestMirrors",
	}
	digestMirrorSet = ruleKind{
		apiVersion: "config.openshift.io/v1",
		kind:       "ImageDigestMirrorSet",
		rulesKey:   "imageDigestMirrors",
	}
	tagMirrorSet = ruleKind{
		apiVersion: "config.openshift.io/v1",
		kind:       "ImageTagMirrorSet",
		rulesKey:   "imageTagMirrors",
	}
)

// ClusterOptions say how an OpenShift or OKD 4 cluster is to reach the site's registry.
type ClusterOptions struct {
	Mapping *ref.Mapping
	Bundles record.Set
	// ICSP asks for an ImageContentSourcePolicy, which is all that a cluster before 4.13 has.
	ICSP bool
	// NeverContactSource ends the fallback to the internet. It is not the default, since a cluster stops
	// applying rules when two disagree on that for one source, and those of the installer and oc-mirror allow it.
	NeverContactSource bool
}

// ClusterConfig is what a cluster needs.
type ClusterConfig struct {
	// Objects are Kubernetes objects, and YAML is the stream of them.
	Objects  []map[string]any
	YAML     string
	Warnings []string
}

// ConfigureCluster returns the mirror rules for every image in the bundles, the releases' signatures, and the objects
// for the catalogs and the update service.
func ConfigureCluster(options ClusterOptions) (*ClusterConfig, error) {
	if err := options.Mapping.Check(options.Bundles.Refs()); err != nil {
		return nil, err
	}
	config := &ClusterConfig{Objects: []map[string]any{}}
	if options.ICSP {
		config.addContentSourcePolicy(options)
	} else {
		config.addMirrorSets(options)
	}
	for _, release := range options.Bundles.Releases() {
		if !options.ICSP && release.Before(4, mirrorSetsSince) {
			config.warn(
				fmt.Sprintf("a cluster of release %s does not know these kinds of object", release.Version),
				fmt.Sprintf("add --icsp for a cluster before 4.%d", mirrorSetsSince))
		}
		config.addSignatures(release)
	}
	config.addCatalogs(options)
	config.addUpdateService(options)
	if len(config.Objects) == 0 {
		config.warn(fmt.Sprintf("every image in the bundle has its name in %s already, so no rule is needed",
			options.Mapping.Registry()), "")
	}
	return config, config.encode()
}

// encode sets YAML.
func (c *ClusterConfig) encode() error {
	for _, object := range c.Objects {
		document, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		c.YAML += "---\n" + string(document)
	}
	return nil
}

// warn adds a warning. The fix may be empty.
func (c *ClusterConfig) warn(message, fix string) {
	c.Warnings = append(c.Warnings, hint.Format(message, fix))
}

func (c *ClusterConfig) addMirrorSets(options ClusterOptions) {
	all := options.Bundles.Refs()
	var tagged []ref.Ref
	for _, image := range all {
		if image.Tag != "" {
			tagged = append(tagged, image)
		}
	}
	// An image that was bundled by tag can be pulled by digest too, as a payload always is.
	c.addRules(digestMirrorSet, mirrorsOf(options.Mapping, all), options.NeverContactSource)
	c.addRules(tagMirrorSet, mirrorsOf(options.Mapping, tagged), options.NeverContactSource)
}

func (c *ClusterConfig) addContentSourcePolicy(options ClusterOptions) {
	all := options.Bundles.Refs()
	c.addRules(contentSourcePolicy, mirrorsOf(options.Mapping, all), false)

	var uncovered []ref.Ref
	for _, name := range all {
		image, _ := options.Bundles.Find(name)
		pulledByDigest := name.Digest != "" || slices.ContainsFunc(image.Roles, isPayload)
		isPrinted := image.Catalog != nil || name.Host == record.BuiltHost
		if !pulledByDigest && !isPrinted && !options.Mapping.Contains(name) {
			uncovered = append(uncovered, name)
		}
	}
	if len(uncovered) > 0 {
		c.warn(
			fmt.Sprintf("an ImageContentSourcePolicy covers no pull by tag; images named so: %d, such as %s",
				len(uncovered), uncovered[0]),
			"point their manifests at the registry with 'airgap rewrite'")
	}
}

// mirrorsOf returns a rule for each repository that moves. One for a whole host would also catch the
// images that the cluster gets from another mirror. Mapping.Check must have passed the sources.
func mirrorsOf(mapping *ref.Mapping, sources []ref.Ref) []manifests.Mirror {
	var mirrors []manifests.Mirror
	for _, source := range sources {
		target, _ := mapping.Target(source)
		if target != source {
			mirrors = append(mirrors, manifests.Mirror{Source: source.Repository(), Mirror: target.Repository()})
		}
	}
	slices.SortFunc(mirrors, func(a, b manifests.Mirror) int { return cmp.Compare(a.Source, b.Source) })
	return slices.Compact(mirrors)
}

func (c *ClusterConfig) addRules(kind ruleKind, mirrors []manifests.Mirror, neverContactSource bool) {
	if len(mirrors) == 0 {
		return
	}
	var rules []map[string]any
	for _, mirror := range mirrors {
		rule := map[string]any{"source": mirror.Source, "mirrors": []string{mirror.Mirror}}
		if neverContactSource {
			rule["mirrorSourcePolicy"] = "NeverContactSource"
		}
		rules = append(rules, rule)
	}
	c.Objects = append(c.Objects, map[string]any{
		"apiVersion": kind.apiVersion,
		"kind":       kind.kind,
		"metadata": map[string]any{
			"name":   nameFor(mirrors),
			"labels": map[string]string{"app.kubernetes.io/managed-by": "airgap"},
		},
		"spec": map[string]any{kind.rulesKey: rules},
	})
}

// nameFor names an object for its rules, so that applying it never replaces other rules.
func nameFor(mirrors []manifests.Mirror) string {
	hash := sha256.New()
	for _, mirror := range mirrors {
		hash.Write([]byte(mirror.Source + " " + mirror.Mirror + "\n"))
	}
	return fmt.Sprintf("airgap-%x", hash.Sum(nil)[:nameHashBytes])
}

// addSignatures adds the ConfigMap in which a cluster looks for a release's signatures.
func (c *ClusterConfig) addSignatures(release record.Release) {
	if len(release.Signatures) == 0 {
		c.warn(
			"the bundle has no signature for release "+release.Version+
				", so a cluster can install it but will refuse to upgrade to it",
			"bundle it again with --signature-store")
		return
	}
	name := strings.Replace(release.Digest, ":", "-", 1)
	signatures := map[string][]byte{}
	for i, signature := range release.Signatures {
		signatures[fmt.Sprintf("%s-%d", name, i+1)] = signature
	}
	c.Objects = append(c.Objects, map[string]any{
		"apiVersion": "v1",
		"kind":       "ConfigMap",
		"metadata": map[string]any{
			"name":      name,
			"namespace": "openshift-config-managed",
			"labels":    map[string]string{"release.openshift.io/verification-signatures": ""},
		},
		"binaryData": signatures,
	})
}
