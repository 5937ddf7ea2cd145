package pause

// This file reads the templates of runtimes' configs, which are no TOML until they are filled in. It reads
// fragments in the same way, line by line.

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var (
	// runtimeWords spare most files the patterns.
	runtimeWords = []string{"containerd", "crio", "_image", "plugins.cri"}
	// templateMark finds Jinja, Go's templates, and the variables of Terraform and envsubst.
	templateMark = regexp.MustCompile(`\{[{%#]|[$%]\{`)
	// statement matches what writes no TOML, or none that can be known.
	statement = regexp.MustCompile(`(?s)\{#.*?#\}|\{%.*?%\}|(?m-s:^[ \t]*(?:\{\{|%\{).*\}[ \t]*\r?$)`)
	// pauseLine has the key, and then the value in one of three ways of quoting.
	pauseLine = regexp.MustCompile(`(?m)^[^#\n]*?\b(sandbox_image|sandbox|pause_image)["']?[ \t]*=[ \t]*` +
		`(?:"((?:\{\{.*?\}\}|[^"\n])*)"|'((?:\{\{.*?\}\}|[^'\n])*)'|(\{\{.*\}\}|\$\{.*\}))`)
	jinjaComment = regexp.MustCompile(`(?s)\{#.*?#\}`)
	conditionTag = regexp.MustCompile(`\{%[-+]?\s*(if|endif)\b`)
	// rancherField shows a template that k3s or RKE2 fills in, with a pause image of their own.
	rancherField = regexp.MustCompile(`\.NodeConfig\b|template "base"`)
)

// template is a runtime's config that is still to be filled in.
type template configFile

func readTemplate(file *source.File, out *source.Found) bool {
	mentions := func(word string) bool { return strings.Contains(file.Text, word) || strings.Contains(file.Path, word) }
	if file.NamedAsDocument() || !slices.ContainsFunc(runtimeWords, mentions) {
		return false
	}
	if file.DecodedFrom == nil && !templateMark.MatchString(file.Text) {
		return false
	}
	fixed := &source.File{Input: file.Input, Text: blank(statement, file.Text)}
	t := template{runtime: runtimeOfFile(fixed), file: file}
	if t.runtime == "" || t.isPlainTOML() && !t.isFragment() {
		return false
	}
	out.Ask(&request{templates: []template{t}})
	return true
}

// isFragment reports whether a tool such as kind or Talos merges the file into a config of its own, whose version
// then counts.
func (t template) isFragment() bool {
	isWhole := strings.HasSuffix(filepath.ToSlash(t.file.Path), "/containerd/config.toml")
	isInner := t.file.DecodedFrom != nil
	return t.runtime == runtimes.Containerd && isInner && !isWhole && !versionLine.MatchString(t.file.Text)
}

// blank writes blanks in place of what a pattern matches, so that every offset and line holds.
func blank(pattern *regexp.Regexp, content string) string {
	return pattern.ReplaceAllStringFunc(content, func(match string) string {
		lines := strings.Split(match, "\n")
		for i, line := range lines {
			lines[i] = strings.Repeat(" ", len(line))
		}
		return strings.Join(lines, "\n")
	})
}

// isPlainTOML reports whether the file can be read as it is, since only other values are left open.
func (t template) isPlainTOML() bool {
	_, err := tomldoc.Parse(t.file.Text)
	return err == nil && !slices.ContainsFunc(t.settings(), setting.isOpen)
}

// setting is a line of a template that sets the pause image.
type setting struct {
	key  string
	span *source.Span
}

func (s setting) value() string { return s.span.File.Text[s.span.Start:s.span.End] }

func (s setting) isOpen() bool { return templateMark.MatchString(s.value()) }

func (s setting) isQuoted() bool {
	return strings.ContainsRune(`"'`, rune(s.span.File.Text[s.span.Start-1]))
}

// isConditional reports whether the line stands within an "if".
func (s setting) isConditional() bool {
	depth := 0
	for _, tag := range conditionTag.FindAllStringSubmatch(s.span.File.Text[:s.span.Start], -1) {
		if tag[1] == "if" {
			depth++
		} else {
			depth--
		}
	}
	return depth > 0
}

func (t template) settings() []setting {
	var settings []setting
	for _, match := range pauseLine.FindAllStringSubmatchIndex(blank(jinjaComment, t.file.Text), -1) {
		// A group that has not matched is at -1.
		start := max(match[4], match[6], match[8])
		span := &source.Span{File: t.file, Start: start, End: max(match[5], match[7], match[9])}
		settings = append(settings, setting{key: t.file.Text[match[2]:match[3]], span: span})
	}
	return settings
}

// readTemplates lists the pause images that the templates set, or else the built-in one that they leave in force.
func (n *nodes) readTemplates(templates []template) {
	for _, t := range templates {
		n.settled[t.runtime] = true
		n.readTemplate(t)
	}
	for _, t := range templates {
		if n.leavesDefault(t) {
			n.addTemplateDefault(t)
		}
	}
}

func (n *nodes) readTemplate(t template) {
	for _, s := range t.settings() {
		if !rancherField.MatchString(s.value()) {
			n.addTemplateSetting(t, s)
		}
	}
}

func (n *nodes) leavesDefault(t template) bool {
	if rancherField.MatchString(t.file.Text) {
		return false
	}
	if settings := t.settings(); len(settings) > 0 {
		return len(settings) == 1 && settings[0].isConditional() && !settings[0].isOpen()
	}
	// It may be a drop-in beside the file that sets the image.
	isSet := func(finding *source.Finding) bool { return runtimeOf(finding) == t.runtime && !finding.Default }
	return !slices.ContainsFunc(n.findings(), isSet)
}

var versionLine = regexp.MustCompile(`(?m)^version *= *([1-4])\b`)

func (n *nodes) addTemplateDefault(t template) {
	configVersion := 0
	if match := versionLine.FindStringSubmatch(t.file.Text); match != nil {
		configVersion = int(match[1][0] - '0')
	}
	whole := t.file.Origin(0, "", "")
	if n.addDefaults(t.runtime, whole, configVersion) != nil {
		n.out.Gapf(record.GapNotRepointed, whole, "this template leaves %s its built-in pause image", title[t.runtime]).
			WithFix("set the pause image in it, outside any condition, and rewrite again")
	}
}

func (n *nodes) addTemplateSetting(t template, s setting) {
	origin := t.file.Origin(text.Line(t.file.Text, s.span.Start), configRule, s.key)
	variables := ansible.NewVariables(n.env.SoFar.Read)
	name, err := ansible.Render(yamldoc.Raw(s.value()), variables.Lookup)
	image, nameErr := ref.Parse(strings.Trim(name, `"'`))
	if err != nil || nameErr != nil || variables.Differ {
		n.out.Gapf(record.GapPlaceholder, origin,
			"the pause image %q is a placeholder, so it is not listed", s.value()).
			WithFix("name the Ansible files that give its variables one value as inputs, or write its name out")
		return
	}
	finding := newFinding(t.runtime, image, origin)
	finding.Spelling = strings.Trim(name, `"'`)
	// A variable that is listed where it is set moves there, and the template follows it.
	isItsVariable := func(other *source.Finding) bool {
		return other.Ref == image && other.Editable() && slices.Contains(variables.Files, other.Origin.Path)
	}
	if !slices.ContainsFunc(n.env.SoFar.Findings, isItsVariable) {
		n.setPlace(finding, t.file, &templatePlace{setting: s, containerd: n.onlyVersion(runtimes.Containerd)})
	}
	n.out.Add(finding)
}

// templatePlace writes a name in place of a setting's value, or of the expressions that gave it.
type templatePlace struct {
	setting
	// containerd is nil if its version is not known.
	containerd version.Version
}

// Repoint implements source.Place.
func (p *templatePlace) Repoint(moves []*source.Move, edits *source.Edits) error {
	if moves[0].Stays() {
		return nil
	}
	moves[0].To = runtimes.ContainerdPause(moves[0].To, p.containerd)
	name := moves[0].To.String()
	if !p.isQuoted() {
		name = tomldoc.Quote(name)
	}
	edits.Splice(p.span.File, text.Edit{Start: p.span.Start, End: p.span.End, Text: name})
	return nil
}
