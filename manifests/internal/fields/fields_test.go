package fields

import (
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func newFile(name, text string) *source.File {
	return &source.File{Input: source.Input{Path: name, Name: name}, Text: text}
}

// search searches a YAML text, with the user's rules in the other texts.
func search(t *testing.T, input string, userRules ...string) *source.Found {
	t.Helper()
	var ruleFiles []*source.File
	for _, text := range userRules {
		ruleFiles = append(ruleFiles, newFile("rules.yaml", text))
	}
	finder, err := New(nil, ruleFiles...)
	if err != nil {
		t.Fatal(err)
	}
	roots, err := yamldoc.Parse(input)
	if err != nil {
		t.Fatal(err)
	}
	var out source.Found
	finder.Search(newFile("in.yaml", input), roots, &out)
	return &out
}

// result is what a search gives, as text.
type result struct {
	images, warnings, errors []string
}

func summarize(found *source.Found) result {
	var r result
	for _, finding := range found.Findings {
		r.images = append(r.images, describeImage(finding.Ref.String(), !finding.Likely))
	}
	for _, gap := range found.Gaps {
		r.warnings = append(r.warnings, hint.Format(gap.String(), gap.Fix))
	}
	for _, note := range found.Notes {
		if note.Level == source.Warning {
			r.warnings = append(r.warnings, hint.Format(note.Message, note.Fix))
		}
	}
	for _, err := range found.Errors {
		r.errors = append(r.errors, hint.Text(err))
	}
	return r
}

func describeImage(image string, certain bool) string {
	if certain {
		return image + " (certain)"
	}
	return image + " (likely)"
}

// checkExamples runs examples that belong to no single rule.
func checkExamples(t *testing.T, examples map[string]example, userRules ...string) {
	t.Helper()
	for name, e := range examples {
		if got := summarize(search(t, e.input, userRules...)); !got.fits(e) {
			t.Errorf("%s: got %q, want %+v", name, got, e)
		}
	}
}

func TestWhereTheSearchGoes(t *testing.T) {
	const shop = "quay.io/acme/shop:1"
	checkExamples(t, map[string]example{
		"status":         {input: `{kind: Shop, status: {image: "quay.io/acme/shop:1"}}`},
		"description":    {input: `description: quay.io/acme/shop:1`},
		"labels":         {input: `labels: {image: "quay.io/acme/shop:1"}`},
		"annotation":     {input: `{kind: Shop, annotations: {image: "quay.io/acme/shop:1"}}`, image: shop},
		"switched off":   {input: `{kind: Shop, spec: {image: "quay.io/acme/shop:1", enabled: false}}`, image: shop},
		"full name":      {input: `{kind: Shop, spec: {image: "quay.io/acme/shop:1"}}`, image: shop, certain: true},
		"list of images": {input: `["shop:blue"]`, image: "docker.io/library/shop:blue"},
		"nested JSON":    {input: `config: '{"image": "quay.io/acme/shop:1"}'`, image: shop},
		"comment":        {input: `script: "true\n# pull quay.io/acme/shop:1"`},
		"template":       {input: `image: {{ x }}`, gap: `"{{ … }}" is a placeholder`},
		"--set":          {input: `args: [--set=image=acme/shop]`, image: "docker.io/acme/shop:latest"},
		"JSON patch": {
			input: `[{op: replace, path: /spec/image, value: acme/shop}]`,
			image: "docker.io/acme/shop:latest",
		},
		"schema": {
			input: `openAPIV3Schema: {properties: {image: {default: "quay.io/acme/shop:1", example: "acme/x:1.2"}}}`,
			image: shop,
		},
		"opaque Secret": {
			input: `{kind: Secret, data: {config: ` + encodeBase64("image: "+shop) + `}}`,
			image: shop,
		},
		"typed Secret": {
			input: `{kind: Secret, type: kubernetes.io/tls, data: {config: ` + encodeBase64("image: "+shop) + `}}`,
		},
	})
}

func TestGlobalBesideAnImageServesIt(t *testing.T) {
	checkExamples(t, map[string]example{
		"hub": {
			input: `{hub: "", tag: "", image: pilot, env: {}, global: {hub: quay.io/acme, tag: "1.2"}}`,
			image: "quay.io/acme/pilot:1.2",
		},
		"registry": {
			input: `{image: acme/shop, tag: "1.2", global: {imageRegistry: quay.io}}`,
			image: "quay.io/acme/shop:1.2",
		},
	})
}

func TestSplitNames(t *testing.T) {
	checkExamples(t, map[string]example{
		"a long repository before a name": {
			input: `image: {repository: ghcr.io/acme/tools, name: agent, tag: "1"}`,
			image: "ghcr.io/acme/tools/agent:1",
		},
		"a repository that ends in the name": {
			input: `image: {repository: ghcr.io/acme/agent, name: agent, tag: "1"}`,
			image: "ghcr.io/acme/agent:1",
		},
		"a name that labels one of several": {
			input: `images: [{repository: ghcr.io/acme/exporter, name: metrics, tag: "1"}]`,
			image: "ghcr.io/acme/exporter:1",
		},
		"a project": {
			input: `image: {registry: quay.io, project: acme, repository: team/broker, tag: "1"}`,
			image: "quay.io/acme/team/broker:1",
		},
		"a project on Docker Hub": {
			input: `image: {project: acme, repository: broker, tag: "1"}`,
			image: "docker.io/acme/broker:1",
		},
		"no repository, and switched off": {
			input: `agent: {enabled: false, repository: "", image: agent, imagePullPolicy: Always}`,
		},
		"a default that each resource gives a version": {
			input: `openAPIV3Schema: {properties: {image: {default: quay.io/acme/driver}, version: {type: string}}}`,
		},
	})
}

func TestPatternsAreNotPulls(t *testing.T) {
	const shop = "quay.io/acme/shop:1.2"
	checkExamples(t, map[string]example{
		"regexp":         {input: `{regexp: "quay.io/acme/shop:1.1", line: "image = ` + shop + `"}`, image: shop},
		"condition":      {input: `{(image): "quay.io/acme/shop:1.1", +(image): "` + shop + `"}`, image: shop},
		"identity":       {input: `signedIdentity: {dockerReference: "` + shop + `"}`},
		"variable":       {input: `env: [{name: EXCLUDE_IMAGES, value: "` + shop + `"}]`},
		"grep":           {input: `script: crictl images | grep -q quay.io/acme/shop:1.1 || pull ` + shop, image: shop},
		"sed":            {input: `script: "sed -i s#quay.io/acme/shop:1.1#` + shop + `#g f"`, image: shop},
		"no block list":  {input: `blockStorage: {image: "` + shop + `"}`, image: shop},
		"no mirror rule": {input: `config: "[shop]\nlocation = '` + shop + `'"`, image: shop},
	})
}

func TestParameters(t *testing.T) {
	const shop = "docker.io/acme/shop:1"
	checkExamples(t, map[string]example{
		"shell": {input: `image: ${IMAGE:-acme/shop:1}`, image: shop},
		"template": {
			input: `{parameters: [{name: IMAGE, value: acme/shop}], spec: {image: "${IMAGE}:1"}}`,
			image: shop,
		},
		"Tekton": {
			input: `{params: [{name: tag, default: "1"}], spec: {image: "acme/shop:$(params.tag)"}}`,
			image: shop,
		},
		"Argo": {
			input: `{inputs: {parameters: [{name: v, value: "1"}]}, x: {image: "acme/shop:{{inputs.parameters.v}}"}}`,
			image: shop,
		},
		"only $() takes a variable": {
			input: `{env: [{name: V, value: "1"}], x: {image: "acme/shop:${V}"}}`,
			gap:   "is a placeholder",
		},
	})
}

func TestFaultsInWorkloads(t *testing.T) {
	for container, want := range map[string]string{
		`{image: [a, b]}`: "in.yaml:1: the image is a list\n  hint: give one reference",
		`"image:shop"`:    "this container is text, not a map",
		`{image: Shop}`:   "\n  hint: correct the name",
	} {
		got := summarize(search(t, `{kind: Pod, spec: {containers: [`+container+`]}}`)).errors
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: got %q, want %q", container, got, want)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	input := "image: acme/shop"
	for range maxNesting + 1 {
		input = "a: |\n  " + strings.ReplaceAll(input, "\n", "\n  ")
	}
	got := summarize(search(t, input)).errors
	if len(got) != 1 || !strings.Contains(got[0], "deeper than the limit of 8") {
		t.Errorf("got %q", got)
	}
}

func TestLooksLikeImage(t *testing.T) {
	for text, want := range map[string]bool{
		"quay.io/acme/shop": true,
		"shop:1":            true,
		"acme/shop":         false,
		"redis:6379":        false,
		"example.com/about": false,
	} {
		if got := LooksLikeImage(text); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestSplitWords(t *testing.T) {
	for name, want := range map[string]string{
		"sidecarImage":    "sidecar image",
		"SIDECAR_IMAGE":   "sidecar image",
		"--sidecar-image": "sidecar image",
		"CSIImageURL":     "csi image url",
		"baseimages":      "base images",
		"imagetag":        "image tag",
		"imagery":         "imagery",
		"--":              "",
	} {
		if got := splitWords(name); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", name, got, want)
		}
	}
}
