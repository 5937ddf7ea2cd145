package text

import (
	"bufio"
	"encoding/binary"
	"io"

	"golang.org/x/text/encoding/unicode"
)

// NewReader is Decode for a text that is too large to hold. What is not valid UTF-16 reads as U+FFFD.
func NewReader(in io.Reader) io.Reader {
	buffered := bufio.NewReader(in)
	start, _ := buffered.Peek(2 * unitSize) // a shorter text gives what it has
	encoding := detect(start)
	_, _ = buffered.Discard(len(encoding.mark)) // it has just been seen
	switch encoding.order {
	case binary.LittleEndian:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Reader(buffered)
	case binary.BigEndian:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Reader(buffered)
	}
	return buffered
}
