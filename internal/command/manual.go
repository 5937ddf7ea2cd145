package command

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// manualCommand is for the Makefile, which makes docs/commands.md and the man pages with it.
func manualCommand(t *terminal) *cobra.Command {
	return &cobra.Command{
		Use:    "manual [DIR]",
		Short:  "Print the command reference, or write man pages to DIR",
		Hidden: true,
		Args:   cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				t.write([]byte(reference(cmd.Root())))
				return nil
			}
			return writeManPages(cmd.Root(), args[0])
		},
	}
}

func writeManPages(root *cobra.Command, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	// The generator takes help texts for Markdown, and they are laid out by hand.
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Long != "" {
			cmd.Long = "```\n" + cmd.Long + "\n```"
		}
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "airgap " + version, Manual: "airgap manual"}, folder)
}

func reference(root *cobra.Command) string {
	var index, sections strings.Builder
	for _, cmd := range root.Commands() {
		if cmd.Hidden || cmd.Example == "" { // cobra's own help and completion have none
			continue
		}
		fmt.Fprintf(&index, "| [`%s`](#airgap-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
		fmt.Fprintf(&sections, "\n## %s\n\n```text\n%s\n\n%s\n```\n\n```sh\n%s\n```\n", cmd.CommandPath(), cmd.UseLine(), cmp.Or(cmd.Long, cmd.Short),
			strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		if flags := cmd.NonInheritedFlags().FlagUsages(); flags != "" {
			fmt.Fprintf(&sections, "\n```text\n%s```\n", flags)
		}
	}
	return fmt.Sprintf(`# Commands

This page is generated from the program's own help by `+"`make docs`"+`.

| Command | Job |
|---|---|
%s
Results go to stdout; progress, warnings and errors go to stderr. The exit code is 0 for success, 1 for a failure or a
problem found, and 2 for wrong usage. Every command takes:

`+"```text\n%s```\n%s", index.String(), root.PersistentFlags().FlagUsages(), sections.String())
}
