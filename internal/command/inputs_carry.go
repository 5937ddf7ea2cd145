package command

// This file puts the inputs in a bundle. They lie in inputs/NAME, where NAME is that of the folder which holds them
// all. A file of settings in that folder says how they were scanned.

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/airgap-tools/airgap/internal/project"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
)

const (
	carriedFolder   = "inputs"
	carriedSettings = ".airgap-inputs.yaml"
)

// scanFlags are those besides --image that decide what a scan finds, and that name no file.
var scanFlags = strings.Fields(`release kubernetes runtime openshift-ansible chart set set-string api-versions
	namespace optional site-domain exclude skip accept-gap`)

// carriedInputs are the files that are to cross, by their absolute paths.
type carriedInputs struct {
	paths []string
	root  string
}

// carryInputs adds the inputs to the bundle's files.
func (f *writeFlags) carryInputs(cmd *cobra.Command, t *terminal, args []string, result *manifests.Result) error {
	inputs := f.from.inputs
	named := slices.Clone(inputs.Rules)
	for _, spec := range inputs.Values {
		_, file := splitValues(spec)
		named = append(named, file)
	}
	files := withoutWithheld(cmd.Context(), t, slices.Concat(result.Files(), named))
	gitFiles := result.GitFiles()
	carried := newCarriedInputs(files, slices.AppendSeq(slices.Clone(args), maps.Keys(gitFiles)))
	for _, file := range carried.paths {
		f.opts.Files = append(f.opts.Files, mirror.File{Source: file, Name: carried.nameOf(file)})
	}

	texts := map[string]string{}
	for file, text := range gitFiles {
		texts[carried.nameOf(file)] = text
	}
	if file := sideRunFrom(cmd.Context()).file; !namesNoFile(file) {
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		texts[path.Join(carriedFolder, "airgap.yaml")] = redact.Message(string(text))
	}
	settings, err := project.Format(carried.settings(cmd.Flags(), args, inputs.Options, savedImages(result)))
	if err != nil {
		return err
	}
	texts[carried.nameOf(filepath.Join(carried.root, carriedSettings))] = string(settings)
	return f.carryTexts(t, texts)
}

// carryTexts takes each by its name in the bundle.
func (f *writeFlags) carryTexts(t *terminal, texts map[string]string) error {
	folder, err := t.newFolder()
	if err != nil {
		return err
	}
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		written := filepath.Join(folder, strconv.Itoa(i))
		if err := os.WriteFile(written, []byte(texts[name]), 0o600); err != nil { // a --set may be a password
			return err
		}
		f.opts.Files = append(f.opts.Files, mirror.File{Source: written, Name: name})
	}
	return nil
}

// savedImages returns those that come out of archives. An archive does not cross as a file, so the site needs names.
func savedImages(result *manifests.Result) []string {
	var names []string
	for _, finding := range result.Findings {
		if slices.Contains(result.Archives, finding.Origin.Path) {
			names = append(names, finding.Source.String())
		}
	}
	return names
}

func withoutWithheld(ctx context.Context, t *terminal, files []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		reason := withheldFrom(ctx).Reason(file)
		if withheld.HasOnlyLogins(file) {
			reason = withheld.OnlyLogins
		}
		if reason != "" {
			t.warnf("%s %s, so it is not carried", file, reason)
		}
		return reason != ""
	})
}

// splitValues reads [CHART=]FILE. The first result is "" or ends in "=".
func splitValues(spec string) (chart, file string) {
	if _, err := os.Stat(spec); err == nil {
		return "", spec
	}
	at := strings.Index(spec, "=") + 1
	return spec[:at], spec[at:]
}

// newCarriedInputs takes the working folder for the root if it holds them all, so that paths are the same in the site.
// The others are paths that the root must hold too.
func newCarriedInputs(files, others []string) carriedInputs {
	c := carriedInputs{root: absolute(".")}
	for _, file := range files {
		c.paths = append(c.paths, absolute(file))
	}
	slices.Sort(c.paths)
	c.paths = slices.Compact(c.paths)
	isOutside := func(file string) bool { return !safefile.IsWithin(absolute(file), c.root) }
	for slices.ContainsFunc(slices.Concat(files, others), isOutside) && filepath.Dir(c.root) != c.root {
		c.root = filepath.Dir(c.root)
	}
	return c
}

// absolute follows the links in the working folder's path, as the system does for ".." and as Git does.
func absolute(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	working, _ := os.Getwd() // files have been read from it
	working, _ = filepath.EvalSymlinks(working)
	return filepath.Join(working, file)
}

func (c carriedInputs) fromRoot(file string) string {
	relative, _ := filepath.Rel(c.root, absolute(file))
	return filepath.ToSlash(relative)
}

func (c carriedInputs) nameOf(file string) string {
	top := strings.Trim(filepath.ToSlash(filepath.Base(c.root)), "/")
	return path.Join(carriedFolder, cmp.Or(top, "root"), c.fromRoot(file))
}

func (c carriedInputs) settings(
	flags *pflag.FlagSet, args []string, options manifests.Options, saved []string,
) []project.Setting {
	inputs := project.Setting{}
	for _, arg := range args {
		// An archive of images does not cross as a file, and neither does a folder in which nothing was read.
		holds := func(file string) bool { return safefile.IsWithin(file, absolute(arg)) }
		if strings.Contains(arg, "://") {
			inputs.Values = append(inputs.Values, redact.Address(arg))
		} else if slices.ContainsFunc(c.paths, holds) {
			inputs.Values = append(inputs.Values, c.fromRoot(arg))
		}
	}
	values := project.Setting{Flag: "values"}
	for _, spec := range options.Values {
		chart, file := splitValues(spec)
		values.Values = append(values.Values, chart+c.fromRoot(file))
	}
	rules := project.Setting{Flag: "rules"}
	for _, file := range options.Rules {
		rules.Values = append(rules.Values, c.fromRoot(file))
	}
	images := project.Setting{Flag: "image", Values: slices.Concat(options.Images, saved)}
	settings := []project.Setting{inputs, values, rules, images}
	for _, name := range scanFlags {
		settings = append(settings, project.Setting{Flag: name, Values: valuesOf(flags.Lookup(name))})
	}
	return settings
}

// valuesOf returns nothing for a flag that has its default. It leaves out the login in a chart's address.
func valuesOf(flag *pflag.Flag) []string {
	var values []string
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		values = slices.Clone(list.GetSlice())
	} else if flag.Value.String() != flag.DefValue {
		values = []string{flag.Value.String()}
	}
	if flag.Name == "chart" {
		for i, address := range values {
			values[i] = redact.Address(address)
		}
	}
	return values
}
