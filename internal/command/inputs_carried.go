package command

// This file gives rewrite and check the inputs that a bundle carries, where nothing else names any.

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/project"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// usesCarried is the context's key for whether the inputs have come out of a bundle.
type usesCarried struct{}

// useCarried unpacks the inputs, and makes their folder the working one. So messages name them as they did on
// the connected host.
func (p *projectFlags) useCarried(t *terminal) error {
	if !p.lacksInputs() {
		return nil
	}
	folder, err := p.unpackCarried(t)
	if err != nil || folder == "" {
		return err
	}
	if inPlace, _ := p.cmd.Flags().GetBool("in-place"); inPlace {
		return usagef("the inputs are in the bundle, so they cannot be changed in place").WithFix("use -o DIR")
	}
	p.cmd.Flags().VisitAll(makePathsAbsolute)
	if err := t.enter(folder); err != nil {
		return err
	}
	settings, err := project.Read(carriedSettings)
	if err != nil {
		return err
	}
	for _, setting := range settings {
		if !slices.Contains(p.used, setting.Key) {
			err = errors.Join(err, p.apply(setting))
		}
	}
	own, _ := p.cmd.Context().Value(ownFiles{}).([]string)
	ctx := context.WithValue(p.cmd.Context(), ownFiles{}, append(own, carriedSettings))
	p.cmd.SetContext(context.WithValue(ctx, usesCarried{}, true))
	t.notef("note: using the inputs that the bundle carries")
	return err
}

func (p *projectFlags) lacksInputs() bool {
	readsCarried := p.cmd.Name() == "rewrite" || p.cmd.Name() == "check" && !p.checksNode()
	namesInput := func(name string) bool { return len(valuesOf(p.cmd.Flags().Lookup(name))) > 0 }
	return readsCarried && len(p.args) == 0 &&
		!slices.ContainsFunc([]string{"image", "release", "kubernetes", "kubeadm", "runtime", "chart"}, namesInput)
}

// unpackCarried returns the folder with the inputs of the newest bundle that has some, or "".
func (p *projectFlags) unpackCarried(t *terminal) (string, error) {
	files, _ := p.cmd.Flags().GetStringArray("bundle")
	// A pipe gives its content only once, and the command itself reports a bundle that does not open.
	records, bundles, _ := (&bundleFlags{files: slices.DeleteFunc(files, isNoPlainFile)}).open()
	for _, bundle := range bundles {
		t.opened = append(t.opened, bundle)
	}
	for i, rec := range slices.Backward(records) {
		at := slices.IndexFunc(rec.Files, isCarriedSettings)
		if at < 0 || len(bundles) == 0 {
			continue
		}
		if i < len(records)-1 {
			// With no inputs, check looks for every image of the bundles, and so for those of the later ones.
			if p.cmd.Name() == "check" {
				break
			}
			t.warn(hint.Errorf("the last bundle carries no inputs, so these are older, and may be out of date").
				WithFix("name the inputs, or make each update with --carry-inputs"))
		}
		folder, err := t.newFolder()
		if err != nil {
			return "", err
		}
		root := path.Dir(rec.Files[at].Name)
		isInput := func(file record.File) bool {
			return strings.HasPrefix(file.Name, root+"/") && slices.Contains(rec.Files, file)
		}
		_, err = mirror.Extract(p.cmd.Context(), bundles, mirror.ExtractOptions{Dir: folder, Only: isInput})
		return filepath.Join(folder, filepath.FromSlash(root)), err
	}
	return "", nil
}

func isNoPlainFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && !info.Mode().IsRegular()
}

func isCarriedSettings(file record.File) bool {
	matches, _ := path.Match(path.Join(carriedFolder, "*", carriedSettings), file.Name)
	return matches
}

// makePathsAbsolute goes by the word that a flag's help has for its value.
func makePathsAbsolute(flag *pflag.Flag) {
	word, _ := pflag.UnquoteUsage(flag)
	values := valuesOf(flag)
	if !slices.Contains([]string{"FILE", "[CHART=]FILE", "DIR"}, word) || len(values) == 0 || flag.Name == "config" {
		return
	}
	for i, value := range values {
		chart, file := "", value
		if flag.Name == "values" {
			chart, file = splitValues(value)
		}
		values[i] = chart + absolute(file)
	}
	// These take any text.
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		_ = list.Replace(values)
	} else {
		_ = flag.Value.Set(values[0])
	}
}
