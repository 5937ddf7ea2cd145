package operators

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestEntriesAreComplete(t *testing.T) {
	catalogue, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, operator := range catalogue {
		t.Run(operator.Name, func(t *testing.T) {
			if operator.Title == "" || operator.Source == "" || len(operator.Read) == 0 {
				t.Error("it lacks a title, or does not say where it was read")
			}
			if len(operator.Images) > 0 && len(operator.Runs) == 0 {
				t.Error("it has images, and does not name its own")
			}
			for _, image := range operator.Images {
				checkImage(t, operator, image)
			}
		})
	}
}

func checkImage(t *testing.T, operator *Operator, image *Image) {
	t.Helper()
	if image.IsPinned() == (image.Default != "") {
		t.Errorf("%s needs either default or pinned", image.Name)
	}
	if _, err := semver.NewConstraint(cmp.Or(image.Releases, "*")); err != nil {
		t.Errorf("%s: %v", image.Name, err)
	}
	names := operator.Table().History(image.Name)
	if !image.IsPinned() {
		names = []string{strings.NewReplacer("{version}", "1.0", "{beside}", "acme.io/ops").Replace(image.Default)}
	}
	if len(names) == 0 {
		t.Errorf("%s is in no release of the table", image.Name)
	}
	for _, name := range names {
		if _, err := ref.Parse(name); err != nil {
			t.Errorf("%s: %v", image.Name, err)
		}
	}
}

func TestManualNamesEveryEntry(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/operators.md")
	if err != nil {
		t.Fatal(err)
	}
	catalogue, _ := Load()
	for _, operator := range catalogue {
		if !strings.Contains(string(manual), "`"+operator.Name+"`") {
			t.Errorf("docs/operators.md lacks %s", operator.Name)
		}
	}
}

func TestTableKeepsRunsOfReleases(t *testing.T) {
	old, newer := Fact{Name: "db", Image: "acme.io/db:1"}, Fact{Name: "db", Image: "acme.io/db:2"}
	releases := []Fact{old, old, newer, old}
	var table Table
	for i, fact := range releases {
		table.Add(fmt.Sprintf("1.%d.0", i), []Fact{fact})
	}
	table = ParseTable(table.String())
	if len(table.Rows) != 3 {
		t.Errorf("got the rows %v, want three", table.Rows)
	}
	for i, want := range releases {
		if got := table.Facts(fmt.Sprintf("1.%d.0", i)); !slices.Equal(got, []Fact{want}) {
			t.Errorf("1.%d.0 has %v, want %v", i, got, want)
		}
	}
	if got := table.Facts("2.0.0"); got != nil {
		t.Errorf("an unknown release has %v", got)
	}
}
