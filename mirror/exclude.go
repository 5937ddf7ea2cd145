package mirror

import (
	"errors"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/record"
)

// findExcluded returns the names of what some globs reject. A glob that rejects nothing is an error, since what it was
// meant for would go through. warn may be nil.
func findExcluded(records record.Set, globs []string, warn func(string)) ([]string, error) {
	var errs []error
	for _, glob := range globs {
		if _, names := records.Without(glob); len(names) == 0 {
			errs = append(errs, hint.Errorf("--exclude %q matches nothing in the bundles", glob).
				WithFix("write the name as 'airgap inspect' shows it"))
		}
	}
	rest, names := records.Without(globs...)
	if warn != nil && len(names) > 0 {
		warnOfOtherNames(records, rest, names, warn)
	}
	return names, errors.Join(errs...)
}

// warnOfOtherNames finds the rejected images that go through all the same.
func warnOfOtherNames(all, rest record.Set, rejected []string, warn func(string)) {
	nameOf := map[string]string{} // by digest
	for _, rec := range all {
		for _, image := range rec.Images {
			if slices.Contains(rejected, image.Ref.String()) {
				nameOf[image.Digest] = image.Ref.String()
			}
		}
	}
	for _, name := range rest.Refs() {
		if image, _ := rest.Find(name); nameOf[image.Digest] != "" {
			message := fmt.Sprintf("%s is the same image as %s, and is not excluded", name, nameOf[image.Digest])
			warn(hint.Format(message, fmt.Sprintf("--exclude '*@%s' leaves it out under every name", image.Digest)))
		}
	}
}

// findExcluded only warns of a glob that rejects nothing if there are other inputs, which it may be meant for.
func (o WriteOptions) findExcluded() ([]string, error) {
	excluded, err := findExcluded(setOf(o.Bundles).Records(), o.Exclude, o.OnWarn)
	if hasOtherInputs := len(o.Scanned) > 0 || len(o.Needs) > 0; !hasOtherInputs {
		return excluded, err
	}
	for _, unmatched := range hint.Split(err) {
		if o.OnWarn != nil {
			o.OnWarn(hint.Text(unmatched))
		}
	}
	return excluded, nil
}
