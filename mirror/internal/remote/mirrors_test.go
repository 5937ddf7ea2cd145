package remote

import (
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestMirrorsRedirect(t *testing.T) {
	mirrors, err := ParseMirrors([]string{"index.docker.io=hub.corp/hub", "*=cache.corp/all"})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[ref.Ref]string{
		{Host: "docker.io", Path: "library/nginx"}:  "hub.corp/hub/library/nginx",
		{Host: "reg.corp:5000", Path: "app"}:        "cache.corp/all/reg.corp_5000/app",
		{Host: "cache.corp", Path: "all/quay.io/a"}: "cache.corp/all/quay.io/a",
	} {
		if got := mirrors.redirect(name); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
