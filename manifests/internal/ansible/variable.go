package ansible

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Variable is one definition of a variable.
type Variable struct {
	Name string
	File *source.File
	Line int
	// Value is as written, with any Jinja in it.
	Value *yamldoc.Node

	ini *span // nil in YAML
}

// span is where a value stands in an INI file, with its quotes.
type span struct {
	start, end int
	// onHostLine is set where a space would end the value.
	onHostLine bool
}

// Set records the edit that gives the variable a string as its value.
func (v *Variable) Set(edits *source.Edits, value string) {
	if v.ini == nil {
		v.setInYAML(edits.YAML(v.File), value)
		return
	}
	quote := v.iniQuote(value)
	edits.Splice(v.File, text.Edit{Start: v.ini.start, End: v.ini.end, Text: quote + value + quote})
}

// iniQuote returns the quotation mark that the old value has or the new one needs, or "".
func (v *Variable) iniQuote(value string) string {
	old := v.File.Text[v.ini.start:v.ini.end]
	if startsWithOneOf(old, quotes) {
		return old[:1]
	}
	if v.ini.onHostLine && strings.Contains(value, " ") {
		return `"`
	}
	return ""
}

func (v *Variable) setInYAML(editor *yamldoc.Editor, value string) {
	old := v.Value.Value
	if old == "" || strings.Contains(old, "\n") {
		editor.Set(v.Value, value)
		return
	}
	// With the braces of ${component} left where they are, a plain scalar stays plain.
	kept := commonSuffixLength(old, value)
	editor.Splice(v.Value, 0, len(old)-kept, value[:len(value)-kept])
}

func commonSuffixLength(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// Fields returns the string under key in each item of a variable that is a list of maps, as variables of
// their own. An item that lacks the key gives nil.
func (v *Variable) Fields(key string) []*Variable {
	items := v.Value.Items()
	fields := make([]*Variable, len(items))
	var previous *span
	for i, item := range items {
		value := item.Get(key)
		if value.Empty() || !value.Is(yamldoc.Scalar) {
			continue
		}
		field := &Variable{Name: v.Name + "." + key, File: v.File, Line: v.Line, Value: value}
		if v.ini == nil {
			field.Line = value.Line()
			fields[i] = field
			continue
		}
		field.ini = v.findInINI(value.Value, previous)
		if field.ini == nil {
			continue // it is written with escapes, which no image's name needs
		}
		fields[i] = field
		previous = field.ini
	}
	return fields
}

// findInINI returns the first place of s in the variable's text, or nil. It looks after previous, if there is one.
func (v *Variable) findInINI(s string, previous *span) *span {
	from := v.ini.start
	if previous != nil {
		from = previous.end
	}
	i := strings.Index(v.File.Text[from:v.ini.end], s)
	if i < 0 {
		return nil
	}
	return &span{start: from + i, end: from + i + len(s)}
}
