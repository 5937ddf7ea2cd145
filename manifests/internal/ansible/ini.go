package ansible

// This file reads inventories in the INI form. Its errors never quote a value, which may be a password.

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// The kinds of section, as in [GROUP:KIND]. A heading with no kind is one of hosts.
const (
	hostsSection    = "hosts"
	varsSection     = "vars"
	childrenSection = "children"
)

var (
	headingLine = regexp.MustCompile(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childLine   = regexp.MustCompile(`^([^:\]\s]+)\s*(?:#.*)?$`)
	// pythonLiteral matches what Python reads as one string, number or constant, with any comment after it.
	pythonLiteral = regexp.MustCompile(`^("[^"]*"|'[^']*'|True|False|-?\d+(?:\.\d+)?)\s*(?:#.*)?$`)
	// lineEnds keeps every offset, and lets a lone carriage return end a line as it does for Ansible.
	lineEnds = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")
)

// ReadINI adds an inventory in the INI form.
func (inv *Inventory) ReadINI(file *source.File) error {
	inv.Files = append(inv.Files, file)
	r := &iniReader{inventory: inv, file: file, group: inv.group("ungrouped"), kind: hostsSection}
	offset := 0
	for raw := range strings.Lines(lineEnds.Replace(file.Text)) {
		r.line = strings.TrimSpace(raw)
		r.lineNumber++
		r.lineStart = offset + strings.Index(raw, r.line)
		if err := r.readLine(); err != nil {
			return hint.Errorf("%s: %w", file.At(r.lineNumber), err).
				WithFix("'ansible-inventory --list -i %s' shows what Ansible makes of the file", file.Label())
		}
		offset += len(raw)
	}
	if inv.newGroupScope == nil {
		inv.newGroupScope = func(group string) *Scope { return newVarsSection(file, group) }
	}
	return nil
}

type iniReader struct {
	inventory *Inventory
	file      *source.File

	// line is the current line without the white space around it, and lineStart is its offset in the file.
	line                  string
	lineNumber, lineStart int

	// These describe the current section. vars is set only for a varsSection.
	group *group
	kind  string
	vars  *iniVars
}

func (r *iniReader) lineEnd() int { return r.lineStart + len(r.line) }

func (r *iniReader) readLine() error {
	if r.line == "" || startsWithOneOf(r.line, "#;") {
		return nil
	}
	if heading := headingLine.FindStringSubmatch(r.line); heading != nil {
		return r.beginSection(heading[1], heading[2])
	}
	if strings.HasPrefix(r.line, "[") && strings.HasSuffix(r.line, "]") {
		return errors.New("this is not a section's heading, such as [OSEv3:vars]")
	}
	switch r.kind {
	case childrenSection:
		return r.readChild()
	case varsSection:
		return r.readVariable()
	default:
		return r.readHost()
	}
}

func (r *iniReader) beginSection(name, kind string) error {
	switch kind {
	case "", hostsSection, varsSection, childrenSection:
		r.group = r.inventory.group(name)
		r.kind = kind
	default:
		return fmt.Errorf("[%s:%s] is no kind of section: there are vars and children", name, kind)
	}
	if kind == varsSection {
		r.vars = &iniVars{end: r.lineEnd()}
		r.vars.scope = newScope(r.file, r.vars.add)
		r.group.inline = append(r.group.inline, r.vars.scope)
	}
	return nil
}

func (r *iniReader) readChild() error {
	match := childLine.FindStringSubmatch(r.line)
	if match == nil {
		return fmt.Errorf("expected the name of a group in [%s:children]", r.group.name)
	}
	child := r.inventory.group(match[1])
	child.parents = append(child.parents, r.group)
	return nil
}

func (r *iniReader) readVariable() error {
	name, value, found := strings.Cut(r.line, "=")
	if !found {
		return fmt.Errorf("expected NAME=VALUE on one line in [%s:vars]", r.group.name)
	}
	value = strings.TrimSpace(value)
	start := r.lineEnd() - len(value)
	at := &span{start: start, end: start + len(withoutComment(value))}
	r.define(r.vars.scope, strings.TrimSpace(name), value, at)
	r.vars.end = r.lineEnd()
	return nil
}

func (r *iniReader) readHost() error {
	words, err := splitWords(r.line)
	if err != nil {
		return err
	}
	pattern := words[0].text
	scope := newScope(r.file, nil) // nothing is ever added to a host's line
	for _, w := range words[1:] {
		name, value, found := strings.Cut(w.text, "=")
		if !found {
			return fmt.Errorf("expected NAME=VALUE after the host %s", pattern)
		}
		equals := w.start + strings.IndexByte(r.line[w.start:], '=')
		r.define(scope, name, value, &span{start: r.lineStart + equals + 1, end: r.lineStart + w.end, onHostLine: true})
	}
	return r.inventory.addHosts(pattern, r.group, scope)
}

func (r *iniReader) define(scope *Scope, name, value string, at *span) {
	scope.variables[name] = &Variable{Name: name, File: r.file, Line: r.lineNumber, Value: parseValue(value), ini: at}
}

// withoutComment drops a comment after a Python literal. After anything else, "#" and the rest are part of the value.
func withoutComment(value string) string {
	if match := pythonLiteral.FindStringSubmatch(value); match != nil {
		return match[1]
	}
	return value
}

// parseValue reads a value as Ansible does: as a Python literal if it is one, and else as the text itself.
func parseValue(value string) *yamldoc.Node {
	value = withoutComment(value)
	if startsWithOneOf(value, quotes) && pythonLiteral.MatchString(value) {
		value = value[1 : len(value)-1]
	}
	isDictionary := strings.HasPrefix(value, "{'") || strings.HasPrefix(value, `{"`)
	if !isDictionary && !strings.HasPrefix(value, "[") {
		return yamldoc.Raw(value)
	}
	// Python's lists and dictionaries of strings are YAML too.
	roots, err := yamldoc.Parse(value)
	if err != nil || len(roots) != 1 {
		return yamldoc.Raw(value)
	}
	return roots[0]
}

// iniVars is a section of variables.
type iniVars struct {
	scope *Scope
	// end is that of the section's last variable, or of its heading.
	end int
}

func (v *iniVars) add(edits *source.Edits, name, value string) {
	file := v.scope.File
	afterLine := strings.TrimLeft(file.Text[v.end:], " \t")
	lineEnd := len(file.Text) - len(afterLine)
	edits.Splice(file, text.Insert(lineEnd, text.Newline(file.Text)+name+"="+value))
}

// newVarsSection returns a section that is written at the end of the file once it gets a variable.
func newVarsSection(file *source.File, group string) *Scope {
	end := len(file.Text)
	newline := text.Newline(file.Text)
	heading := newline + "[" + group + ":vars]" + newline
	if !strings.HasSuffix(file.Text, "\n") {
		heading = newline + heading
	}
	return newScope(file, func(edits *source.Edits, name, value string) {
		// Equal edits count once, so there is one heading.
		edits.Splice(file, text.Insert(end, heading), text.Insert(end, name+"="+value+newline))
	})
}
