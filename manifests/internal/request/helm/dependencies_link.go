package helm

// This file points a chart's dependencies at the site, since an installer builds them anew there.

import (
	"cmp"
	"encoding/json"

	"github.com/opencontainers/go-digest"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// fetchedDependency is an item of a chart's "dependencies", and what was fetched for it.
type fetchedDependency struct {
	index int
	chart *fetch.Chart
}

func (l *folderLoader) recordDependencies(folder source.Input, fetched []fetchedDependency) {
	if len(fetched) == 0 {
		return
	}
	// A chart of Helm 2 has them in files of their own.
	list := cmp.Or(l.ownFile(folder, "requirements.yaml"), l.ownFile(folder, chartFile))
	lock := cmp.Or(l.ownFile(folder, "requirements.lock"), l.ownFile(folder, "Chart.lock"))
	for _, dependency := range fetched {
		var repoint func(SiteChart, *source.Edits)
		if list != nil {
			repoint = func(to SiteChart, edits *source.Edits) { dependency.repoint(list, lock, to, edits) }
		}
		l.out.Charts = append(l.out.Charts, carried(dependency.chart))
		l.out.Links = append(l.out.Links, chartLink(l.env, dependency.chart, folder.Child(chartFile).Whole(), repoint))
	}
	if list != nil && lock != nil {
		renew := func(_ source.Sources, edits *source.Edits) error { return renewLock(list, lock, edits) }
		l.out.Links = append(l.out.Links, source.Link{At: lock.Whole(), What: "a dependency", Repoint: renew})
	}
}

// repoint takes a nil lock.
func (d fetchedDependency) repoint(list, lock *source.File, to SiteChart, edits *source.Edits) {
	if to.Name != d.chart.Name {
		edits.Gapf(record.GapNotRepointed, list.Whole(),
			"the subchart %s has another name in the site, where Helm will not look for it", d.chart.Name).
			WithFix("use --layout host or path; or run 'helm dependency build', and commit the charts folder")
		return
	}
	for _, file := range []*source.File{list, lock} {
		if file == nil {
			continue
		}
		item := first(edits.Documents(file)).At(yamldoc.Path{"dependencies", d.index})
		if item.Text("name") == d.chart.Name {
			edits.YAML(file).Put(item, "oci://"+to.Parent, "repository")
			to.SetVersion(item.Get("version"), edits.YAML(file))
		}
	}
}

// renewLock gives a lock the digest that Helm expects of the edited dependencies. It refuses to build with another.
func renewLock(list, lock *source.File, edits *source.Edits) error {
	var both [2][]*chart.Dependency
	hasChanged := false
	for i, file := range []*source.File{list, lock} {
		text, err := edits.Text(file)
		if err != nil {
			return err
		}
		hasChanged = hasChanged || text != file.Text
		var fields struct{ Dependencies []*chart.Dependency }
		if err := yaml.Unmarshal([]byte(text), &fields); err != nil {
			return err
		}
		both[i] = fields.Dependencies
	}
	data, err := json.Marshal(both)
	if root := first(edits.Documents(lock)); hasChanged && root != nil {
		edits.YAML(lock).Put(root, digest.FromBytes(data).String(), "digest")
	}
	return err
}
