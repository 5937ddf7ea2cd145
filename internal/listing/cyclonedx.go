package listing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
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
		Component component `json:"component"`
		Tools     struct {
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

// Crossing is a bundle, as a CycloneDX document describes it.
type Crossing struct {
	*record.Record
	Name        string
	Digest      string // of the tar; "" if that is not at hand
	Contents    string // the digest of its table of contents
	ToolVersion string
	// SignedBy are the keys whose signatures have been checked. ClaimedBy are the others.
	SignedBy, ClaimedBy []string
	Upgrades            []record.Upgrade // nil if there is no earlier state
}

// CycloneDX writes a CycloneDX 1.6 document. It has no time and no serial number, so a bundle always gives the
// same one.
func CycloneDX(out io.Writer, crossing Crossing) error {
	document := bom{Format: "CycloneDX", SpecVersion: "1.6", Version: 1, Components: []component{}}
	tool := component{Type: "application", Name: "airgap", Version: crossing.ToolVersion}
	document.Metadata.Tools.Components = []component{tool}
	document.Metadata.Component = crossing.component()
	listed := map[string]bool{}
	for _, item := range items(crossing.Record) {
		// The schema wants each once, and two sources may have the same chart.
		if part := componentOf(item); !listed[part.Ref] {
			listed[part.Ref] = true
			document.Components = append(document.Components, part)
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func (c Crossing) component() component {
	bundle := component{Type: "file", Name: c.Name, Hashes: hashesOf(c.Digest)}
	bundle.add("contents", c.Contents)
	bundle.add("signer", c.SignedBy...)
	bundle.add("unchecked-signer", c.ClaimedBy...)
	for _, upgrade := range c.Upgrades {
		if upgrade.Change != record.Unchanged {
			versions := Versions(upgrade, math.MaxInt)
			bundle.add(upgrade.Change, fmt.Sprintf("%s %s (%d bytes)", upgrade.Repository, versions, upgrade.Bytes))
		}
	}
	return bundle
}

func componentOf(listed item) component {
	part := component{
		Ref:        listed.kind + ":" + listed.name + " " + listed.digest,
		Type:       componentTypes[listed.kind],
		Name:       listed.name,
		Version:    listed.version,
		PackageURL: listed.packageURL,
		Hashes:     hashesOf(listed.digest),
	}
	part.add("kind", listed.kind)
	part.add("size", strconv.FormatInt(listed.size, 10))
	part.add("platforms", listed.platforms)
	part.add("source", listed.source)
	part.add("reason", listed.reason)
	for _, signer := range listed.signers {
		part.add("signer", cmp.Or(signer.Key, signer.String()))
	}
	return part
}

func hashesOf(digest string) []hash {
	algorithm, hex, isDigest := strings.Cut(digest, ":")
	if !isDigest {
		return nil
	}
	return []hash{{Algorithm: strings.Replace(algorithm, "sha", "SHA-", 1), Content: hex}}
}

// add is for what CycloneDX has no field for.
func (c *component) add(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			c.Properties = append(c.Properties, property{Name: "airgap:" + name, Value: value})
		}
	}
}
