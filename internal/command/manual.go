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
	header := &doc.GenManHeader{Section: "1", Source: "airgap " + version, Manual: "airgap manual"}
	return doc.GenManTree(root, header, folder)
}

const (
	referenceHead = "# Commands\n\n" +
		"This page is generated from the program's own help by `make docs`.\n\n" +
		"| Command | Job |\n" +
		"|---|---|\n"
	referenceConventions = "\n" +
		"Results go to stdout; progress, warnings and errors go to stderr. " +
		"The exit code is 0 for success, 1 for a failure or a\n" +
		"problem found, 2 for wrong usage, and 3 for work done with an open gap. Every command takes:\n"
)

// reference returns the help of every command as one Markdown page.
func reference(root *cobra.Command) string {
	var table, sections strings.Builder
	for _, cmd := range root.Commands() {
		if cmd.Hidden || cmd.Example == "" { // cobra's own help and completion have none
			continue
		}
		fmt.Fprintf(&table, "| [`%s`](#airgap-%s) | %s |\n", cmd.Name(), cmd.Name(), cmd.Short)
		sections.WriteString(referenceSection(cmd))
	}
	commonFlags := codeBlock("text", root.PersistentFlags().FlagUsages())
	return referenceHead + table.String() + referenceConventions + commonFlags + sections.String()
}

func referenceSection(cmd *cobra.Command) string {
	section := "\n## " + cmd.CommandPath() + "\n"
	section += codeBlock("text", cmd.UseLine()+"\n\n"+cmp.Or(cmd.Long, cmd.Short))
	section += codeBlock("sh", unindent(cmd.Example))
	if flags := cmd.NonInheritedFlags().FlagUsages(); flags != "" {
		section += codeBlock("text", flags)
	}
	return section
}

// codeBlock returns a fenced block, with an empty line before it.
func codeBlock(language, code string) string {
	return "\n```" + language + "\n" + strings.TrimSuffix(code, "\n") + "\n```\n"
}

// unindent takes off the two spaces that an example has in the help.
func unindent(example string) string {
	var plain strings.Builder
	for line := range strings.Lines(example) {
		plain.WriteString(strings.TrimPrefix(line, "  "))
	}
	return plain.String()
}
