package embedded

// This file decodes a file's text, and encodes an edited one in the same way.

import (
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const (
	dataScheme = "data:"
	gzipMagic  = "\x1f\x8b"
	// maxUnpacked holds for a whole scan, since a small file can hold many that each hold many more.
	maxUnpacked = source.MaxFileSize
)

// content is a text, and the way back to the value that it came from.
type content struct {
	text string
	// encode is nil if the text is the value itself.
	encode func(string) string
}

func plain(value *yamldoc.Node) content { return content{text: value.Text()} }

func (c content) isEncoded() bool { return c.encode != nil }

func (c content) isGzip() bool { return strings.HasPrefix(c.text, gzipMagic) }

// hasLines tells a file from what a word gives that happens to be valid base64.
func (c content) hasLines() bool {
	return c.isGzip() || utf8.ValidString(c.text) && strings.Contains(c.text, "\n")
}

// within returns the content that c holds in one more encoding.
func (c content) within(text string, encode func(string) string) content {
	if !c.isEncoded() {
		return content{text, encode}
	}
	return content{text, func(s string) string { return c.encode(encode(s)) }}
}

func (c content) fromBase64() (content, bool) {
	digits := strings.Join(strings.Fields(c.text), "")
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(digits, "="))
	if err != nil {
		return content{}, false
	}
	end := c.text[len(strings.TrimRight(c.text, "\n")):]
	return c.within(string(data), func(s string) string {
		return base64.StdEncoding.EncodeToString([]byte(s)) + end
	}), true
}

// fromDataURL reads data:[TYPE][;base64],DATA.
func (c content) fromDataURL() (content, bool) {
	header, escaped, hasData := strings.Cut(strings.TrimSpace(c.text), ",")
	data, err := url.PathUnescape(escaped)
	if !hasData || err != nil {
		return content{}, false
	}
	body := c.within(data, func(s string) string { return header + "," + s })
	if strings.HasSuffix(header, ";base64") {
		return body.fromBase64()
	}
	return body.within(data, func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }), true
}

// gunzip returns an entry's content unpacked, if it is packed. What cannot be unpacked is reported, and is empty.
func (h *holder) gunzip(e entry) content {
	if !e.isGzip() {
		return e.content
	}
	var unpacked strings.Builder
	packed, err := gzip.NewReader(strings.NewReader(e.text))
	if err == nil {
		_, err = io.Copy(&unpacked, io.LimitReader(packed, maxUnpacked+1-h.unpacked.Load()))
	}
	if h.unpacked.Add(int64(unpacked.Len())) > maxUnpacked {
		h.out.Errorf("%s: the files inside the inputs unpack to more than the limit of %d MiB",
			h.file.At(e.value.Line()), maxUnpacked>>20).
			WithFix("scan fewer at a time, or leave this one out with --skip")
		return content{}
	}
	if err != nil {
		h.gapUndecoded(e, "its gzip data")
		return content{}
	}
	return e.within(unpacked.String(), pack)
}

func pack(s string) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, s) // a Builder takes anything
	_ = writer.Close()
	return packed.String()
}

// put records the edits that give an entry a new text.
func (e entry) put(edited string, editor *yamldoc.Editor) {
	switch {
	case strings.HasPrefix(e.hash.Text(), "sha512-"):
		editor.Set(e.hash, fmt.Sprintf("sha512-%x", sha512.Sum512([]byte(edited))))
	case strings.HasPrefix(e.hash.Text(), "sha256-"):
		editor.Set(e.hash, fmt.Sprintf("sha256-%x", sha256.Sum256([]byte(edited))))
	}
	if e.isEncoded() {
		editor.Set(e.value, e.encode(edited))
		return
	}
	if strings.Count(edited, "\n") != strings.Count(e.text, "\n") {
		editor.Set(e.value, edited) // a splice cannot add a line
		return
	}
	for _, edit := range udiff.Strings(e.text, edited) {
		editor.Splice(e.value, edit.Start, edit.End, edit.New)
	}
}
