package text

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
)

func TestEncodingsRoundTrip(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":                "aé",
		"UTF-8 with a mark":    "\xef\xbb\xbfaé",
		"UTF-16LE with a mark": "\xff\xfea\x00\xe9\x00",
		"UTF-16BE with a mark": "\xfe\xff\x00a\x00\xe9",
		"UTF-16LE":             "a\x00\xe9\x00",
		"UTF-16BE":             "\x00a\x00\xe9",
	} {
		s, encoding, err := Decode([]byte(data))
		if err != nil || s != "aé" {
			t.Errorf("%s: got %q, %v", name, s, err)
		}
		if back := encoding.Encode(s); string(back) != data {
			t.Errorf("%s: came back as %q", name, back)
		}
	}
	if _, _, err := Decode([]byte("\xff\xfea\x00b")); err == nil {
		t.Error("half a UTF-16 character was accepted")
	}
}

func TestWhatDecodesComesBack(t *testing.T) {
	// These bytes make marks, zero halves and surrogates likely.
	someByte := rapid.SampledFrom([]byte("\x00\x00aa\xff\xfe\xef\xbb\xbf\xd8\xdc"))
	proptest.Check(t, func(t *rapid.T) {
		data := rapid.SliceOf(someByte).Draw(t, "data")
		s, encoding, err := Decode(data)
		if back := encoding.Encode(s); err == nil && !bytes.Equal(back, data) {
			t.Errorf("came back as %q", back)
		}
	})
}

func TestApply(t *testing.T) {
	one := Edit{Start: 0, End: 3, Text: "1"}
	two := Edit{Start: 4, End: 7, Text: "2"}
	got, err := Apply("one two", []Edit{two, Insert(0, "a "), Insert(0, "b "), two, one})
	if err != nil || got != "a b 1 2" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Apply("one two", []Edit{one, {Start: 0, End: 3, Text: "I"}}); err == nil {
		t.Error("edits that disagree were accepted")
	}
}

func TestNewline(t *testing.T) {
	for s, want := range map[string]string{"": "\n", "a\r": "\n", "a\r\nb\n": "\r\n", "\na\r\n": "\n"} {
		if got := Newline(s); got != want {
			t.Errorf("%q: got %q", s, got)
		}
	}
}
