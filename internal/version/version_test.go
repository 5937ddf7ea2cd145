package version

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"":              "",
		"2":             "2",
		"1.7":           "1.7",
		"1.7.x":         "1.7",
		"v1.7.34":       "1.7.34",
		"1.6.20~ds1":    "1.6.20",
		"v1.31.2+k3s1":  "1.31.2",
		"1.30.0-beta.1": "1.30.0",
	} {
		got, err := Parse(text)
		if err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
	for _, text := range []string{"latest", "1.", "1.2.3.4", "1.12345678901", " 1.7"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %q, want an error", text, got)
		}
	}
}

func TestParseExact(t *testing.T) {
	for _, test := range []struct{ text, numbers, suffix string }{
		{text: "1.34.3", numbers: "1.34.3"},
		{text: "v1.35.0-rc.0", numbers: "1.35.0", suffix: "-rc.0"},
		{text: "1.30.1+vendor.1", numbers: "1.30.1", suffix: "+vendor.1"},
	} {
		got, suffix, ok := ParseExact(test.text)
		if !ok || got.String() != test.numbers || suffix != test.suffix {
			t.Errorf("ParseExact(%q) = %q, %q, %t", test.text, got, suffix, ok)
		}
	}
	for _, text := range []string{"", "1.34", "1.34.x", "1.6.20~ds1", "1.34.3-a/b", "1.12345.0"} {
		if got, _, ok := ParseExact(text); ok {
			t.Errorf("ParseExact(%q) = %q, want a refusal", text, got)
		}
	}
}

func TestAPartialVersionMayBeOnEitherSide(t *testing.T) {
	for _, test := range []struct {
		version         Version
		before, atLeast bool
	}{
		{version: nil},
		{version: Version{1}},
		{version: Version{1, 7}},
		{version: Version{1, 6}, before: true},
		{version: Version{1, 7, 2}, before: true},
		{version: Version{1, 7, 3}, atLeast: true},
		{version: Version{2}, atLeast: true},
	} {
		if got := test.version.Before(1, 7, 3); got != test.before {
			t.Errorf("%q before 1.7.3: got %t", test.version, got)
		}
		if got := test.version.AtLeast(1, 7, 3); got != test.atLeast {
			t.Errorf("%q at least 1.7.3: got %t", test.version, got)
		}
	}
}
