package command

// This file owns the terminal. Results go to stdout, and everything else to stderr. With --json, stdout
// gets exactly one object, on failure too. An error's first line says what is wrong, in lower case;
// indented lines say where, and the last of them, the hint, says what to do next. Errors joined with
// errors.Join are printed one by one. Text from files and registries cannot send control codes,
// and no message shows the login of an address.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/record"
)

// errProblems makes a command exit 1 when its result has already said what is wrong.
var errProblems = errors.New("problems found")

type terminal struct {
	in       io.Reader
	out, err io.Writer
	json     bool
	verbose  bool
	quiet    bool
	// serving is set once a server listens. A signal is then the usual way to end it, and no failure.
	serving atomic.Bool

	report   any         // what --json prints
	gaps     record.Gaps // what it prints under "gaps", unless that is nil
	writeErr error       // the first failure to write to out
	opened   []io.Closer // what is to be closed when the command ends

	mu       sync.Mutex // guards err and the fields below
	warnings []string
	status   int // the length of the progress bar on the screen
}

// result sets the object that --json prints. It may be called before the command fails.
func (t *terminal) result(report any) { t.report = report }

// printf writes part of the result for people; with --json it does nothing.
func (t *terminal) printf(format string, args ...any) {
	t.write([]byte(printable(fmt.Sprintf(format, args...))))
}

// summaryf is printf for what only says that all went well, which --quiet leaves out.
func (t *terminal) summaryf(format string, args ...any) {
	if !t.quiet {
		t.printf(format, args...)
	}
}

// write is printf for a file's contents, which must pass unchanged.
func (t *terminal) write(data []byte) {
	if t.json || t.writeErr != nil {
		return
	}
	_, t.writeErr = t.out.Write(data)
}

// warnf prints a warning, and keeps it for --json.
func (t *terminal) warnf(format string, args ...any) {
	message := redact.Message(fmt.Sprintf(format, args...))
	t.mu.Lock()
	t.warnings = append(t.warnings, message)
	t.mu.Unlock()
	t.alertf("warning: %s", message)
}

// warn is warnf for a warning that has a fix: t.warn(hint.Errorf("cause").WithFix("fix")).
func (t *terminal) warn(warning error) {
	t.warnf("%s", hint.Text(warning))
}

// notef is alertf for what --quiet leaves out.
func (t *terminal) notef(format string, args ...any) {
	if !t.quiet {
		t.alertf(format, args...)
	}
}

// alertf prints a message on stderr, in place of any progress bar.
func (t *terminal) alertf(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drawStatus("")
	// A failure to write to stderr has nowhere to be reported.
	_, _ = fmt.Fprintf(t.err, "airgap: %s\n", printable(fmt.Sprintf(format, args...)))
}

// verbosef is notef for what only --verbose shows.
func (t *terminal) verbosef(format string, args ...any) {
	if t.verbose {
		t.notef(format, args...)
	}
}

// finish prints the command's error and, with --json, its one object. It returns a failure to write the result.
func (t *terminal) finish(err error) error {
	messages := errorMessages(err)
	for _, message := range messages {
		t.alertf("error: %s", message)
	}
	if t.json {
		t.writeErr = t.printJSON(messages)
	}
	if t.writeErr != nil {
		t.alertf("error: cannot write the result: %s", t.writeErr)
	}
	return t.writeErr
}

// errorMessages returns the text of each error that err joins.
func errorMessages(err error) []string {
	var messages []string
	for _, part := range hint.Split(err) {
		if errors.Is(part, errProblems) || errors.Is(part, errGaps) {
			continue
		}
		message := redact.Message(hint.Text(part))
		if part == context.Canceled { //nolint:errorlint // a wrapped cancellation says more than this
			message = "interrupted"
		}
		messages = append(messages, message)
	}
	return messages
}

// printJSON writes the fields of the report, with the errors and warnings beside them.
func (t *terminal) printJSON(errs []string) error {
	fields, err := jsonFields(t.report)
	if err != nil {
		return err
	}
	object := map[string]any{}
	for key, value := range fields {
		object[key] = value
	}
	if t.gaps != nil {
		object["gaps"] = t.gaps
	}
	if len(errs) > 0 {
		object["error"] = strings.Join(errs, "\n")
	}
	if len(t.warnings) > 0 {
		object["warnings"] = t.warnings
	}
	encoder := json.NewEncoder(t.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object)
}

// jsonFields returns the encoded fields of a report. A nil report has none.
func jsonFields(report any) (map[string]json.RawMessage, error) {
	data, err := json.Marshal(report)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	err = json.Unmarshal(data, &fields)
	return fields, err
}

// printable hides the logins in text, and replaces its control codes but for line breaks and tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		isLayout := r == '\n' || r == '\t'
		if unicode.IsControl(r) && !isLayout {
			return unicode.ReplacementChar
		}
		return r
	}, redact.Message(text))
}
