// Package helm renders charts in-process to find their images, and moves them by writing values.
package helm

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Options are the flags that concern charts.
type Options struct {
	Charts         []string // addresses
	Values         []string // [CHART=]FILE
	Set, SetString []string
	APIVersions    []string
}

// local is the fact that an input is a chart's folder or archive.
type local struct{ source.Input }

type reader struct {
	Options
	env  *source.Env
	used map[string]bool // the --values that some chart has taken
}

// Format reads charts: folders, archives, and those that Options or another format names.
func Format(env *source.Env, o Options) source.Format {
	r := &reader{o, env, map[string]bool{}}
	return source.Format{Folder: readFolder, File: readFile, Finish: r.finish}
}

// IsAddress reports whether an input names a chart on the network rather than a path.
func IsAddress(s string) bool {
	return strings.HasPrefix(s, "oci://") || strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")
}

// ValuesFile splits a --values argument into the chart that it is for, if any, and its path.
func ValuesFile(spec string) (chart, path string) {
	if chart, path, ok := strings.Cut(spec, "="); ok {
		if _, err := os.Stat(spec); err != nil {
			return chart, path
		}
	}
	return "", spec
}

func readFolder(folder source.Input, out *source.Found) bool {
	if info, err := os.Stat(filepath.Join(folder.Path, "Chart.yaml")); err != nil || info.IsDir() {
		return false
	}
	out.Facts = append(out.Facts, local{folder})
	return true
}

func readFile(file *source.File, out *source.Found) bool {
	switch {
	case strings.HasPrefix(file.Text, valuesHeader) && !file.Given:
		return true // written by an earlier rewrite
	case file.Given && filepath.Base(file.Path) == "Chart.yaml":
		return readFolder(file.Relative(filepath.Dir(file.Path)), out)
	case file.Binary && isChartArchive(file.Path):
		out.Facts = append(out.Facts, local{file.Input})
		return true
	}
	return false
}

func (r *reader) finish(all *source.Found) {
	if r.env.Rereading {
		return
	}
	requests := source.Facts[source.ChartRequest](all)
	for _, address := range r.Charts {
		requests = append(requests, source.ChartRequest{Address: address, Origin: record.Origin{File: address}})
	}
	before := len(all.Errors)
	for _, in := range source.Facts[local](all) {
		c, err := loadLocal(in.Input)
		r.read(c, err, all)
	}
	for _, request := range requests {
		c, err := r.fetch(request)
		r.read(c, err, all)
	}
	for _, spec := range r.Values {
		if !r.used[spec] && len(all.Errors) == before {
			all.Errorf("--values %s is for no chart among the inputs\n  hint: name the chart as an input; in CHART=FILE, CHART is its name or its path", spec)
		}
	}
	if len(all.Charts) == 0 && len(r.Set)+len(r.SetString) > 0 && len(all.Errors) == before {
		all.Errorf("--set is for no chart among the inputs\n  hint: name the chart as an input")
	}
}

var objectLine = regexp.MustCompile(`\A(?:#.*\n|---\s*|\s)*(?:apiVersion|kind):`)

func (r *reader) read(c *loaded, err error, all *source.Found) {
	if err != nil {
		all.Errors = append(all.Errors, err)
		return
	}
	if c.Metadata.Type == "library" {
		all.Notef(source.Detail, "skipped %s: a library chart", c.input.Path)
		return
	}
	release := &release{loaded: c, env: r.env, apiVersions: r.APIVersions, kubeVersion: newestKubernetes(all)}
	if !r.readValues(release, all) {
		return
	}
	found, err := release.first()
	if found != nil && len(found.Errors) > 0 {
		all.Errors = append(all.Errors, found.Errors...)
		return
	} else if err != nil {
		all.Errorf("%s: the chart does not render: %w\n  hint: give the values that it needs with --values or --set", c.input.Path, err)
		return
	}
	for _, f := range found.Findings {
		f.Place = release
	}
	if len(found.Findings) == 0 {
		all.Notef(source.Warning, "%s: the chart renders no image with these values\n  hint: give the values that you install it with, by --values", c.input.Path)
	}
	for _, f := range c.Files {
		if !strings.Contains(f.Name, "/") && objectLine.Match(f.Data) {
			all.Notef(source.Warning, "%s/%s is not a template of the chart, so any images in it are not listed\n  hint: if you apply it, name it as an input", c.input.Path, f.Name)
		}
	}
	release.findings = found.Findings
	found.Charts = []source.Chart{{Name: c.Name(), Version: c.Metadata.Version, Source: cmp.Or(strings.TrimPrefix(c.input.Name, "."), c.Name()), Archive: c.archive}}
	all.Merge(found)
}

// readValues merges the values in Helm's order: files, then --set, then --set-string.
func (r *reader) readValues(release *release, all *source.Found) bool {
	release.values, release.earlier, release.set = map[string]any{}, map[string]any{}, map[string]any{}
	for _, spec := range r.Values {
		chart, path := ValuesFile(spec)
		if chart != "" && chart != release.Name() && filepath.Clean(chart) != filepath.Clean(release.input.Path) {
			continue
		}
		r.used[spec] = true
		file, err := r.env.Files.Read(source.Input{Path: path, Name: filepath.Base(path), Given: true})
		if err != nil {
			all.Errors = append(all.Errors, err)
			return false
		}
		values, err := loader.LoadValues(strings.NewReader(file.Text))
		if err != nil || file.Binary {
			all.Errorf("%s: not valid values: %w\n  hint: correct the file", path, cmp.Or(err, os.ErrInvalid))
			return false
		}
		release.values = loader.MergeMaps(release.values, values)
		if strings.HasPrefix(file.Text, valuesHeader) {
			release.earlier = loader.MergeMaps(release.earlier, values)
		}
	}
	for i, setting := range slices.Concat(r.Set, r.SetString) {
		parse := strvals.ParseInto
		if i >= len(r.Set) {
			parse = strvals.ParseIntoString
		}
		if err := cmp.Or(parse(setting, release.values), parse(setting, release.set)); err != nil {
			all.Errorf("--set %s: %w\n  hint: write KEY=VALUE, as for helm", setting, err)
			return false
		}
	}
	return true
}

// newestKubernetes returns the version that the inputs install, since charts choose images by it; or "".
func newestKubernetes(all *source.Found) string {
	var newest version.Version
	for _, cluster := range source.Facts[source.Cluster](all) {
		if v, _ := version.Parse(cluster.Version); slices.Compare(v, newest) > 0 {
			newest = v
		}
	}
	return newest.String()
}
