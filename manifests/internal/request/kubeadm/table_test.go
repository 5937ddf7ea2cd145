package kubeadm

import (
	"strings"
	"testing"
)

func TestRowsAreInOrder(t *testing.T) {
	previous, _ := parseVersion("1.0.0")
	for _, row := range table() {
		if len(row.first.numbers) != 3 || len(row.last.numbers) != 3 {
			t.Fatalf("the row after %s has a version that does not parse", previous)
		}
		follows := previous.before(row.first.numbers...) || previous.isPrerelease()
		if !follows || !row.first.sameMinor(row.last) {
			t.Errorf("the row from %s to %s follows %s", row.first, row.last, previous)
		}
		previous = row.last
	}
}

func TestLookUpSaysWhatItAssumes(t *testing.T) {
	for text, doubt := range map[string]string{
		"1.30.3":        "",
		"ci/v1.30.3":    "",
		"1.30.3+acme.1": "",
		"1.30.99":       "is newer than this airgap knows",
		"1.30.0-rc.1":   "is a pre-release",
		"1.37.0-rc.0":   "",
		"1.37.3":        "",
		"1.38.0-beta.0": "",
		"1.38.0":        "is newer than this airgap knows",
		"1.15.3":        "have not been checked",
	} {
		v, _ := parseVersion(text)
		found, err := lookUp(v)
		if err != nil || !strings.Contains(found.doubt, doubt) || (doubt == "") != (found.doubt == "") {
			t.Errorf("%s: got the doubt %q, %v; want %q", text, found.doubt, err, doubt)
		}
	}
	future, _ := parseVersion("1.99.0")
	if _, err := lookUp(future); err == nil {
		t.Error("the tags of an unknown minor version were guessed")
	}
}
