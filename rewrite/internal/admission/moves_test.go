package admission_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite/internal/admission"
)

var (
	registries = []string{"reg.site:5000", "reg.site:5000/k8s", "quay.io/ours", "docker.io/ours"}
	layouts    = []ref.Layout{ref.LayoutHost, ref.LayoutPath, ref.LayoutFlat}
	overrides  = []string{"docker.io/library=hub", "quay.io=q", "quay.io/acme/app=app", "ghcr.io/acme=a/b"}
	bundled    = []string{"docker.io", "quay.io", "quay.io:8443", "ghcr.io", "[fd00::1]:5000", "Registry"}

	spelledHosts = []string{
		"", "docker.io/", "index.docker.io/", "quay.io/", "quay.io:8443/", "quay.io.evil/", "quayxio/", "ghcr.io/",
		"[fd00::1]:5000/", "Registry/", "localhost/", "other.site/", "reg.site:5000/", "reg.site:5000/k8s/",
	}
	paths    = []string{"nginx", "a.b", "library/nginx", "acme/app", "acme/apps", "acme/app/cli", "ours/x", "hub/nginx"}
	versions = []string{"", ":1.2", "@sha256:" + strings.Repeat("a", 64), ":v1@sha256:" + strings.Repeat("b", 64)}
)

func TestPolicyMovesAsTheMappingDoes(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		pick := func(choices []string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		chosen := rapid.SliceOfDistinct(rapid.SampledFrom(overrides), rapid.ID).Draw(t, "overrides")
		mapping, err := ref.NewMapping(pick(registries), rapid.SampledFrom(layouts).Draw(t, "layout"), chosen...)
		if err != nil {
			t.Fatal(err)
		}
		var images []string
		for range 20 {
			images = append(images, pick(spelledHosts)+pick(paths)+pick(versions))
		}
		moved := evaluate(t, admission.Moves(mapping, bundled), images)
		for _, image := range images {
			want := parse(t, image)
			if slices.Contains(bundled, want.Host) {
				want, _ = mapping.Target(want)
			}
			if got := parse(t, moved[image]); got != want {
				t.Errorf("with %s, %s and %q, %s becomes %s and not %s",
					mapping.Registry(), mapping.Layout(), chosen, image, got, want)
			}
		}
	})
}

func parse(t *rapid.T, image string) ref.Ref {
	t.Helper()
	name, err := ref.Parse(image)
	if err != nil {
		t.Fatal(err)
	}
	return name
}

// evaluate returns the name that each image has after the policy.
func evaluate(t *rapid.T, variables []admission.Variable, images []string) map[string]string {
	t.Helper()
	env, err := cel.NewEnv(cel.Variable("variables", cel.MapType(cel.StringType, cel.DynType)), ext.Strings())
	if err != nil {
		t.Fatal(err)
	}
	moved := map[string]string{}
	var places []map[string]string
	for _, image := range images {
		moved[image] = image
		places = append(places, map[string]string{"path": image, "image": image})
	}
	values := map[string]any{"places": places}
	for _, variable := range variables {
		tree, issues := env.Compile(variable.Expression)
		if issues.Err() != nil {
			t.Fatal(issues.Err())
		}
		program, err := env.Program(tree)
		if err != nil {
			t.Fatal(err)
		}
		result, _, err := program.Eval(map[string]any{"variables": values})
		if err != nil {
			t.Fatalf("%s: %v", variable.Name, err)
		}
		if values[variable.Name], err = result.ConvertToNative(reflect.TypeOf(places)); err != nil {
			t.Fatal(err)
		}
	}
	for _, move := range values["moves"].([]map[string]string) {
		moved[move["path"]] = move["image"]
	}
	return moved
}
