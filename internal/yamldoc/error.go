package yamldoc

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/airgap-tools/airgap/internal/text"
)

// Error is a text that does not parse.
type Error struct {
	Line    int
	Message string
	// Limit is set when the text may be valid, but is beyond a limit.
	Limit bool
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// The YAML library's errors are plain strings, so the line and the cause have to be read from the message.
var (
	libraryPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

const libraryTooDeep = "exceeded max depth"

func (d *document) syntaxError(err error) *Error {
	line, message := d.locateFault(err.Error())
	if strings.Contains(message, libraryTooDeep) {
		return d.tooDeep(line)
	}
	// What the library takes for an anchor's name may be a password that lacks its quotes.
	if unknownAnchor.MatchString(message) {
		message = "a value starts with *, and no anchor has its name"
	}
	return &Error{Line: d.linesBefore + line, Message: message}
}

// locateFault splits an error of the library into the line in the document, and the rest.
func (d *document) locateFault(full string) (line int, message string) {
	prefix := libraryPrefix.FindStringSubmatch(full)
	if prefix == nil {
		return 1, full
	}
	message = strings.TrimPrefix(full, prefix[0])
	if line, err := strconv.Atoi(prefix[1]); err == nil {
		return line, message
	}
	if at := d.findUnplacedFault(message); at >= 0 {
		return text.Line(d.text, at), message
	}
	return 1, message
}

// findUnplacedFault returns the offset of a fault for which the library gives no line, or -1.
func (d *document) findUnplacedFault(message string) int {
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		return strings.Index(d.text, "*"+anchor[1])
	}
	return strings.IndexFunc(d.text, isForbidden)
}

// isForbidden reports whether r is a control character, or stands for bytes that are not UTF-8.
func isForbidden(r rune) bool {
	isControl := r < ' ' && !isSpace(byte(r))
	return isControl || r == utf8.RuneError
}

// beyondLimit returns the error for a line of the document at which a limit is passed.
func (d *document) beyondLimit(line int, format string, args ...any) *Error {
	return &Error{Line: d.linesBefore + line, Message: fmt.Sprintf(format, args...), Limit: true}
}

func (d *document) tooDeep(line int) *Error {
	return d.beyondLimit(line, "values are nested deeper than the limit of %d", maxDepth)
}
