package safefile_test

import (
	"os"
	"testing"

	"github.com/airgap-tools/airgap/internal/safefile"
)

func TestOutputReplacesOnlyItsOwnKind(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"own": "x", "read": "x", "other": "x", "empty": ""} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	isKind := func(path string) bool { return path != "other" }
	for path, want := range map[string]string{
		"new":   "",
		"own":   "",
		"empty": "",
		"read":  "read is an input, and would be written over",
		"other": "other is not a lock, and would be written over",
		".":     ". is not a plain file",
	} {
		got := ""
		output := safefile.Output{Path: path, Flag: "--lock", Kind: "a lock", IsKind: isKind}
		if err := output.Check([]string{"./read"}); err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestSameKnowsFilesThatAreStillToBeMade(t *testing.T) {
	t.Chdir(t.TempDir())
	if !safefile.Same("new", "./new") || safefile.Same("new", "other") || safefile.Same("", "") {
		t.Error("only the two spellings of new are the same")
	}
}
