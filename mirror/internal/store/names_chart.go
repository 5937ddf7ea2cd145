package store

// A chart that was fetched has its source's name, as an image has. Any chart has the short name R/charts/NAME too,
// as far as no other has taken it.

import (
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// withShortNames adds an item for each fetched chart's short name. One that several sources want goes to the first
// to have come, in its newest form.
func withShortNames(mapping *ref.Mapping, oldestFirst []*Item) []*Item {
	taken := map[ref.Ref]bool{}
	for _, item := range oldestFirst {
		for _, tag := range item.Tags {
			taken[item.Tagged(tag)] = true
		}
	}
	var all []*Item
	for _, item := range oldestFirst {
		all = append(all, item)
		if item.Chart == nil || !item.Chart.Fetched() || len(item.Tags) == 0 {
			continue
		}
		name, err := mapping.Chart(item.Chart.Name, item.Chart.Tag())
		if err != nil || taken[name] {
			continue
		}
		taken[name] = true
		all = append(all, &Item{
			Name:        item.Name,
			Bundle:      item.Bundle,
			Digest:      item.Digest,
			Chart:       item.Chart,
			ShortNameOf: item,
			Target:      ref.Ref{Host: name.Host, Path: name.Path},
			Tags:        []string{name.Tag},
		})
	}
	return all
}

// checkChartTags refuses a chart that would take an image's place.
func checkChartTags(items []*Item) error {
	var errs []error
	for _, item := range items {
		if item.Chart == nil || !slices.ContainsFunc(items, item.collidesWithImage) {
			continue
		}
		err := hint.Errorf("%s and an image would both become %s", item.Name, item.Tagged(item.chartTag())).
			WithFix("use --layout host, or move the image with --map")
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// collidesWithImage reports whether other is an image that has the name of the chart it, and other content.
func (it *Item) collidesWithImage(other *Item) bool {
	if other.Image == nil || other.Digest == it.Digest {
		return false
	}
	return other.Target == it.Target && other.Source.Tag == it.chartTag()
}

func (it *Item) chartTag() string {
	if it.Chart.Fetched() {
		return it.Source.Tag
	}
	return it.Chart.Tag()
}
