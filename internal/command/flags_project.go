package command

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/project"
)

// withProject lets a command that takes inputs or a mapping get its arguments and flags from airgap.yaml.
func withProject(t *terminal, cmd *cobra.Command) *cobra.Command {
	flags, work := cmd.Flags(), cmd.RunE
	takesInputs := flags.Lookup("image") != nil
	if flags.Lookup("layout") == nil {
		return cmd
	}
	file := flags.String("config", "", "settings `FILE`, or none (default ./airgap.yaml)")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		named := flags.Changed("config")
		if i := slices.IndexFunc(args, isProject); i >= 0 && takesInputs && !named {
			*file, named = args[i], true
			args = slices.Delete(args, i, i+1)
		} else if _, err := os.Stat(project.Name); err == nil && !named {
			*file = project.Name
		}
		var settings []project.Setting
		if *file != "" && *file != "none" {
			if settings, err = project.Read(*file); err != nil {
				return err
			}
		}
		cmd.SetContext(context.WithValue(cmd.Context(), ownFiles{}, namedFiles(cmd, settings)))
		var used, overridden []string
		for _, s := range settings {
			switch {
			case !applies(cmd, s, takesInputs):
				continue
			case s.Flag == "" && len(args) > 0 || flags.Changed(s.Flag):
				overridden = append(overridden, s.Key)
				continue
			case s.Flag == "":
				args, s.Values = s.Values, nil
			}
			for _, value := range s.Values {
				if err := flags.Lookup(s.Flag).Value.Set(value); err != nil {
					return fmt.Errorf("%s:%d: %s: %w", *file, s.Line, s.Key, err)
				}
			}
			used = append(used, s.Key)
		}
		// Neither a file that nobody named nor a list that is dropped may go unnoticed.
		if !named && used != nil {
			t.notef("note: using %s for %s", *file, strings.Join(used, ", "))
		}
		if overridden != nil {
			t.notef("note: the command line replaces %s of %s", strings.Join(overridden, ", "), *file)
		}
		return work(cmd, args)
	}
	return cmd
}

// ownFiles is the context's key for the files that name images and are no inputs, even in a folder that is one.
type ownFiles struct{}

func namedFiles(cmd *cobra.Command, settings []project.Setting) (files []string) {
	// Each command has some of these flags.
	for _, name := range []string{"config", "lock"} {
		file, _ := cmd.Flags().GetString(name)
		files = append(files, file)
	}
	for _, name := range []string{"bundle", "since"} {
		more, _ := cmd.Flags().GetStringArray(name)
		files = append(files, more...)
	}
	for _, s := range settings {
		if s.Key == "lock" {
			files = append(files, s.Values...)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" || file == "none" })
}

func isProject(arg string) bool {
	name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(arg), ".yaml"), ".yml")
	return name != filepath.Base(arg) && (name == "airgap" || strings.HasSuffix(name, ".airgap"))
}

// applies reports whether a setting means to this command what it means to bundle.
func applies(cmd *cobra.Command, s project.Setting, takesInputs bool) bool {
	flags := cmd.Flags()
	node, _ := flags.GetBool("node") // only check has it
	switch {
	case slices.Contains([]string{"registry", "layout", "map"}, s.Flag):
		// On the connected side, check maps names with the site's registry and cannot reach it.
		if s.Flag == "registry" && flags.Changed("bundle") && !flags.Changed("registry") && !node && flags.Lookup("offline") != nil {
			_ = flags.Set("offline", "true") // a boolean
		}
		return true
	case !takesInputs || node:
		return false
	case s.Flag == "output":
		return cmd.Name() == "bundle"
	}
	return s.Flag == "" || flags.Lookup(s.Flag) != nil
}
