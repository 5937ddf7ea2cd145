package imageset

import (
	"cmp"

	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/request/catalog"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (r *reader) readCatalog(item field) {
	r.checkKeys(item, "catalog", "packages", "full", "skipDependencies",
		"targetCatalog", "targetTag", "targetCatalogSourceTemplate", "platforms")
	r.notePlatforms(item)
	if _, ok := r.required(item, "catalog"); !ok {
		return
	}
	faults := len(r.out.Errors)
	address, ok := r.address(item.child("catalog"))
	if !ok {
		return
	}
	entry := catalog.Entry{
		Address:          address,
		Name:             r.targetName(item, r.env.Source(address.Name())),
		Origin:           r.origin(item),
		Full:             item.isTrue("full"),
		SkipDependencies: item.isTrue("skipDependencies"),
		Template:         r.template(item.child("targetCatalogSourceTemplate")),
	}
	for _, wanted := range r.items(item.child("packages")) {
		entry.Packages = append(entry.Packages, catalog.Package{Want: r.readPackage(wanted), Origin: r.origin(wanted)})
	}
	// A catalog takes minutes to download.
	if len(r.out.Errors) == faults {
		r.out.Ask(catalog.Request(entry))
	}
}

// targetName keeps the host, which the site's layout may drop as it does for any image.
func (r *reader) targetName(item field, name ref.Ref) ref.Ref {
	name.Path = cmp.Or(item.text("targetCatalog"), name.Path)
	if tag := item.text("targetTag"); tag != "" {
		name.Tag = tag
		name.Digest = ""
	}
	parsed, err := ref.Parse(name.String())
	if err != nil {
		r.out.Errorf("%s: %w", r.at(item), err).WithFix("targetCatalog is a path with no tag, and targetTag is a tag")
	}
	return parsed
}

func (r *reader) template(path field) record.CatalogSource {
	if path.Empty() {
		return record.CatalogSource{}
	}
	input, isInput := r.env.AmongInputs(r.locate(path.Value))
	if !isInput {
		input = source.Alone(r.locate(path.Value))
		input.Outside = true
	}
	if file, err := r.env.Files.Read(input); err == nil {
		if roots, _ := file.Documents(); len(roots) == 1 && roots[0].Text("kind") == "CatalogSource" {
			r.out.Build(file) // no cluster applies it as it is
			return catalog.Template(roots[0])
		}
	}
	r.out.Notef(source.Warning, "%s: %s is not a file with one CatalogSource, so a plain one is made",
		r.at(path), path.Value).
		WithFix("correct %s", path.path)
	return record.CatalogSource{}
}

func (r *reader) readPackage(item field) olm.Want {
	r.checkKeys(item, "name", "channels", "defaultChannel", "minVersion", "maxVersion", "bundles")
	want := olm.Want{DefaultChannel: item.text("defaultChannel")}
	want.Package, _ = r.required(item, "name")
	want.Versions, _ = r.versions(item)
	for _, channel := range r.items(item.child("channels")) {
		r.checkKeys(channel, "name", "minVersion", "maxVersion")
		var wanted olm.WantedChannel
		wanted.Name, _ = r.required(channel, "name")
		wanted.Versions, _ = r.versions(channel)
		want.Channels = append(want.Channels, wanted)
	}
	for _, bundle := range r.items(item.child("bundles")) {
		r.checkKeys(bundle, "name")
		name, _ := r.required(bundle, "name")
		want.Bundles = append(want.Bundles, name)
	}
	return want
}
