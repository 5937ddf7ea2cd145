package script

// This file has the manifests and configs read that a script holds as here-documents, or that it prints.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var (
	manifestLine = regexp.MustCompile(`(?m)^[ \t]*(?:apiVersion: *\S|#cloud-config)`)
	// knownPath matches where the files go that their content does not give away.
	knownPath = regexp.MustCompile(`/rancher/\w+/config\.yaml|\.(?:container|image)$`)
	// imageLine is in a Compose file or a chart's values, which have no apiVersion.
	imageLine       = regexp.MustCompile(`(?m)^[ \t-]*image:`)
	yamlPath        = regexp.MustCompile(`\.ya?ml$`)
	dockerfileStart = regexp.MustCompile(`^(?:\s|#.*\n|ARG .*\n)*FROM \S`)
)

func (r *reader) readDocuments() {
	byLine := map[int][]*source.File{}
	for i, command := range r.Commands {
		document := documentOf(command)
		if document == nil {
			continue
		}
		r.images.Fix(document.Text())
		file := r.newDocument(document, destination(r.Commands[i:]))
		earlier := byLine[document.Line]
		if file == nil || slices.ContainsFunc(earlier, func(f *source.File) bool { return f.Text == file.Text }) {
			continue
		}
		// In a loop or a function, one document has several texts, and no edit suits them all.
		if len(earlier) > 0 {
			earlier[0].Encode = nil
			file.Encode = nil
		}
		byLine[document.Line] = append(earlier, file)
		r.out.Files = append(r.out.Files, file)
	}
}

// documentOf returns what a command reads, or the lines that echo passes on, or nil.
func documentOf(command shell.Command) *shell.Document {
	last := command.Args[len(command.Args)-1]
	if command.Program() == "echo" && !isPrinter(command) && strings.Contains(last.String(), "\n") {
		return shell.NewDocument(last, command.Line)
	}
	return command.Input
}

// destination returns the file to which the first of some commands writes its input, or "".
func destination(commands []shell.Command) string {
	writer := commands[0]
	if writer.Captured && len(commands) > 1 {
		writer = commands[1]
	}
	path := writer.Output
	if writer.Program() == "tee" {
		path = writer.Args[len(writer.Args)-1].String()
		_, writer.Appends = after(writer.Args, "-a")
	}
	if writer.Appends && strings.HasSuffix(path, ".toml") {
		return path + ".part" // it is not the whole config that its path promises
	}
	return path
}

// newDocument returns nil for a text that is no kind of input, such as a message.
func (r *reader) newDocument(document *shell.Document, path string) *source.File {
	content := document.Text().String()
	if dockerfileStart.MatchString(content) {
		path = "Dockerfile"
	} else if !isInput(path, content) {
		return nil
	}
	file := &source.File{
		Input:       r.file.Within(document.Line, cmp.Or(path, "stdin.yaml")),
		Text:        content,
		DecodedFrom: r.file,
		OuterLine:   func(line int) int { return document.Line + max(line-1, 0) },
	}
	if document.Editable {
		file.Encode = func(edited string, edits *source.Edits) error {
			edits.Splice(r.file, document.Edits(edited)...)
			return nil
		}
	}
	return file
}

func isInput(path, content string) bool {
	isKnown := manifestLine.MatchString(content) || pauseFlag.MatchString(content) || knownPath.MatchString(path)
	return isKnown || yamlPath.MatchString(path) && imageLine.MatchString(content) || isRuntimeConfig(path, content)
}

var (
	pauseSetting = regexp.MustCompile(`\b(?:sandbox_image|sandbox|pause_image) *=`)
	mainConfig   = regexp.MustCompile(`/etc/(?:containerd/config\.toml|crio/crio\.conf)$`)
)

// isRuntimeConfig leaves out a fragment, which read alone would call for the runtime's built-in pause image.
func isRuntimeConfig(path, content string) bool {
	return runtimes.Recognise(content) != "" && (pauseSetting.MatchString(content) || mainConfig.MatchString(path))
}
