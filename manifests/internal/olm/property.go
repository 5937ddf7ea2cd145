package olm

import (
	"errors"
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json/jsontext"
)

// The types of property that decide what is installed.
const (
	versionProperty       = "olm.package"
	apiProperty           = "olm.gvk"
	labelProperty         = "olm.label"
	needsPackageProperty  = "olm.package.required"
	needsAPIProperty      = "olm.gvk.required"
	needsLabelProperty    = "olm.label.required"
	needsAnythingProperty = "olm.constraint"
)

var decidingProperties = []string{
	versionProperty, apiProperty, labelProperty,
	needsPackageProperty, needsAPIProperty, needsLabelProperty, needsAnythingProperty,
}

type property struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
}

// isForPeople is true of the properties that make a catalog large, such as a bundle's description.
func (p property) isForPeople() bool { return !slices.Contains(decidingProperties, p.Type) }

// propertyValue has the fields of all the deciding properties.
type propertyValue struct {
	Group, Version, Kind      string
	PackageName, VersionRange string
	Label                     string
}

func (b *Bundle) readProperties(properties []property) error {
	hasVersion := func(p property) bool { return p.Type == versionProperty }
	if !slices.ContainsFunc(properties, hasVersion) {
		return errors.New("it has no version")
	}
	for _, p := range properties {
		if err := b.readProperty(p); err != nil {
			return fmt.Errorf("%s: %w", p.Type, err)
		}
	}
	return nil
}

func (b *Bundle) readProperty(p property) error {
	var value propertyValue
	err := decode(p.Value, &value)
	if err != nil {
		return err
	}
	named := api{Group: value.Group, Version: value.Version, Kind: value.Kind}
	switch p.Type {
	case versionProperty:
		b.Version, err = semver.Parse(value.Version)
	case apiProperty:
		b.apis = append(b.apis, named)
	case labelProperty:
		b.labels = append(b.labels, value.Label)
	case needsPackageProperty:
		// These go first, since the package that is named often provides the APIs that are required too.
		wanted := &packageRange{PackageName: value.PackageName, VersionRange: value.VersionRange}
		b.requires = slices.Insert(b.requires, 0, requirement{Package: wanted})
	case needsAPIProperty:
		b.requires = append(b.requires, requirement{GVK: &named})
	case needsLabelProperty:
		b.requires = append(b.requires, requirement{label: value.Label})
	case needsAnythingProperty:
		var constraint requirement
		err = decode(p.Value, &constraint)
		b.requires = append(b.requires, constraint)
	}
	return err
}
