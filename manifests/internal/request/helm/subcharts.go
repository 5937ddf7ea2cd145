package helm

import (
	"cmp"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// withSubchartsFor returns a copy of a chart without the subcharts that some values switch off.
func withSubchartsFor(c *chart.Chart, values map[string]any) (*chart.Chart, error) {
	copied := copyChart(c, func(*chart.Dependency) {})
	return copied, chartutil.ProcessDependencies(copied, values)
}

// withAllSubcharts returns a copy of a chart that has every subchart under its alias, also those that are off.
func withAllSubcharts(c *chart.Chart, values map[string]any) (*chart.Chart, error) {
	copied := copyChart(c, func(dependency *chart.Dependency) {
		dependency.Condition = ""
		dependency.Tags = nil
	})
	if err := chartutil.ProcessDependencies(copied, values); err != nil {
		return nil, err
	}
	restoreConditions(copied, c)
	return copied, nil
}

// copyChart copies what Helm changes when it settles a chart's dependencies.
func copyChart(c *chart.Chart, edit func(*chart.Dependency)) *chart.Chart {
	copied := *c
	metadata := *c.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = nil
	for _, dependency := range c.Metadata.Dependencies {
		edited := *dependency
		edit(&edited)
		metadata.Dependencies = append(metadata.Dependencies, &edited)
	}
	copied.SetDependencies()
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(copyChart(subchart, edit))
	}
	return &copied
}

func restoreConditions(settled, original *chart.Chart) {
	realNames := map[string]string{} // by alias
	for i, dependency := range settled.Metadata.Dependencies {
		was := original.Metadata.Dependencies[i]
		dependency.Condition = was.Condition
		dependency.Tags = was.Tags
		realNames[was.Alias] = was.Name
	}
	for _, subchart := range settled.Dependencies() {
		name := cmp.Or(realNames[subchart.Name()], subchart.Name())
		isIt := func(c *chart.Chart) bool { return c.Name() == name && c.Metadata.Version == subchart.Metadata.Version }
		if at := slices.IndexFunc(original.Dependencies(), isIt); at >= 0 {
			restoreConditions(subchart, original.Dependencies()[at])
		}
	}
}
