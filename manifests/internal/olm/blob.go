package olm

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The schemas that opm knows.
const (
	packageSchema      = "olm.package"
	channelSchema      = "olm.channel"
	bundleSchema       = "olm.bundle"
	deprecationsSchema = "olm.deprecations"
)

// packageName is wider than opm's rule, and still safe as the name of a folder.
var packageName = regexp.MustCompile(`^\w[\w.-]*$`)

// blob is one value in a catalog's files. Only the first four fields have the same shape in every schema.
type blob struct {
	Schema     string     `json:"schema"`
	Package    string     `json:"package"`
	Name       string     `json:"name"`
	Properties []property `json:"properties"`

	DefaultChannel jsontext.Value `json:"defaultChannel"`
	Entries        jsontext.Value `json:"entries"`
	Image          jsontext.Value `json:"image"`
	RelatedImages  jsontext.Value `json:"relatedImages"`

	extent extent
}

// decode leaves the target alone if the value is absent.
func decode(value jsontext.Value, target any) error {
	if len(value) == 0 {
		return nil
	}
	return json.Unmarshal(value, target, asOpmReads)
}

func (c *Catalog) add(b *blob) {
	name := b.Package
	if b.Schema == packageSchema {
		name = b.Name
	}
	if name == "" {
		c.loose = append(c.loose, b.extent)
		return
	}
	p := c.Packages[name]
	if p == nil {
		p = &Package{Name: name, Channels: map[string]*Channel{}, Bundles: map[string]*Bundle{}}
		c.Packages[name] = p
	}
	if err := p.add(b); err != nil {
		p.fault = cmp.Or(p.fault, fmt.Errorf("%s %s: %w", b.Schema, b.Name, err))
	}
}

var errRepeated = errors.New("it is there twice")

func (p *Package) add(b *blob) error {
	switch b.Schema {
	case packageSchema:
		if p.blob != (extent{}) {
			return errRepeated
		}
		p.blob = b.extent
		return decode(b.DefaultChannel, &p.DefaultChannel)
	case channelSchema:
		if p.Channels[b.Name] != nil {
			return errRepeated
		}
		p.Channels[b.Name] = &Channel{Package: p, Name: b.Name, blob: b.extent}
		return decode(b.Entries, &p.Channels[b.Name].entries)
	case bundleSchema:
		return p.addBundle(b)
	case deprecationsSchema:
		p.deprecations = append(p.deprecations, b.extent)
	default:
		p.others = append(p.others, b.extent)
	}
	return nil
}

func (p *Package) addBundle(b *blob) error {
	if p.Bundles[b.Name] != nil {
		return errRepeated
	}
	bundle := &Bundle{Package: p, Name: b.Name, blob: b.extent}
	p.Bundles[b.Name] = bundle

	var related []struct{ Image string }
	if err := errors.Join(decode(b.Image, &bundle.Image), decode(b.RelatedImages, &related)); err != nil {
		return err
	}
	bundle.addImage(bundle.Image)
	for _, item := range related {
		bundle.addImage(item.Image)
	}
	return bundle.readProperties(b.Properties)
}

func (b *Bundle) addImage(name string) {
	if name != "" && !slices.Contains(b.Images, name) {
		b.Images = append(b.Images, name)
	}
}

// validate finds the faults that show only once every file is read.
func (p *Package) validate() {
	switch {
	case p.fault != nil:
		return
	case !packageName.MatchString(p.Name):
		p.fault = errors.New("a package cannot have that name")
	case p.blob == extent{}:
		p.fault = errors.New("it has no " + packageSchema)
	case p.Channels[p.DefaultChannel] == nil:
		p.fault = fmt.Errorf("it lacks its default channel, %q", p.DefaultChannel)
	}
	for _, channel := range p.SortedChannels() {
		p.fault = cmp.Or(p.fault, channel.link())
	}
}
