// Package dockerfile finds the images that the build of a Dockerfile or a Containerfile pulls.
package dockerfile

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format takes a file by its name or, if the user has named it, by its start.
func Format() source.Format { return source.Format{File: read} }

var (
	usualName = regexp.MustCompile(`(?i)(?:^|[._-])(?:docker|container)file(?:$|[._-])`)
	// usualStart has comments and arguments, and then the first stage.
	usualStart = regexp.MustCompile(`^(?:\s|#.*\n|ARG (?:.*\\\r?\n)*.*\n)*FROM \S`)
	fromLine   = regexp.MustCompile(`(?im)^[ \t]*FROM\s`)
	// frontend is the image with which BuildKit reads the file.
	frontend = regexp.MustCompile(`(?i)^(?:#[ \t]*\w+[ \t]*=.*\n)*?#[ \t]*syntax[ \t]*=[ \t]*(\S+)`)
)

func isDockerfile(file *source.File) bool {
	if file.NamedAsDocument() || shell.IsScript(file.Base(), file.Text) {
		return false
	}
	if usualName.MatchString(file.Base()) {
		return fromLine.MatchString(file.Text)
	}
	return file.Given && usualStart.MatchString(file.Text)
}

func read(file *source.File, out *source.Found) bool {
	if !isDockerfile(file) {
		return false
	}
	b := &build{
		images: &shell.Images{File: file, Rule: "dockerfile", Out: out},
		global: shell.NewVariables(),
	}
	for _, name := range shell.Literal(file.Text, 0).Find(frontend) {
		b.images.Add(name, 1, "syntax")
	}
	instructions := split(file.Text)
	for _, in := range instructions {
		b.stages = append(b.stages, in.stageName())
	}
	for _, in := range instructions {
		b.read(in)
	}
	b.images.Fix(b.global.Dissected...)
	return true
}

// build is the reading of one file.
type build struct {
	images *shell.Images
	// global holds the arguments before the first FROM. stage holds those of the current stage, and is nil before it.
	global, stage *shell.Variables
	// stages are the names of all stages. FROM knows only the earlier ones, so "FROM node AS node" pulls.
	stages, earlier []string
}

var (
	argument   = regexp.MustCompile(`\w+(?:=(?:"[^"]*"|'[^']*'|\S)*)?`)
	quote      = regexp.MustCompile(`["']`)
	copiedFrom = regexp.MustCompile(`^--(?:mount=(?:\S*,)?)?from=([^,]+)`)
)

func (b *build) read(in instruction) {
	switch {
	case in.name == "ARG":
		for _, declaration := range in.rest.Find(argument) {
			b.declare(declaration)
		}
	case in.name == "FROM" && len(in.operands()) > 0:
		b.stage = shell.NewVariables()
		b.add(b.global.Expand(in.operands()[0].Without(quote)), in, b.earlier)
		b.earlier = append(b.earlier, in.stageName())
	case b.stage != nil:
		b.readOther(in)
	}
}

func (b *build) declare(declaration shell.Word) {
	scope := cmp.Or(b.stage, b.global)
	name, _, hasDefault := strings.Cut(declaration.String(), "=")
	value, _ := declaration.CutPrefix(name + "=")
	if hasDefault {
		scope.Set(name, scope.Expand(value.Without(quote)))
	} else {
		scope.Set(name, b.global.Get(name))
	}
}

func (b *build) readOther(in instruction) {
	for _, word := range in.rest.Fields() {
		from := word.Find(copiedFrom)
		switch {
		case len(from) > 0 && (in.name == "COPY" || in.name == "RUN"):
			b.add(b.stage.Expand(from[0].Without(quote)), in, b.stages)
		case in.name != "LABEL" && strings.Contains(word.String(), "$"):
			b.images.Fix(b.stage.Expand(word))
		}
	}
}

var openPart = regexp.MustCompile(`\$\{[^}]*\}`)

func (b *build) add(name shell.Word, in instruction, stages []string) {
	if isStage(name.String(), stages) {
		b.images.Fix(name)
		return
	}
	b.images.Add(name, in.line, in.name)
}

func isStage(name string, stages []string) bool {
	if _, err := strconv.Atoi(name); err == nil || name == "scratch" {
		return true
	}
	// A stage is often chosen by the platform, as in build-${TARGETARCH}.
	pattern := strings.ToLower(openPart.ReplaceAllString(name, "*"))
	return strings.Trim(pattern, "*") != "" && glob.New(pattern).Match(stages...)
}
