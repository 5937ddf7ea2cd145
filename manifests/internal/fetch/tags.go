package fetch

import (
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Tags returns the tags of a repository that a choice takes, sorted. The lock knows the choice by its description.
func (f *Fetcher) Tags(
	ctx context.Context, repository ref.Ref, description string, takes func(tag string) bool,
) ([]string, error) {
	choose := func(from shelf) (string, error) {
		tags, err := from.tags(ctx)
		chosen := slices.DeleteFunc(slices.Sorted(slices.Values(tags)), func(tag string) bool { return !takes(tag) })
		if err == nil && len(chosen) == 0 && from.inSite {
			err = oci.ErrNotFound
		}
		return strings.Join(chosen, " "), err
	}
	question := strings.TrimSpace("tags " + repository.Repository() + " " + description)
	chosen, err := f.Resolve(question, func() (string, error) { return fromFirst(f.shelves(repository), choose) })
	return strings.Fields(chosen), err
}
