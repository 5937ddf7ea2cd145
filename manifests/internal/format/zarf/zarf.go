// Package zarf reads the definition of a zarf package, of the API v1alpha1 or v1beta1. It takes every component,
// whichever flavor or architecture that is for.
package zarf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var kinds = []string{"ZarfPackageConfig", "ZarfInitConfig", "ZarfComponentConfig"}

// Format takes the definitions.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
		if !slices.Contains(kinds, root.Text("kind")) {
			return false
		}
		d := definition{wanted.List{Tool: "zarf", Env: env, File: file, Out: out}}
		for _, component := range append([]*yamldoc.Node{root.Get("component")}, root.Get("components").Items()...) {
			d.readComponent(component)
		}
		return true
	}
	return source.Format{Object: read}
}

type definition struct{ wanted.List }

func (d definition) readComponent(component *yamldoc.Node) {
	for _, image := range component.Get("images").Items() {
		d.Image(cmp.Or(image.Value, image.Text("name")), image)
	}
	for _, archive := range component.Get("imageArchives").Items() {
		d.readInput(archive.Text("path"), source.NewListing(d.File, archive, "the archive", ""))
	}
	for _, chart := range component.Get("charts").Items() {
		d.readChart(chart)
	}
	for _, manifest := range component.Get("manifests").Items() {
		d.readManifest(manifest)
	}
	for _, file := range slices.Concat(component.Get("files").Items(), component.Get("dataInjections").Items()) {
		d.readFile(file)
	}
	for _, repository := range cmp.Or(component.Get("repos"), component.Get("repositories")).Items() {
		d.readRepository(repository)
	}
	imported := component.Get("import")
	for _, from := range slices.Concat(imported.Get("local").Items(), imported.Get("remote").Items()) {
		d.readImport(from)
	}
	d.readImport(imported)
}

// readInput has a file beside the definition read like any input.
func (d definition) readInput(path string, entry *source.Installer) {
	in, err := d.Find(path)
	if err != nil {
		install.Missing(entry, err, d.Out)
		return
	}
	d.Out.Inputs = append(d.Out.Inputs, in)
}

func (d definition) readFile(file *yamldoc.Node) {
	sha256 := strings.TrimPrefix(cmp.Or(file.Text("shasum"), file.Text("checksum")), "sha256:")
	// The checksum is then that of the file which zarf takes out of the archive.
	if file.Get("extractPath") != nil {
		sha256 = ""
	}
	d.Carry(file.Text("source"), sha256, file)
}

func (d definition) readImport(from *yamldoc.Node) {
	if url := from.Text("url"); url != "" {
		d.Unsupported(from, "the components of "+url+" are not read", "name that package's zarf.yaml as an input")
	}
	path := from.Text("path")
	if path == "" {
		return
	}
	if !strings.HasSuffix(path, ".yaml") && !strings.HasSuffix(path, ".yml") {
		path += "/zarf.yaml"
	}
	d.readInput(path, source.NewListing(d.File, from, "the import", ""))
}
