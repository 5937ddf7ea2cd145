package text

import (
	"bytes"
	"encoding/binary"
	"os"
	"unicode/utf16"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Encoding is how a file stores its text. The zero value is UTF-8 with no byte order mark.
type Encoding struct {
	mark  string
	order byteOrder // of UTF-16; nil for UTF-8
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

var markedEncodings = []Encoding{
	{mark: "\xef\xbb\xbf"},
	{mark: "\xff\xfe", order: binary.LittleEndian},
	{mark: "\xfe\xff", order: binary.BigEndian},
}

// unitSize is the bytes in one unit of UTF-16.
const unitSize = 2

// Decode returns a file's text as UTF-8 with no byte order mark, and the encoding that gives the file back.
// It knows UTF-16 by its mark, as PowerShell writes it, or by the zero bytes of its first two characters.
func Decode(data []byte) (string, Encoding, error) {
	encoding := detect(data)
	body := data[len(encoding.mark):]
	if encoding.order == nil {
		return string(body), encoding, nil
	}
	units := make([]uint16, len(body)/unitSize)
	for i := range units {
		units[i] = encoding.order.Uint16(body[unitSize*i:])
	}
	s := string(utf16.Decode(units))
	// Half a unit or half a surrogate pair would be lost when the file is written back.
	if !bytes.Equal(encoding.Encode(s), data) {
		return "", encoding, hint.Errorf("the file starts as UTF-16 and does not go on as such").
			WithFix("save it again as UTF-8")
	}
	return s, encoding, nil
}

// UTF8 is Decode for a file that is only read, and by a parser that takes bytes.
func UTF8(data []byte) ([]byte, error) {
	s, _, err := Decode(data)
	return []byte(s), err
}

func detect(data []byte) Encoding {
	for _, encoding := range markedEncodings {
		if bytes.HasPrefix(data, []byte(encoding.mark)) {
			return encoding
		}
	}
	if len(data) < 2*unitSize {
		return Encoding{}
	}
	for _, order := range []byteOrder{binary.LittleEndian, binary.BigEndian} {
		if isLatin1(order.Uint16(data)) && isLatin1(order.Uint16(data[unitSize:])) {
			return Encoding{order: order}
		}
	}
	return Encoding{}
}

// isLatin1 reports whether a unit of UTF-16 is a character whose high byte, and only that, is zero.
func isLatin1(unit uint16) bool { return 0 < unit && unit <= 0xff }

// Encode undoes Decode.
func (e Encoding) Encode(s string) []byte {
	if e.order == nil {
		return []byte(e.mark + s)
	}
	data := []byte(e.mark)
	for _, unit := range utf16.Encode([]rune(s)) {
		data = e.order.AppendUint16(data, unit)
	}
	return data
}

// ReadFile returns a whole file as UTF-8.
func ReadFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return UTF8(data)
}
