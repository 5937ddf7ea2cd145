package operator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	cnpg     = "ghcr.io/cloudnative-pg/cloudnative-pg:1.25.1"
	postgres = "ghcr.io/cloudnative-pg/postgresql:17.4"
	bouncer  = "ghcr.io/cloudnative-pg/pgbouncer:1.24.0"
	cluster  = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: db}, spec: {instances: 1}}"

	victoria = "docker.io/victoriametrics/operator:v0.74.1"
	tigera   = "quay.io/tigera/operator:v1.38.0"
)

// deployment returns one with a container, which may have more fields.
func deployment(image string, more ...string) string {
	text := `apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec:
  template:
    spec:
      containers:
        - name: manager
          image: ` + image + "\n"
	for _, field := range more {
		text += "          " + field + "\n"
	}
	return text
}

func resource(apiVersion, kind, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: default}\nspec: %s\n", apiVersion, kind, spec)
}

func scan(t *testing.T, o manifests.Options, documents ...string) scantest.Result {
	t.Helper()
	scantest.Files(t, "-- in.yaml --\n"+strings.Join(documents, "\n---\n"))
	return scantest.Scan(t, o)
}

func TestListedImages(t *testing.T) {
	for name, test := range map[string]struct {
		documents []string
		optional  bool
		want      []string
	}{
		"always started": {
			documents: []string{deployment("quay.io/jetstack/cert-manager-controller:v1.16.2")},
			want: []string{
				"quay.io/jetstack/cert-manager-acmesolver:v1.16.2",
				"quay.io/jetstack/cert-manager-controller:v1.16.2",
			},
		},
		"a flag in two words replaces it": {
			documents: []string{deployment("quay.io/jetstack/cert-manager-controller:v1.16.2",
				"args: [--acme-http01-solver-image, 'acme.io/solver:1']")},
			want: []string{"acme.io/solver:1", "quay.io/jetstack/cert-manager-controller:v1.16.2"},
		},
		"a ConfigMap replaces it": {
			documents: []string{
				deployment("quay.io/argoproj/workflow-controller:v3.6.0"),
				`{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {executor: "image: acme.io/argoexec:1"}}`,
			},
			want: []string{"acme.io/argoexec:1", "quay.io/argoproj/workflow-controller:v3.6.0"},
		},
		"default of a resource": {
			documents: []string{deployment(cnpg), cluster},
			want:      []string{cnpg, postgres},
		},
		"another build of the release": {
			documents: []string{deployment(cnpg + "-ubi9"), cluster},
			want:      []string{cnpg + "-ubi9", postgres},
		},
		"the resource names its own": {
			documents: []string{
				deployment(cnpg),
				resource("postgresql.cnpg.io/v1", "Cluster", "{imageName: 'acme.io/pg:1'}"),
			},
			want: []string{"acme.io/pg:1", cnpg},
		},
		"a variable from a ConfigMap": {
			documents: []string{
				deployment(cnpg, "envFrom: [{configMapRef: {name: c}}]"),
				`{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {POSTGRES_IMAGE_NAME: "acme.io/pg:1"}}`,
				cluster,
			},
			want: []string{"acme.io/pg:1", cnpg},
		},
		"all defaults": {
			documents: []string{deployment(cnpg)},
			optional:  true,
			want:      []string{cnpg, bouncer, postgres},
		},
		"a kind of the same name": {
			documents: []string{resource("cluster.x-k8s.io/v1beta1", "Cluster", "{}")},
		},
		"a repository takes the built-in tag": {
			documents: []string{
				deployment(victoria),
				resource("operator.victoriametrics.com/v1beta1", "VMSingle", "{image: {repository: acme.io/single}}"),
			},
			want: []string{"acme.io/single:v1.148.0", victoria},
		},
		"a tag needs no operator": {
			documents: []string{
				resource("operator.victoriametrics.com/v1beta1", "VMSingle", "{image: {tag: v1.100.0}}"),
			},
			want: []string{"docker.io/victoriametrics/victoria-metrics:v1.100.0"},
		},
		"a version is a tag": {
			documents: []string{resource("grafana.integreatly.org/v1beta1", "Grafana", "{version: 11.0.0}")},
			want:      []string{"docker.io/grafana/grafana:11.0.0"},
		},
		"a version is an image with no tag": {
			documents: []string{resource("grafana.integreatly.org/v1beta1", "Grafana", "{version: acme.io/grafana}")},
			want:      []string{"acme.io/grafana:latest"},
		},
		"a version is an image": {
			documents: []string{
				resource("grafana.integreatly.org/v1beta1", "Grafana", "{version: 'acme.io/grafana:1'}"),
			},
			want: []string{"acme.io/grafana:1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := scan(t, manifests.Options{Optional: test.optional}, test.documents...)
			result.WantImages(test.want...)
			result.WantNoGap()
		})
	}
}

func TestGaps(t *testing.T) {
	for name, test := range map[string]struct {
		documents []string
		optional  bool
		code      record.GapCode
		text      string
	}{
		"no resource": {
			documents: []string{deployment(cnpg)},
			code:      record.GapOperatorImages,
			text:      "add --optional",
		},
		"no resource to give the tags": {
			documents: []string{deployment("docker.elastic.co/eck/eck-operator:3.0.0")},
			optional:  true,
			code:      record.GapOperatorImages,
			text:      "add the resources as inputs, since they give the tags",
		},
		"no operator": {
			documents: []string{cluster},
			code:      record.GapOperatorImages,
			text:      "CloudNativePG chooses the version of postgresql, and is not among the inputs",
		},
		"another resource's image does not close it": {
			documents: []string{cluster, resource("postgresql.cnpg.io/v1", "Cluster", "{imageName: '"+postgres+"'}")},
			code:      record.GapOperatorImages,
			text:      "set spec.imageName",
		},
		"unknown release": {
			documents: []string{deployment("ghcr.io/cloudnative-pg/cloudnative-pg:9.0.0"), cluster},
			code:      record.GapUnknownVersion,
			text:      "which version of postgresql is built into CloudNativePG 9.0.0",
		},
		"unknown release, and no resource": {
			documents: []string{deployment("ghcr.io/cloudnative-pg/cloudnative-pg:9.0.0")},
			code:      record.GapUnknownVersion,
			text:      "built into CloudNativePG 9.0.0",
		},
		"no release": {
			documents: []string{deployment("quay.io/jetstack/cert-manager-controller:canary")},
			code:      record.GapUnknownVersion,
			text:      "does not tell its release",
		},
		"a version of the product that is not built in": {
			documents: []string{
				deployment("ghcr.io/controlplaneio-fluxcd/flux-operator:v0.58.1"),
				resource("fluxcd.controlplane.io/v1", "FluxInstance", "{distribution: {version: 9.x}}"),
			},
			code: record.GapUnknownVersion,
			text: `no built-in version that matches "9.x"`,
		},
		"a setting that is not followed": {
			documents: []string{
				deployment(tigera),
				resource("operator.tigera.io/v1", "Installation", "{imagePath: acme}"),
			},
			code: record.GapOperatorImages,
			text: "spec.imagePath of this Installation changes the images",
		},
		"a variable from a Secret": {
			documents: []string{
				deployment(cnpg, "env: [{name: POSTGRES_IMAGE_NAME, valueFrom: {secretKeyRef: {name: s, key: k}}}]"),
				cluster,
			},
			code: record.GapOperatorImages,
			text: "POSTGRES_IMAGE_NAME, whose value is not among the inputs",
		},
		"a placeholder for a tag": {
			documents: []string{resource("grafana.integreatly.org/v1beta1", "Grafana", "{version: '${VERSION}'}")},
			code:      record.GapPlaceholder,
			text:      "grafana:${VERSION}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			scan(t, manifests.Options{Optional: test.optional}, test.documents...).WantGap(test.code, test.text)
		})
	}
}

func TestImagesCloseGaps(t *testing.T) {
	scan(t, manifests.Options{Paths: []string{"."}, Images: []string{postgres}}, cluster).WantNoGap()
	scan(t, manifests.Options{Paths: []string{"."}, Images: []string{postgres, bouncer}}, deployment(cnpg)).WantNoGap()
}

func TestObjectThatHasTheImageMustBeAmongTheInputs(t *testing.T) {
	const api = "postgresql.cnpg.io/v1"
	user := resource(api, "Cluster", "{imageCatalogRef: {kind: ImageCatalog, name: default, major: 17}}")
	scan(t, manifests.Options{}, deployment(cnpg), user).
		WantGap(record.GapOperatorImages, "takes its image from the ImageCatalog default")

	catalog := resource(api, "ImageCatalog", "{images: [{major: 17, image: '"+postgres+"'}]}")
	result := scan(t, manifests.Options{}, deployment(cnpg), user, catalog)
	result.WantImages(cnpg, postgres)
	result.WantNoGap()
}

func TestUsersRulesGoFirst(t *testing.T) {
	for name, test := range map[string]struct {
		rule string
		want []string
	}{
		"by the entry's name": {`{name: cloudnative-pg, match: {kind: Nothing}}`, []string{cnpg}},
		"for the resource": {
			`{name: mine, match: {kind: Cluster}, images: [{field: spec.imageName, default: "acme.io/pg:1"}]}`,
			[]string{"acme.io/pg:1", cnpg},
		},
	} {
		t.Run(name, func(t *testing.T) {
			input := deployment(cnpg) + "---\n" + cluster
			scantest.Files(t, "-- rules.yaml --\nrules: ["+test.rule+"]\n-- in.yaml --\n"+input)
			result := scantest.Scan(t, manifests.Options{Paths: []string{"in.yaml"}, Rules: []string{"rules.yaml"}})
			result.WantImages(test.want...)
			result.WantNoGap()
		})
	}
}

func TestMovingTag(t *testing.T) {
	const moving = "ghcr.io/cloudnative-pg/cloudnative-pg:1.24"
	result := scan(t, manifests.Options{}, deployment(moving), cluster)
	result.WantImages(moving, "ghcr.io/cloudnative-pg/postgresql:17.5")
	result.WantGap(record.GapUnknownVersion, "the images of 1.24.4 are listed")
}
