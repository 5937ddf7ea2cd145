package store

import (
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const nextDeliveryFix = "bundle it for the next delivery; --since leaves out the rest"

// Absent returns the images that were wanted and that none of the bundles has. The error is for those that
// are certainly needed, and for absent files. What a glob of exclude matches is not wanted.
func (s Set) Absent(exclude ...string) ([]record.Absent, error) {
	records, _ := s.Records().Without(exclude...)
	seen := map[ref.Ref]bool{}
	var images []record.Absent
	var errs []error
	for _, bundle := range slices.Backward(s) {
		for _, image := range bundle.Record.Absent {
			_, stillAbsent := records.Absent(image.Ref)
			if !stillAbsent || seen[image.Ref] {
				continue
			}
			seen[image.Ref] = true
			images = append(images, image)
			if !image.Likely {
				errs = append(errs, absentImageError(image, bundle.Name))
			}
		}
	}
	errs = append(errs, checkAbsentFiles(records))
	return images, errors.Join(errs...)
}

func absentImageError(image record.Absent, bundleName string) error {
	return hint.Errorf("%s is not in %s: %s", image.Ref, bundleName, image.Reason).
		WithDetails(failure.NeededBy(image.Need)...).
		WithFix(nextDeliveryFix)
}

// CheckAbsentFiles returns an error for each file that could not be downloaded, and that no later bundle carries.
func (s Set) CheckAbsentFiles() error { return checkAbsentFiles(s.Records()) }

func checkAbsentFiles(records record.Set) error {
	var errs []error
	for _, file := range records.AbsentFiles() {
		err := hint.Errorf("the file %s could not be bundled from %s: %s", file.Name, file.Source, file.Reason).
			WithFix(nextDeliveryFix)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
