package listing

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// componentTypes are CycloneDX's names for the kinds of item.
var componentTypes = map[string]string{
	kindImage:      "container",
	kindAttachment: "data",
	kindChart:      "application",
	kindFile:       "file",
}

// bom is the part of CycloneDX that airgap writes.
type bom struct {
	Format     string      `json:"bomFormat"`
	Components []component `json:"components"`
	Metadata   struct {
		Tools struct {
			Components []component `json:"components"`
		} `json:"tools"`
	} `json:"metadata"`
	SpecVersion string `json:"specVersion"`
	Version     int    `json:"version"`
}

type component struct {
	Ref        string     `json:"bom-ref,omitempty"`
	Hashes     []hash     `json:"hashes,omitempty"`
	Name       string     `json:"name"`
	Properties []property `json:"properties,omitempty"`
	PackageURL string     `json:"purl,omitempty"`
	Type       string     `json:"type"`
	Version    string     `json:"version,omitempty"`
}

type hash struct {
	Algorithm string `json:"alg"`
	Content   string `json:"content"`
}

type property struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// CycloneDX writes a CycloneDX 1.6 document. It has no time and no serial number, so a bundle always gives the
// same one.
func CycloneDX(out io.Writer, rec *record.Record) error {
	document := bom{Format: "CycloneDX", SpecVersion: "1.6", Version: 1, Components: []component{}}
	document.Metadata.Tools.Components = []component{{Type: "application", Name: "airgap"}}
	for _, listed := range items(rec) {
		document.Components = append(document.Components, componentOf(listed))
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func componentOf(listed item) component {
	algorithm, hex, _ := strings.Cut(listed.digest, ":")
	return component{
		Ref:        listed.kind + ":" + listed.name + " " + listed.digest,
		Type:       componentTypes[listed.kind],
		Name:       listed.name,
		Version:    listed.version,
		PackageURL: listed.packageURL,
		Hashes:     []hash{{Algorithm: strings.Replace(algorithm, "sha", "SHA-", 1), Content: hex}},
		Properties: propertiesOf(listed),
	}
}

// propertiesOf returns what CycloneDX has no field for.
func propertiesOf(listed item) []property {
	var properties []property
	add := func(name, value string) {
		if value != "" {
			properties = append(properties, property{Name: "airgap:" + name, Value: value})
		}
	}
	add("kind", listed.kind)
	add("size", strconv.FormatInt(listed.size, 10))
	add("platforms", listed.platforms)
	add("source", listed.source)
	add("reason", listed.reason)
	return properties
}
