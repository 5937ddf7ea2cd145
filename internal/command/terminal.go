package command

// This file owns the terminal. Results go to stdout, and everything else to stderr. With --json, stdout
// gets exactly one object, on failure too. An error's first line says what is wrong, in lower case;
// indented lines say where, and the last of them, "hint:", says what to do next. Errors joined with
// errors.Join are printed one by one. Text from files and registries cannot send control codes.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/airgap-tools/airgap/internal/hint"
)

type terminal struct {
	in       io.Reader
	out, err io.Writer
	json     bool
	verbose  bool

	mu       sync.Mutex
	report   any
	warnings []string
	writeErr error
	status   int // the length of the progress bar on the screen
}

// result sets the object that --json prints. It may be called before the command fails.
func (t *terminal) result(report any) { t.report = report }

// printf writes part of the result for people; with --json it does nothing.
func (t *terminal) printf(format string, args ...any) {
	t.write([]byte(printable(fmt.Sprintf(format, args...))))
}

// write is printf for a file's contents, which must pass unchanged.
func (t *terminal) write(data []byte) {
	if t.json || t.writeErr != nil {
		return
	}
	_, t.writeErr = t.out.Write(data)
}

func (t *terminal) warnf(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	t.mu.Lock()
	t.warnings = append(t.warnings, message)
	t.mu.Unlock()
	t.notef("warning: %s", message)
}

func (t *terminal) notef(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drawStatus("")
	// A failure to write to stderr has nowhere to be reported.
	_, _ = fmt.Fprintf(t.err, "airgap: %s\n", printable(fmt.Sprintf(format, args...)))
}

func (t *terminal) verbosef(format string, args ...any) {
	if t.verbose {
		t.notef(format, args...)
	}
}

// finish prints the command's error and, with --json, its one object. It returns a failure to write the result.
func (t *terminal) finish(err error) error {
	var messages []string
	for _, e := range hint.Split(err) {
		switch {
		case errors.Is(e, errProblems):
			continue
		case e == context.Canceled: //nolint:errorlint // a wrapped cancellation says more than this
			e = errors.New("interrupted")
		}
		messages = append(messages, hint.Text(e))
		t.notef("error: %s", hint.Text(e))
	}
	if t.json {
		t.writeErr = t.printJSON(messages)
	}
	if t.writeErr != nil {
		t.notef("error: cannot write the result: %s", t.writeErr)
	}
	return t.writeErr
}

func (t *terminal) printJSON(errs []string) error {
	object := map[string]any{}
	if t.report != nil {
		var fields map[string]json.RawMessage
		data, err := json.Marshal(t.report)
		if err == nil {
			err = json.Unmarshal(data, &fields)
		}
		if err != nil {
			return err
		}
		for key, value := range fields {
			object[key] = value
		}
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

func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}
