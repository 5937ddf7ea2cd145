package fetch

import "testing"

func TestChooseVersion(t *testing.T) {
	versions := []string{"1.2.0", "1.10.0", "2.0.0-rc.1", "1.3.0_build.5", "latest"}
	for wanted, want := range map[string]string{
		"":           "1.10.0",
		"1.2.0":      "1.2.0",
		"~1.3":       "1.3.0_build.5",
		"2.0.0-rc.1": "2.0.0-rc.1",
		"latest":     "latest",
	} {
		got, err := chooseVersion(versions, wanted)
		if err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", wanted, got, err, want)
		}
	}
	if _, err := chooseVersion(versions, "3.x"); err == nil {
		t.Error("a range that no version meets is no error")
	}
}
