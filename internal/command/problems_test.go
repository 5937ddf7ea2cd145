package command

import "testing"

func TestFillLinesKeepsACommandWhole(t *testing.T) {
	got := fillLines("  fix: ", "bundle these inputs again, or just this image with "+
		"'airgap bundle --image quay.io/acme/api:1 -o more.tar', and load that into the site's registry")
	want := "  fix: bundle these inputs again, or just this image with\n" +
		"       'airgap bundle --image quay.io/acme/api:1 -o more.tar', and load that\n" +
		"       into the site's registry\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
