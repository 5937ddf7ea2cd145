package runtimes

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/version"
)

func TestWhatAShortNameMeans(t *testing.T) {
	noAliases := version.Version{1, 20}
	lenient := version.Version{1, 30}
	strict := version.Version{1, 34}
	siteThenHub := []string{"own.site", "docker.io"}
	hubThenQuay := []string{"docker.io", "quay.io"}
	for _, test := range []struct {
		release version.Version
		search  []string
		name    string
		want    string // "" for an error
	}{
		{release: noAliases, name: "web:1"},
		{release: lenient, name: "web:1", want: "docker.io/library/web:1"},
		{release: noAliases, search: []string{"quay.io", "docker.io"}, name: "web:1"},
		{release: noAliases, search: siteThenHub, name: "web:1", want: "docker.io/library/web:1"},
		{release: noAliases, search: siteThenHub, name: "app:1", want: "own.site/app:1"},
		{release: lenient, search: hubThenQuay, name: "app:1", want: "docker.io/library/app:1"},
		{release: strict, search: hubThenQuay, name: "app:1"},
		{search: siteThenHub, name: "app:1"},
	} {
		registries := &Registries{Search: test.search, Aliases: map[string]string{"web": "docker.io/library/web"}}
		got, err := Node{Release: test.release}.Qualify(&Config{}, registries, test.name)
		wantsError := test.want == ""
		if got.String() != test.want || (err != nil) != wantsError {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
