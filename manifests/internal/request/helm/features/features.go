// Package features works out which values would make a chart render its other images.
//
// It reads the templates without running them, and takes both sides of every condition. That gives each template as
// one term. Each site in the term that may name an image has conditions around it, and values that meet them are a
// goal. Goals that agree are combined into plans, so that a few renderings reach them all.
//
// What the reading cannot follow, it guesses. A wrong guess costs a rendering, and cannot invent an image: those come
// only from what Helm renders.
package features

import (
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// Survey is what the templates of a chart say of its images.
type Survey struct {
	// Goals lead to the sites that the present values do not reach.
	Goals []*Goal
	// Spares are for where the reading has lost track. They lead to the sites of templates that nothing was
	// seen to include, or set every "enabled" above an image among the values.
	Spares []*Goal
	// Incomplete is set if the templates were too intricate to read to their end.
	Incomplete bool
}

// Read surveys a chart that has all its subcharts, also those that are off. values are the user's, merged with the
// charts' own.
func Read(c *chart.Chart, values map[string]any, cluster *common.Capabilities) *Survey {
	r := newReader(c, cluster)
	root := &value{current: values}
	// All the templates are read first, since any may tell what else a value can be.
	outputs := r.readChart(c, root, nil)
	spares := slices.Concat(goalsIn(r.readTheRest(c, root, nil)), spareGoals(root))
	return &Survey{Goals: goalsIn(outputs), Spares: spares, Incomplete: r.steps > maxSteps}
}

// output is what a template comes to, and the guard under which Helm includes its chart.
type output struct {
	template string
	term     term
	included *guard
}

func (r *reader) readChart(c *chart.Chart, values *value, included *guard) []output {
	values.noteSchema(parseSchema(c.Schema))
	// A subchart is a site as a whole, for whatever in it the reading does not see.
	outputs := []output{{c.ChartFullPath() + "/", nil, included}}
	for _, template := range c.Templates {
		if isManifest(template.Name) {
			name := path.Join(c.ChartFullPath(), template.Name)
			outputs = append(outputs, output{name, r.include(name, r.topOf(c, values)), included})
		}
	}
	for _, subchart := range c.Dependencies() {
		condition := conditionOf(c, subchart.Name(), values)
		outputs = append(outputs, r.readChart(subchart, values.at(subchart.Name()), included.and(condition, true))...)
	}
	return outputs
}

// readTheRest reads the definitions that have not been read, as if each were included with the top as its dot.
func (r *reader) readTheRest(c *chart.Chart, values *value, included *guard) []output {
	var outputs []output
	for _, name := range slices.Sorted(maps.Keys(r.templates)) {
		tree := r.templates[name]
		isUnreadDefinition := tree != nil && !r.wasRead[tree] && name != tree.ParseName
		if isUnreadDefinition && strings.HasPrefix(tree.ParseName, c.ChartFullPath()+"/templates/") {
			outputs = append(outputs, output{"", r.include(name, r.topOf(c, values)), included})
		}
	}
	for _, subchart := range c.Dependencies() {
		condition := conditionOf(c, subchart.Name(), values)
		outputs = append(outputs, r.readTheRest(subchart, values.at(subchart.Name()), included.and(condition, true))...)
	}
	return outputs
}

func isManifest(template string) bool {
	name := path.Base(template)
	return !strings.HasPrefix(name, "_") && name != "NOTES.txt"
}

// topOf returns the dot with which a template starts.
func (r *reader) topOf(c *chart.Chart, values *value) *dict {
	subcharts := map[string]term{}
	for _, subchart := range c.Dependencies() {
		subcharts[subchart.Name()] = r.topOf(subchart, values.at(subchart.Name()))
	}
	files := map[string]term{}
	for _, file := range c.Files {
		files[file.Name] = &fileContent{file.Data}
	}
	version := &constant{r.cluster.KubeVersion.Version}
	kubeVersion := &dict{map[string]term{"Version": version, "GitVersion": version}}
	return &dict{map[string]term{
		"Capabilities": &dict{map[string]term{"KubeVersion": kubeVersion}},
		"Values":       values,
		"Subcharts":    &dict{subcharts},
		"Files":        &dict{files},
		"Chart":        &dict{map[string]term{"Name": &constant{c.Name()}, "AppVersion": &constant{c.AppVersion()}}},
		"Release":      &dict{map[string]term{"IsUpgrade": isUpgrade, "IsInstall": not(isUpgrade)}},
		"Template":     &dict{map[string]term{"BasePath": &constant{path.Join(c.ChartFullPath(), "templates")}}},
	}}
}

// isUpgrade is no value of the chart, and is chosen like one.
var isUpgrade = &value{path: []any{".Release.IsUpgrade"}, name: ".Release.IsUpgrade", current: false}

// conditionOf returns what switches a subchart on: the first of its conditions that is set, or else its tags.
func conditionOf(parent *chart.Chart, subchart string, values *value) term {
	for _, dependency := range parent.Metadata.Dependencies {
		if dependency.Name != subchart {
			continue
		}
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			if v := values.below(strings.TrimSpace(condition)); v.isBool() {
				return v
			}
		}
		return anyTag(dependency.Tags, values.root().at("tags"))
	}
	return yes
}

func anyTag(names []string, tags *value) term {
	var set []term
	for _, name := range names {
		if tag := tags.at(name); tag.isBool() {
			set = append(set, tag)
		}
	}
	if len(set) == 0 {
		return yes
	}
	return or(set)
}
