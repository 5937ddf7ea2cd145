package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The features that a record may require of its reader.
const (
	FeatureDelta  = "delta"
	FeatureSparse = "sparse"
	FeaturePatch  = "patch"
	// FeatureChartNames is for charts that need their sources' names: those with signatures, or with one short name.
	FeatureChartNames = "chart-names"
)

// ErrNewer is the kind of error for a record that this release must not act on.
var ErrNewer = errors.New("the bundle needs a newer airgap")

var tagPattern = regexp.MustCompile(`^\w[\w.-]{0,127}$`)

// Parse reads a record and checks every name and digest in it. Keys that it does not know are ignored,
// since a writer names in Requires whatever a reader must not ignore.
func Parse(data []byte) (*Record, error) {
	if err := checkFormat(data); err != nil {
		return nil, err
	}
	r := &Record{Images: []Image{}}
	if err := json.Unmarshal(data, r); err != nil {
		return nil, fmt.Errorf("the record is not valid: %w", err)
	}
	if err := r.validate(); err != nil {
		return nil, err
	}
	return r, nil
}

// checkFormat reads only the keys that every format has, since a newer one may give the others any shape.
func checkFormat(data []byte) error {
	const upgradeFix = "bring the airgap that made it to this host"
	var stated struct {
		Format   int
		Requires []string
	}
	if err := json.Unmarshal(data, &stated); err != nil {
		return fmt.Errorf("the record is not valid JSON: %w", err)
	}
	if stated.Format < 1 {
		return errors.New(`the record has no "format"`)
	}
	if stated.Format > Format {
		return hint.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewer, stated.Format, Format).
			WithFix(upgradeFix)
	}
	for _, feature := range stated.Requires {
		if !slices.Contains([]string{FeatureDelta, FeatureSparse, FeaturePatch, FeatureChartNames}, feature) {
			return hint.Errorf("%w: it uses the feature %q", ErrNewer, feature).WithFix(upgradeFix)
		}
	}
	return nil
}

// validate checks all that goes into a URL or a path.
func (r *Record) validate() error {
	for _, image := range r.Images {
		if image.Ref == (ref.Ref{}) {
			return errors.New("the record has an image with no name")
		}
	}
	for _, stated := range r.digests() {
		if digest.Digest(stated).Validate() != nil {
			return fmt.Errorf("%q is not a valid digest", stated)
		}
	}
	for _, tag := range r.tags() {
		if !tagPattern.MatchString(tag) {
			return fmt.Errorf("%q is not a valid tag", tag)
		}
	}
	for _, file := range r.Carried() {
		if !ValidFileName(file.Name) {
			return fmt.Errorf("the file name %q is not a plain relative path", file.Name)
		}
	}
	return nil
}

func (r *Record) digests() []string {
	var digests []string
	for _, image := range r.Images {
		digests = append(digests, image.Digest)
	}
	for _, attachment := range r.Attachments() {
		digests = append(digests, attachment.Digest, attachment.Subject)
	}
	for _, chart := range r.Charts {
		digests = append(digests, chart.Manifest, chart.Digest)
	}
	for _, file := range r.Files {
		digests = append(digests, file.Digest)
	}
	for _, blob := range r.Omitted {
		digests = append(digests, blob.Digest)
	}
	for _, patch := range r.Patches {
		digests = append(digests, patch.Digest, patch.Base, patch.Layer)
	}
	return digests
}

// tags leaves out those in references, which have been checked as they were decoded.
func (r *Record) tags() []string {
	var tags []string
	for _, image := range r.Images {
		tags = append(tags, image.Tags...)
	}
	for _, attachment := range r.Attachments() {
		if attachment.Tag != "" {
			tags = append(tags, attachment.Tag)
		}
	}
	for _, chart := range r.Charts {
		tags = append(tags, chart.Tag())
	}
	return tags
}

// ValidFileName reports whether a carried file may have the given name, which cannot lead out of a folder.
func ValidFileName(name string) bool {
	isBelowFolder := fs.ValidPath(name) && name != "."
	return isBelowFolder && !strings.ContainsAny(name, "\\\x00")
}
