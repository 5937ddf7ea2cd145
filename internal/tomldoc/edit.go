package tomldoc

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
)

// Set returns the edits that give path a value of a type that Format takes. It adds the key, and its
// table, if they are absent. The edits of two calls may not be combined, since both could add one table:
// use With for that.
func (d *Document) Set(path []string, value any) ([]text.Edit, error) {
	want, err := asParsed(value)
	if err != nil {
		return nil, err
	}
	if reflect.DeepEqual(d.Get(path...), want) {
		return nil, nil
	}
	edits := []text.Edit{d.editToSet(path, value)}
	after, err := d.apply(edits)
	// A parent that is an array or a plain value leaves no place for the key.
	if err != nil || !reflect.DeepEqual(after.Get(path...), want) {
		message := fmt.Sprintf("cannot set %s, because this line gives that name another kind of value", Key(path...))
		return nil, &Error{Line: d.nearestLine(path), Message: message}
	}
	return edits, nil
}

// asParsed returns a value in the form in which Get would return it.
func asParsed(value any) (any, error) {
	formatted := Format(value)
	doc, err := Parse("v = " + formatted)
	if err != nil {
		return nil, fmt.Errorf("cannot write %q as TOML: %w", formatted, err)
	}
	return doc.Get("v"), nil
}

// nearestLine returns the line of path, or else that of its nearest parent that exists.
func (d *Document) nearestLine(path []string) int {
	for length := len(path); length > 0; length-- {
		if line := d.Line(path[:length]...); line > 0 {
			return line
		}
	}
	return 0
}

func (d *Document) editToSet(path []string, value any) text.Edit {
	oldString, wasString := d.String(path...)
	newString, isString := value.(string)
	if wasString && isString {
		return oldString.Replace(newString)
	}
	for _, pair := range d.pairs {
		if slices.Equal(pair.path, path) {
			return text.Edit{Start: pair.valueStart, End: pair.end, Text: Format(value)}
		}
	}
	return d.insertKey(path, value)
}

// Replace returns the edit that gives the string another value, in the same quotes if they can hold it.
func (s String) Replace(value string) text.Edit {
	if strings.HasPrefix(s.quote, `"`) {
		return text.Edit{Start: s.Start, End: s.End, Text: escape(value)}
	}
	if fitsSingleQuotes(value) {
		return text.Edit{Start: s.Start, End: s.End, Text: value}
	}
	return text.Edit{Start: s.quoteStart, End: s.End + len(s.quote), Text: Quote(value)}
}

// With returns the document after Set.
func (d *Document) With(path []string, value any) (*Document, error) {
	edits, err := d.Set(path, value)
	if err != nil {
		return nil, err
	}
	return d.apply(edits)
}

// Without returns the document with path, and all that is below it, turned into comments.
func (d *Document) Without(path ...string) (*Document, error) {
	var edits []text.Edit
	for _, section := range d.sections[topSection+1:] {
		if hasPrefix(section.path, path) {
			edits = append(edits, d.commentOutLine(section.start))
		}
	}
	for _, pair := range d.pairs {
		if pair.inBraces || !hasPrefix(pair.path, path) {
			continue
		}
		for line := d.lineStart(pair.start); line < pair.end; line = d.nextLineStart(line) {
			edits = append(edits, d.commentOutLine(line))
		}
	}
	after, err := d.apply(edits)
	if err != nil || after.Has(path...) {
		return nil, &Error{
			Line:    d.Line(path...),
			Message: fmt.Sprintf("cannot take %s out of an inline table", Key(path...)),
		}
	}
	return after, nil
}

func (d *Document) commentOutLine(lineStart int) text.Edit {
	return insertion(lineStart+len(d.indent(lineStart)), "# ")
}

func (d *Document) apply(edits []text.Edit) (*Document, error) {
	edited, err := text.Apply(d.text, edits)
	if err != nil {
		return nil, err
	}
	return Parse(edited)
}
