// Package hint gives an error the next step for its reader, as data.
//
// An error's own text is its cause alone, so that wrapping it with %w reads well. Text lays out the whole:
//
//	quay.io/acme/api:v3 not found
//	  needed by deploy/api.yaml:31 (container "api")
//	  hint: correct the tag, or leave it out with --exclude 'quay.io/acme/api:*'
package hint

import (
	"errors"
	"fmt"
	"strings"
)

// Error is a cause, with what to do about it.
type Error struct {
	Err error
	// Details are further lines, such as the places that need an image.
	Details []string
	Fix     string
}

// Errorf returns an error whose cause is formatted as by fmt.Errorf.
func Errorf(format string, args ...any) *Error {
	return &Error{Err: fmt.Errorf(format, args...)}
}

// Wrap returns an error whose cause is err, which must not be nil.
func Wrap(err error) *Error {
	return &Error{Err: err}
}

// WithFix sets the next step, in place of any that the cause has. It returns e.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// WithDefaultFix sets the next step, unless the cause has one of its own. It returns e.
func (e *Error) WithDefaultFix(format string, args ...any) *Error {
	if Fix(e) == "" {
		e.Fix = fmt.Sprintf(format, args...)
	}
	return e
}

// WithDetails adds lines, which follow those that the cause has. It returns e.
func (e *Error) WithDetails(lines ...string) *Error {
	e.Details = append(e.Details, lines...)
	return e
}

// Error returns the cause alone.
func (e *Error) Error() string { return e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// Hint returns the next step. Callers outside the module find it through an interface with this method.
func (e *Error) Hint() string {
	if e.Fix != "" {
		return e.Fix
	}
	return Fix(e.Err)
}

// hinter is any error that knows a next step.
type hinter interface {
	error
	Hint() string
}

// Fix returns the outermost next step that err holds, or "".
func Fix(err error) string {
	if outermost, ok := errors.AsType[hinter](err); ok {
		return outermost.Hint()
	}
	return ""
}

// Details returns the further lines that err holds, the innermost first.
func Details(err error) []string {
	outermost, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	return append(Details(outermost.Err), outermost.Details...)
}

// Text returns err as people read it: the cause, the details and the next step of each error that it joins.
func Text(err error) string {
	var texts []string
	for _, part := range Split(err) {
		texts = append(texts, Format(part.Error(), Fix(part), Details(part)...))
	}
	return strings.Join(texts, "\n")
}

// Format lays out a message in the way of Text, for warnings. The fix may be empty.
func Format(message, fix string, details ...string) string {
	lines := append([]string{message}, details...)
	if fix != "" {
		lines = append(lines, "hint: "+fix)
	}
	return strings.Join(lines, "\n  ")
}

// Split undoes errors.Join. A joined error that was wrapped again stays whole, and shows only its first fix.
func Split(err error) []error {
	if err == nil {
		return nil
	}
	multiple, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	// fmt.Errorf with two %w has the same method, and words of its own.
	if errors.Join(multiple.Unwrap()...).Error() != err.Error() {
		return []error{err}
	}
	var parts []error
	for _, part := range multiple.Unwrap() {
		parts = append(parts, Split(part)...)
	}
	return parts
}
