// Package script finds what a shell script or a systemd unit pulls or runs, and the files that it holds.
package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Format goes after the formats that look into a script without taking it.
// What a script installs from a host in one of the site's domains is no gap.
func Format(siteDomains []string) source.Format {
	return source.Format{File: func(file *source.File, out *source.Found) bool { return read(file, siteDomains, out) }}
}

// speaksOfImages is for a script that does not parse.
var speaksOfImages = regexp.MustCompile(`\b(?:docker|podman|nerdctl|crictl|ctr)\b.* (?:pull|run)\b|\bkubeadm |image:`)

func read(file *source.File, siteDomains []string, out *source.Found) bool {
	// A chart's own scripts test and publish it.
	if file.InChart && !file.Given {
		return false
	}
	commands, isScript := scriptOf(file)
	if !isScript {
		return false
	}
	parsed, err := shell.Parse(commands)
	if err != nil {
		if speaksOfImages.MatchString(file.Text) {
			out.Gapf(record.GapUnreadFile, file.Origin(0, "", ""), "this script is not read: %s", err).
				WithFix("if it is a template, name what it renders to as an input; leave this file out with --skip")
		}
		return true
	}
	r := &reader{Script: parsed, file: file, out: out, images: &shell.Images{File: file, Rule: "script", Out: out}}
	r.siteDomains = siteDomains
	r.images.Fix(parsed.Dissected...)
	for _, command := range parsed.Commands {
		r.readCommand(command)
	}
	r.readAssignments()
	r.addPulls()
	r.readDocuments()
	return true
}

func scriptOf(file *source.File) (string, bool) {
	if shell.IsScript(file.Base(), file.Text) {
		return file.Text, true
	}
	if !unitStart.MatchString(file.Text) {
		return "", false
	}
	commands := unitAsScript(file.Text)
	return commands, startsContainer.MatchString(commands)
}

// reader goes through one script.
type reader struct {
	*shell.Script
	file        *source.File
	out         *source.Found
	images      *shell.Images
	siteDomains []string

	pulls []pull
	// made are the names that the script gives to images of its own.
	made []string
	// helmRepositories are the names of those on the internet that it has added.
	helmRepositories []string
}

// pull is a word that names an image to pull.
type pull struct {
	name shell.Word
	line int
	by   string
	// isCertain is false for a command that pulls only what is not there.
	isCertain bool
}

func (r *reader) readCommand(command shell.Command) {
	if isPrinter(command) {
		return
	}
	var others []shell.Word
	if client, args, found := findClient(command.Args); found {
		others = r.readClient(client, args, command.Line)
	} else if command.Program() == "sed" {
		others = r.readSed(command)
	} else {
		others = r.readFlags(command)
	}
	r.images.Fix(others...)
	r.readInstaller(command)
	r.readRemoteInstall(command)
}

// isPrinter reports whether nothing depends on the arguments of a command.
func isPrinter(command shell.Command) bool {
	prints := slices.Contains([]string{"echo", "printf", "logger"}, command.Program())
	isShown := !command.Captured && (command.Output == "" || command.Output == "/dev/stderr")
	return prints && isShown || command.Program() == "[" || command.Program() == "test"
}

var imageVariable = regexp.MustCompile(`(?i)image|(?:^|_)img`)

func (r *reader) readAssignments() {
	// A script that is plainly part of an install may set variables for another.
	isPlainlyInput := r.file.Given || r.file.DecodedFrom != nil
	for _, assignment := range r.Assignments {
		names := assignment.Value.Find(pauseFlag)
		if isPlainlyInput && imageVariable.MatchString(assignment.Name) && isWholeName(assignment.Value) {
			names = append(names, assignment.Value)
		}
		for _, name := range names {
			r.pulls = append(r.pulls, pull{name: name, line: assignment.Line, by: assignment.Name})
		}
	}
}

func isWholeName(word shell.Word) bool {
	return !word.IsOpen() && source.HasVersion(word.String()) && fields.LooksLikeImage(word.String())
}

func (r *reader) addPulls() {
	for _, p := range r.pulls {
		isOwn := slices.Contains(r.made, withoutLatest(p.name))
		if p.isCertain || !isOwn {
			r.images.Add(p.name, p.line, p.by)
		}
	}
}

func withoutLatest(name shell.Word) string { return strings.TrimSuffix(name.String(), ":latest") }
