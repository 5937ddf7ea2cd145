package embedded

// This file reads cloud-init's user data in several parts. mime/multipart does not tell where a part is, which an
// edit must know.

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

var (
	multipartHeader = regexp.MustCompile(
		`(?i)^(?:[\w-]+:.*\n)*content-type: *multipart/mixed;\s*boundary="?([^"\r\n]+)`)
	headersEnd   = regexp.MustCompile(`\n\r?\n`)
	base64Header = regexp.MustCompile(`(?im)^content-transfer-encoding: *base64`)
	nameHeader   = regexp.MustCompile(`(?i)filename="?([^"\r\n]+)|$`)
)

func readMultipart(file *source.File, out *source.Found) bool {
	header := multipartHeader.FindStringSubmatch(file.Text[:min(len(file.Text), sampleSize)])
	if header == nil {
		return false
	}
	boundary := "\n--" + header[1]
	parts := strings.Split(file.Text, boundary)
	start := len(parts[0])
	for _, part := range parts[1:] {
		start += len(boundary)
		if blank := headersEnd.FindStringIndex(part); blank != nil {
			body := text.Edit{Start: start + blank[1], End: start + len(part)}
			out.Files = append(out.Files, newPart(file, part[:blank[0]], body))
		}
		start += len(part)
	}
	return true
}

// newPart returns the file whose text is the range of body.
func newPart(outer *source.File, headers string, body text.Edit) *source.File {
	first := text.Line(outer.Text, body.Start)
	name := cmp.Or(nameHeader.FindStringSubmatch(headers)[1], "part")
	c := content{text: outer.Text[body.Start:body.End], encode: func(s string) string { return s }}
	outerLine := func(line int) int { return first + max(line-1, 0) }
	if decoded, ok := c.fromBase64(); ok && base64Header.MatchString(headers) {
		c = decoded
		outerLine = func(int) int { return first }
	}
	return &source.File{
		Input:       outer.Within(first, name),
		Text:        c.text,
		DecodedFrom: outer,
		OuterLine:   outerLine,
		Encode: func(edited string, edits *source.Edits) error {
			edits.Splice(outer, text.Edit{Start: body.Start, End: body.End, Text: c.encode(edited)})
			return nil
		},
	}
}
