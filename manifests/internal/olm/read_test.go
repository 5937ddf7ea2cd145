package olm

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

const yamlPackage = `---
schema: olm.package
name: web
defaultChannel: stable
icon: {base64data: AAAA}
---
# nothing
---
schema: olm.channel
package: web
name: stable
entries: [{name: web.v1}, {name: web.v2, replaces: web.v1}]
---
schema: olm.deprecations
package: web
entries:
- {reference: {schema: olm.bundle, name: web.v1}, message: old}
- {reference: {schema: olm.channel, name: stable}, message: closing}
---
{schema: acme.notes, package: web, entries: 7, image: {odd: true}}
---
{schema: acme.banner, text: welcome}
---
schema: olm.bundle
package: web
name: web.v1
properties: [{type: olm.package, value: {version: 1.0.0}}]
---
Schema: olm.bundle
Package: web
Name: web.v2
image: quay.io/acme/bundle:2
relatedImages: [{name: "", image: "quay.io/acme/bundle:2"}, {name: web, image: "quay.io/acme/web:2"}, {image: ""}]
properties:
- {type: olm.package, value: {version: 2.0.0}}
- {type: olm.maxOpenShiftVersion, value: 4.18}
- type: olm.csv.metadata
  value:
    createdAt: 2024-01-02T03:04:05Z
`

func TestBlobsCrossWhole(t *testing.T) {
	catalog, err := readFiles(t, map[string]string{"configs/any-name": strings.ReplaceAll(yamlPackage, "\n", "\r\n")})
	check(t, err)
	choice := NewChoice(catalog)
	check(t, choice.Take(Want{Package: "web"}))
	if got := choice.Bundles()[0].Images; !slices.Equal(got, []string{"quay.io/acme/bundle:2", "quay.io/acme/web:2"}) {
		t.Errorf("the images are %q", got)
	}

	files, err := choice.files()
	check(t, err)
	all := string(bytesOf(files))
	for _, kept := range []string{"AAAA", "closing", `"odd":true`, "welcome", `"2024-01-02T03:04:05Z"`, ":4.18}"} {
		if !strings.Contains(all, kept) {
			t.Errorf("%s is lost from\n%s", kept, all)
		}
	}
	if strings.Contains(all, `"old"`) {
		t.Errorf("a bundle that is gone is still deprecated in\n%s", all)
	}
}

func bytesOf(files map[string][]byte) []byte {
	return slices.Concat(slices.Collect(maps.Values(files))...)
}

func TestRecipeLeavesNoCache(t *testing.T) {
	choice := choiceFrom(t, "web stable 1.0.0")
	check(t, choice.Take(Want{Package: "web"}))
	recipe, err := choice.Recipe()
	check(t, err)
	if got := strings.Join(slices.Concat(recipe.Entrypoint, recipe.Command), " "); got != "/bin/opm serve /configs" {
		t.Errorf("the command is %q", got)
	}
	for _, whiteout := range []string{".wh.configs", "var/cache/.wh.opm"} {
		if !strings.Contains(string(recipe.Layers[0]), whiteout) {
			t.Errorf("the first layer lacks %s", whiteout)
		}
	}
}

func TestIgnoredFiles(t *testing.T) {
	ways := []string{"README.md\nobjects/", "# all but\r\n**/*\r\n!catalog.json\r\n", "*.md\n/web/objects"}
	for _, patterns := range ways {
		files := registrytest.CatalogFiles("web stable 1.0.0")
		files["configs/.indexignore"] = patterns
		files["configs/web/README.md"] = "Not: a: catalog"
		files["configs/web/objects/csv.yaml"] = "["
		files["etc/outside.yaml"] = "["
		if catalog, err := readFiles(t, files); err != nil || len(catalog.Packages) != 1 {
			t.Errorf("with %q: %v", patterns, err)
		}
	}
}

func TestFaultyFileIsAnError(t *testing.T) {
	files := registrytest.CatalogFiles("web stable 1.0.0")
	files["configs/cut.json"] = `{"schema": "olm.package", "name": "db`
	_, err := readFiles(t, files)
	wantError(t, err, "cannot read its file /configs/cut.json")
}

func TestFaultyPackageMattersOnlyIfChosen(t *testing.T) {
	choice := choiceFrom(t, "web stable 1.0.0\n db stable 1.0.0\n db stable 2.0.0")
	check(t, choice.Take(Want{Package: "web"}))
	wantError(t, choice.Take(Want{Package: "db"}), "the channel stable has 2 heads")
}
