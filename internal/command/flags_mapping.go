package command

import (
	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// mappingFlags choose the names that images have in the site's registry.
type mappingFlags struct {
	registry  string
	layout    string
	overrides []string
}

// add defines the flags; usage says what --registry means to this command.
func (f *mappingFlags) add(cmd *cobra.Command, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.registry, "registry", "", usage)
	flags.StringVar(&f.layout, "layout", string(ref.LayoutHost), "`KIND` of names in the registry: host, path or flat")
	flags.StringArrayVar(&f.overrides, "map", nil, "send a source prefix to another path, as `FROM=TO`")
}

// optional returns nil if there is no --registry.
func (f *mappingFlags) optional() (*ref.Mapping, error) {
	if f.registry == "" {
		return nil, nil
	}
	return f.required()
}

func (f *mappingFlags) required() (*ref.Mapping, error) {
	if f.registry == "" {
		return nil, usagef("--registry is required").
			WithFix("name the site's registry, as in --registry reg.site:5000/k8s, or set %s", registryVariable)
	}
	mapping, err := ref.NewMapping(f.registry, ref.Layout(f.layout), f.overrides...)
	if err != nil {
		return nil, usageError{err}
	}
	return mapping, nil
}
