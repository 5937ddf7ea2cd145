package imageset

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/catalog"
	"github.com/airgap-tools/airgap/manifests/internal/request/graph"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// reader reads the fields of one configuration, and reports those that are not as they should be.
type reader struct {
	env     *source.Env
	service graph.Service
	file    *source.File
	out     *source.Found
}

// field is a value and its path, as messages name it.
type field struct {
	*yamldoc.Node
	path string
}

// child matches the key in any case, as oc-mirror's decoder does.
func (f field) child(key string) field {
	child := field{path: strings.TrimPrefix(f.path+"."+key, ".")}
	for written, value := range f.Entries() {
		if strings.EqualFold(written.Value, key) {
			child.Node = value
		}
	}
	return child
}

func (f field) text(key string) string { return f.child(key).Text() }

func (f field) isTrue(key string) bool { return source.IsTrue(f.text(key)) }

func (r *reader) at(f field) string { return r.file.At(f.Line()) }

func (r *reader) origin(f field) record.Origin { return r.file.Origin(f.Line(), "imageset", f.path) }

// unsupported reports something that the file asks for and that would be missing at the site.
func (r *reader) unsupported(f field, why, fix string) {
	r.out.Gapf(record.GapUnsupported, r.origin(f), "%s %s", f.path, why).WithFix("%s", fix)
}

// checkKeys reports the keys of a map that are not known, since a misspelt one would lose images.
func (r *reader) checkKeys(f field, known ...string) {
	if !f.Empty() && !f.Is(yamldoc.Map) {
		r.out.Errorf("%s: %s is not a map", r.at(f), f.path).WithFix("its keys are %s", strings.Join(known, ", "))
	}
	for key, value := range f.Entries() {
		isIt := func(name string) bool { return strings.EqualFold(name, key.Value) }
		if !slices.ContainsFunc(known, isIt) && !value.Empty() {
			unknown := field{Node: key, path: f.child(key.Value).path}
			r.unsupported(unknown, "is not a field that airgap knows",
				"check its spelling and its indentation; the nearest are "+hint.Nearest(key.Value, known))
		}
	}
}

// items returns the items of a list.
func (r *reader) items(f field) []field {
	if !f.Empty() && !f.Is(yamldoc.List) {
		r.out.Errorf("%s: %s is not a list", r.at(f), f.path).WithFix("start each of its items with a dash")
	}
	var items []field
	for i, item := range f.Items() {
		items = append(items, field{Node: item, path: fmt.Sprintf("%s[%d]", f.path, i)})
	}
	return items
}

// required returns the text under a key of an item, or reports that there is none.
func (r *reader) required(item field, key string) (string, bool) {
	value := item.text(key)
	if value == "" {
		r.out.Errorf("%s: %s has no %s", r.at(item), item.path, key).WithFix("write it as '%s: VALUE'", key)
	}
	return value, value != ""
}

// image reads a reference, which may have the scheme of a registry.
func (r *reader) image(f field) (ref.Ref, bool) {
	if strings.HasPrefix(f.Value, "oci:") || strings.HasPrefix(f.Value, "file:") {
		r.unsupported(f, "is on disk, and airgap reads this only from a registry",
			"push it to a registry and name it there")
		return ref.Ref{}, false
	}
	return r.parse(f, strings.TrimPrefix(f.Value, source.Transport))
}

// address reads a reference, or the folder of an OCI layout.
func (r *reader) address(f field) (catalog.Address, bool) {
	address, err := catalog.ParseAddress(f.Value)
	if err != nil {
		r.out.Errorf("%s: %w", r.at(f), err).WithFix("correct %s", f.path)
		return address, false
	}
	if address.Layout != "" {
		address.Layout = local.Layout(r.locate(string(address.Layout)))
	}
	return address, true
}

// locate starts from the working folder, as oc-mirror does. The file's own comes second.
func (r *reader) locate(path string) string {
	if beside := filepath.Join(filepath.Dir(r.file.Path), path); !source.Exists(path) && source.Exists(beside) {
		return beside
	}
	return path
}

// versions reads minVersion and maxVersion.
func (r *reader) versions(f field) (version.Span, bool) {
	span, err := version.NewSpan(f.text("minVersion"), f.text("maxVersion"))
	if err != nil {
		r.out.Errorf("%s: %w", r.at(f), err).WithFix("correct minVersion or maxVersion; write them as in 4.18.1")
	}
	return span, err == nil
}

// parse reads a reference that was made from f.
func (r *reader) parse(f field, name string) (ref.Ref, bool) {
	image, err := ref.Parse(name)
	if err != nil {
		r.out.Errorf("%s: %w", r.at(f), err).WithFix("correct %s", f.path)
	}
	return image, err == nil
}
