package version_test

import (
	"strings"
	"testing"

	"github.com/blang/semver/v4"

	"github.com/airgap-tools/airgap/internal/version"
)

func TestSpan(t *testing.T) {
	const all = "4.17.0 4.18.0-202502100215 4.18.0 4.18.9 4.18.10+fix 4.19.0-rc.1"
	tests := []struct{ min, max, want string }{
		{"", "", all},
		{"4.17.0", "", all},
		{"v4.18.9", "4.18.10", "4.18.9 4.18.10+fix"},
		{"4.18", "4.18", "4.18.0-202502100215 4.18.0 4.18.9 4.18.10+fix"},
		{"4.18.0", "4.18.0", "4.18.0"},
		{"", "4", all},
	}
	for _, test := range tests {
		span, err := version.NewSpan(test.min, test.max)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for text := range strings.FieldsSeq(all) {
			if span.Has(semver.MustParse(text)) {
				got = append(got, text)
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s has %s, want %s", span, got, test.want)
		}
	}
}

func TestFaultySpan(t *testing.T) {
	for _, ends := range [][2]string{{"latest", ""}, {"", "4.x"}, {"4.18.10", "4.18.9"}} {
		if _, err := version.NewSpan(ends[0], ends[1]); err == nil {
			t.Errorf("%q is accepted", ends)
		}
	}
}
