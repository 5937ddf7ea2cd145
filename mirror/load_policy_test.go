package mirror_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// blockingPolicy is Harbor's: nobody may pull the manifests of appRepository, and its own API may describe them.
func blockingPolicy(site *registrytest.Registry, hasAPI bool) fault {
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		held := site.Digest(appRepository, path.Base(req.URL.Path))
		isPull := req.Method != http.MethodPut && strings.HasPrefix(req.URL.Path, "/v2/"+appRepository+"/manifests/")
		switch {
		case isPull && held != "":
			refuse(w, http.StatusPreconditionFailed, "PROJECTPOLICYVIOLATION", "The image is not signed by cosign.")
		case hasAPI && req.RequestURI == "/api/v2.0/projects/quay.io/repositories/a%252Fapp/artifacts/v1":
			fmt.Fprintf(w, `{"digest": %q}`, held)
		default:
			next.ServeHTTP(w, req)
		}
	}
}

func TestABlockedTagIsNotFree(t *testing.T) {
	tr := newTrip(t)
	both := must(tr.source.Seed(appImage, registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))
	must(tr.write("both.tar", mirror.WriteOptions{}, appImage))
	amd64 := must(tr.write("amd64.tar", only("linux/amd64"), appImage)).Images[0].Digest

	for _, hasAPI := range []bool{true, false} {
		var l link
		site := tr.site(l.options())
		l.set(blockingPolicy(site, hasAPI))
		must(tr.load(site, mirror.LoadOptions{}, "both.tar"))
		if hasAPI {
			equal(t, "changed again", must(tr.load(site, mirror.LoadOptions{}, "both.tar")).Changed, false)
		}

		_, err := tr.load(site, mirror.LoadOptions{}, "amd64.tar")
		fails(t, err, "app:v1 is taken", "--force")
		equal(t, "without --force", site.Digest(appRepository, "v1"), both)
		must(tr.load(site, mirror.LoadOptions{Force: true}, "amd64.tar"))
		equal(t, "with --force", site.Digest(appRepository, "v1"), amd64)
	}
}

func TestAnInventoryGoesPastABlockedImage(t *testing.T) {
	var l link
	site := start(t, l.options())
	must(site.Seed(appImage, registrytest.Image{}))
	must(site.Seed("quay.io/a/fine:v1", registrytest.Image{}))
	l.set(blockingPolicy(site, false))

	client := newClient(mirror.ClientOptions{})
	inventory := must(mirror.TakeInventory(t.Context(), client, must(ref.NewMapping(site.Host, "")), nil))
	equal(t, "blocked", strings.Join(inventory.Blocked, " "), site.Host+"/"+appImage)
	equal(t, "listed", inventory.Repositories[0].Path, "quay.io/a/fine")
}
