package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEveryCommandHasAnExampleAndAManPage(t *testing.T) {
	root := newRoot(&terminal{})
	folder := t.TempDir()
	if err := writeManPages(root, folder); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range root.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		page, err := os.ReadFile(filepath.Join(folder, "airgap-"+cmd.Name()+".1"))
		if err != nil || !strings.Contains(string(page), ".SH EXAMPLE") {
			t.Errorf("%s has no man page with an example: %v", cmd.Name(), err)
		}
	}
}

func TestCollectionHasTheProgramsVersion(t *testing.T) {
	galaxy, err := os.ReadFile("../../ansible/galaxy.yml")
	if err != nil || !strings.Contains(string(galaxy), "\nversion: "+version+"\n") {
		t.Errorf("ansible/galaxy.yml does not have version %s: %v", version, err)
	}
}
