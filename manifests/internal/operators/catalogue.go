package operators

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
)

// Folder holds the entries and their tables, within this package.
const Folder = "catalogue"

//go:embed catalogue
var files embed.FS

// Catalogue is some operators, in the order of their names.
type Catalogue []*Operator

// Load returns the built-in catalogue, which the caller must not change.
var Load = sync.OnceValues(func() (Catalogue, error) {
	names, err := fs.Glob(files, Folder+"/*.yaml")
	if err != nil {
		return nil, err
	}
	var all Catalogue
	for _, name := range names {
		operator, err := loadEntry(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, operator)
	}
	return all, nil
})

func loadEntry(name string) (*Operator, error) {
	text, err := files.ReadFile(name)
	if err != nil {
		return nil, err
	}
	operator := &Operator{Name: strings.TrimSuffix(path.Base(name), ".yaml")}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(operator); err != nil {
		return nil, err
	}
	var images []*Image
	for _, image := range operator.Images {
		images = append(images, image.copies()...)
	}
	operator.Images = images
	operator.table = sync.OnceValue(operator.readTable)
	return operator, nil
}

// copies returns an image for each of Names, or else the image itself.
func (i *Image) copies() []*Image {
	if len(i.Names) == 0 {
		return []*Image{i}
	}
	var copies []*Image
	for _, name := range i.Names {
		asVariable := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		fill := strings.NewReplacer("{name}", name, "{NAME}", asVariable)
		image := *i
		image.Name = name
		image.Default = fill.Replace(i.Default)
		image.Pinned = i.Pinned.replaced(fill)
		image.Pattern = fill.Replace(i.Pattern)
		image.Has = fill.Replace(i.Has)
		for _, settings := range image.Set.Lists() {
			*settings = settings.replaced(fill)
		}
		copies = append(copies, &image)
	}
	return copies
}

// Rules returns those of every operator.
func (c Catalogue) Rules() fields.Rules {
	var rules fields.Rules
	for _, operator := range c {
		rules = append(rules, operator.Rules...)
	}
	return rules
}

// Knows reports whether an entry speaks of the operator whose image is in a repository.
func (c Catalogue) Knows(repository string) bool {
	knows := func(o *Operator) bool { return o.IsOwnImage(repository) || o.Rules.Runs(repository) }
	return slices.ContainsFunc(c, knows)
}

// Without returns the operators whose names are not replaced.
func (c Catalogue) Without(isReplaced func(name string) bool) Catalogue {
	return slices.DeleteFunc(slices.Clone(c), func(operator *Operator) bool { return isReplaced(operator.Name) })
}

// Table returns the operator's pinned images. It is empty for an operator that has none.
func (o *Operator) Table() Table { return o.table() }

func (o *Operator) readTable() Table {
	text, _ := files.ReadFile(path.Join(Folder, o.Name+".tsv")) // absent where nothing is pinned
	return ParseTable(string(text))
}
