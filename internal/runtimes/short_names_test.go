package runtimes

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/version"
)

func TestWhatAShortNameMeans(t *testing.T) {
	old, between, current := version.Version{1, 20}, version.Version{1, 30}, version.Version{1, 34}
	for _, c := range []struct {
		release    version.Version
		search     []string
		name, want string
	}{
		{old, nil, "web:1", ""},
		{between, nil, "web:1", "docker.io/library/web:1"},
		{old, []string{"quay.io", "docker.io"}, "web:1", ""},
		{old, []string{"own.site", "docker.io"}, "web:1", "docker.io/library/web:1"},
		{old, []string{"own.site", "docker.io"}, "app:1", "own.site/app:1"},
		{between, []string{"docker.io", "quay.io"}, "app:1", "docker.io/library/app:1"},
		{current, []string{"docker.io", "quay.io"}, "app:1", ""},
		{nil, []string{"own.site", "docker.io"}, "app:1", ""},
	} {
		all := &Registries{Search: c.search, Aliases: map[string]string{"web": "docker.io/library/web"}}
		if got, err := (Node{Release: c.release}).Qualify(all, c.name); got.String() != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
