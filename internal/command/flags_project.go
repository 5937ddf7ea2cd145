package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/project"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/withheld"
	"github.com/airgap-tools/airgap/mirror"
)

// noFile is the value of --config or --lock that turns the file off.
const noFile = "none"

// registryVariable stands for --registry. The flag goes before it, and it goes before airgap.yaml.
const registryVariable = "AIRGAP_REGISTRY"

// mappingFlagNames say how images are named in the site. They mean the same to every command that has them.
var mappingFlagNames = []string{"registry", "layout", "map"}

// ownFiles is the context's key for the files that name images and are no inputs, even in a folder that is one.
type ownFiles struct{}

// withProject lets a command that takes inputs, a mapping or signers get its arguments and flags from airgap.yaml.
func withProject(t *terminal, cmd *cobra.Command) *cobra.Command {
	if !hasFlag(cmd, "layout") && !hasFlag(cmd, "verify-key") {
		return cmd
	}
	p := &projectFlags{cmd: cmd}
	cmd.Flags().StringVar(&p.file, "config", "", "settings `FILE`, or none (default ./airgap.yaml)")
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		p.args = args
		if err := p.load(t); err != nil {
			return err
		}
		return work(cmd, p.args)
	}
	return cmd
}

// projectFlags fill in a command's arguments and flags from a file of settings.
type projectFlags struct {
	cmd  *cobra.Command
	args []string

	file    string
	unnamed bool // the file was found in the current folder
	// onlyCuts is set if the command line names only bundles, to which the settings have been applied already.
	onlyCuts bool

	// The keys that apply to the command, by whether the command line has left them to the file.
	used     []string
	replaced []string
}

func (p *projectFlags) load(t *terminal) error {
	p.chooseFile(t)
	settings, err := p.read()
	if err != nil {
		return err
	}
	p.cmd.SetContext(context.WithValue(p.cmd.Context(), ownFiles{}, p.ownFiles(settings)))
	p.cmd.SetContext(context.WithValue(p.cmd.Context(), sideRunKey{}, p.compare(settings)))
	p.onlyCuts = p.cmd.Name() == "bundle" && areAllBundles(p.args)
	for _, setting := range p.preferRegistryVariable(t, settings) {
		if err := p.apply(setting); err != nil {
			return err
		}
	}
	p.cmd.SetContext(context.WithValue(p.cmd.Context(), withheldFiles{}, withheld.New(namedFiles(p.cmd, settings))))
	// Neither a file that nobody named nor a list that is dropped may go unnoticed.
	if p.unnamed && len(p.used) > 0 {
		t.notef("note: using %s for %s", p.file, strings.Join(p.used, ", "))
	}
	if len(p.replaced) > 0 {
		t.notef("note: the command line replaces %s of %s", strings.Join(p.replaced, ", "), p.file)
	}
	return p.useCarried(t)
}

// preferRegistryVariable returns the settings that the variable does not replace. The flag does not count as given,
// so a command that has no use for a registry passes over it.
func (p *projectFlags) preferRegistryVariable(t *terminal, settings []project.Setting) []project.Setting {
	registry := os.Getenv(registryVariable)
	flag := p.cmd.Flag("registry")
	if registry == "" || flag == nil || flag.Changed {
		return settings
	}
	t.verbosef("using %s for --registry", registryVariable)
	_ = flag.Value.Set(registry) // a string takes any value
	return slices.DeleteFunc(slices.Clone(settings), func(s project.Setting) bool { return s.Flag == flag.Name })
}

// chooseFile takes --config, or else an argument that is named like a file of settings, or else the one in
// the current folder.
func (p *projectFlags) chooseFile(t *terminal) {
	if p.cmd.Flags().Changed("config") {
		return
	}
	if i := slices.IndexFunc(p.args, isProjectFile); i >= 0 && p.takesInputs() {
		p.file = p.args[i]
		p.args = slices.Delete(p.args, i, i+1)
		return
	}
	for _, name := range project.Names {
		if _, err := os.Stat(name); err != nil {
			continue
		}
		if p.unnamed && !safefile.Same(name, p.file) {
			t.warnf("%s is not read, since there is %s too", name, p.file)
		}
		p.file = cmp.Or(p.file, name)
		p.unnamed = true
	}
}

// isProjectFile reports whether a path is that of airgap.yaml or NAME.airgap.yaml, with either of YAML's endings.
func isProjectFile(path string) bool {
	base := filepath.Base(path)
	stem := strings.TrimSuffix(strings.TrimSuffix(base, ".yaml"), ".yml")
	if stem == base {
		return false
	}
	return stem == "airgap" || strings.HasSuffix(stem, ".airgap")
}

func (p *projectFlags) read() ([]project.Setting, error) {
	if namesNoFile(p.file) {
		return nil, nil
	}
	return project.Read(p.file)
}

func namesNoFile(value string) bool { return value == "" || value == noFile }

// ownFiles returns the settings, locks and bundles that the command line and the settings name.
func (p *projectFlags) ownFiles(settings []project.Setting) []string {
	// Each command has only some of these flags.
	flags := p.cmd.Flags()
	lock, _ := flags.GetString("lock")
	bundles, _ := flags.GetStringArray("bundle")
	bases, _ := flags.GetStringArray("since")

	files := slices.Concat([]string{p.file, lock}, bundles, bases)
	for _, setting := range settings {
		if setting.Key == "lock" {
			files = append(files, setting.Values...)
		}
	}
	return slices.DeleteFunc(files, namesNoFile)
}

// apply gives the command a setting, unless that does not concern it or the command line says otherwise.
func (p *projectFlags) apply(setting project.Setting) error {
	if !p.concerns(setting) {
		return nil
	}
	if p.isOnCommandLine(setting) {
		p.replaced = append(p.replaced, setting.Key)
		return nil
	}
	p.used = append(p.used, setting.Key)
	if setting.IsInputs() {
		p.args = setting.Values
		return nil
	}
	// Setting the value itself leaves the flag unchanged in the eyes of Changed.
	flag := p.cmd.Flags().Lookup(setting.Flag)
	for _, value := range setting.Values {
		if err := flag.Value.Set(value); err != nil {
			return fmt.Errorf("%s:%d: %s: %w", p.file, setting.Line, setting.Key, err)
		}
	}
	// On the connected side, check maps names with the site's registry and cannot reach it.
	if setting.Flag == "registry" && p.checksBundle() {
		return p.cmd.Flags().Set("offline", "true")
	}
	return nil
}

// concerns reports whether a setting means to this command what it means to bundle.
func (p *projectFlags) concerns(setting project.Setting) bool {
	switch {
	case slices.Contains(mappingFlagNames, setting.Flag), slices.Contains(signerFlagNames, setting.Flag):
		return hasFlag(p.cmd, setting.Flag)
	case !p.takesInputs() || p.checksNode() || p.cmd.Name() == "prune":
		return false
	case p.onlyCuts:
		return setting.Flag == "accept-gap"
	case setting.Flag == "output":
		return p.cmd.Name() == "bundle"
	}
	return setting.IsInputs() || hasFlag(p.cmd, setting.Flag)
}

func (p *projectFlags) isOnCommandLine(setting project.Setting) bool {
	if setting.IsInputs() {
		return len(p.args) > 0
	}
	return p.cmd.Flags().Changed(setting.Flag)
}

func (p *projectFlags) takesInputs() bool { return hasFlag(p.cmd, "image") }

func areAllBundles(args []string) bool {
	isOther := func(arg string) bool { return !mirror.IsBundle(arg) }
	return len(args) > 0 && !slices.ContainsFunc(args, isOther)
}

func (p *projectFlags) checksNode() bool {
	node, _ := p.cmd.Flags().GetBool("node") // only check has it
	return node
}

func (p *projectFlags) checksBundle() bool {
	checksImages := hasFlag(p.cmd, "offline") && !p.checksNode()
	return checksImages && p.cmd.Flags().Changed("bundle")
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flags().Lookup(name) != nil
}
