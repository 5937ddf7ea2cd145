package helm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// userValues are the values that the user gives a chart.
type userValues struct {
	all map[string]any
	// The parts of all that an earlier rewrite wrote, and that --set gave.
	rewritten, set map[string]any
	paths          []string // of the files
	// layers are those of an installer.
	layers layers
}

// valuesFlag is one --values.
type valuesFlag struct {
	chart string // its name or its path, or "" for every chart
	path  string
}

// parseValuesFlag reads [CHART=]FILE. A file's own name may hold "=" too.
func parseValuesFlag(spec string) valuesFlag {
	chart, path, hasChart := strings.Cut(spec, "=")
	if !hasChart || source.Exists(spec) {
		return valuesFlag{path: spec}
	}
	return valuesFlag{chart: chart, path: path}
}

func (f valuesFlag) isFor(name, path string) bool {
	return f.chart == "" || f.chart == name || filepath.Clean(f.chart) == filepath.Clean(path)
}

// readValues merges the values in Helm's order: files, then --set, then --set-string.
func readValues(env *source.Env, chart *loadedChart) (*userValues, error) {
	values := &userValues{all: map[string]any{}, rewritten: map[string]any{}, set: map[string]any{}}
	for _, spec := range env.ChartFlags.Values {
		flag := parseValuesFlag(spec)
		if !flag.isFor(chart.Name(), chart.input.Path) {
			continue
		}
		if err := values.addFile(env.Files, flag.path); err != nil {
			return nil, err
		}
	}
	if err := values.addSettings(env.ChartFlags.Set, strvals.ParseInto); err != nil {
		return nil, err
	}
	if err := values.addSettings(env.ChartFlags.SetString, strvals.ParseIntoString); err != nil {
		return nil, err
	}
	return values, nil
}

func (v *userValues) addFile(files *source.Files, path string) error {
	file, err := files.Read(source.Input{Path: path, Name: filepath.Base(path), Given: true})
	if err != nil {
		return err
	}
	values, err := parseValues(file)
	if err != nil {
		return hint.Errorf("%s: not valid values: %w", path, withoutSecrets(err)).WithFix("correct the file")
	}
	v.paths = append(v.paths, path)
	v.all = loader.MergeMaps(v.all, values)
	if isWrittenByRewrite(file) {
		v.rewritten = loader.MergeMaps(v.rewritten, values)
	}
	return nil
}

func parseValues(file *source.File) (map[string]any, error) {
	if file.Binary {
		return nil, os.ErrInvalid
	}
	return loader.LoadValues(strings.NewReader(file.Text))
}

func (v *userValues) addSettings(settings []string, parseInto func(string, map[string]any) error) error {
	for _, setting := range settings {
		for _, values := range []map[string]any{v.all, v.set} {
			if parseInto(setting, values) != nil {
				return invalidSetting(setting)
			}
		}
	}
	return nil
}

// invalidSetting names only the first key. Helm's own error quotes what follows a comma, which may be in a password.
func invalidSetting(setting string) error {
	if key, _, hasValue := strings.Cut(setting, "="); hasValue {
		setting = key + "=…"
	}
	return hint.Errorf("--set %s is not valid", setting).
		WithFix(`write KEY=VALUE, as for helm, with \, for a comma in the value`)
}

// checkFlagsAreUsed reports the values that no chart took, since their images would be missing.
func checkFlagsAreUsed(env *source.Env, out *source.Found) {
	// The chart that they are for may be among what failed.
	if env.Rereading || len(env.SoFar.Errors) > 0 {
		return
	}
	charts := slices.DeleteFunc(slices.Clone(env.SoFar.Charts), func(chart source.Chart) bool { return chart.Indirect })
	isRequired := func(spec string) bool { return !slices.Contains(env.ChartFlags.Spare, spec) }
	for _, spec := range env.ChartFlags.Values {
		flag := parseValuesFlag(spec)
		if slices.ContainsFunc(charts, func(chart source.Chart) bool { return flag.isFor(chart.Name, chart.Path) }) {
			continue
		}
		if isRequired(spec) {
			out.Errorf("--values %s is for no chart among the inputs", spec).
				WithFix("name the chart as an input; in CHART=FILE, CHART is its name or its path")
		} else if len(charts) > 0 {
			out.Notef(source.Info, "the values %s are for no chart among these inputs", spec)
		}
	}
	hasSettings := slices.ContainsFunc(slices.Concat(env.ChartFlags.Set, env.ChartFlags.SetString), isRequired)
	if hasSettings && len(charts) == 0 && len(out.Errors) == 0 {
		out.Errorf("--set is for no chart among the inputs").WithFix("name the chart as an input")
	}
}
