package mirror_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// oldSite is a registry that has 1.tar, with an index of two platforms.
type oldSite struct {
	*trip
	*registrytest.Registry
	// refusal, once it is set, returns the status with which to answer a request in the registry's place, or 0.
	refusal atomic.Pointer[func(*http.Request) int]
}

func newOldSite(t *testing.T, auth registrytest.Auth) *oldSite {
	s := &oldSite{trip: newTrip(t)}
	s.refuse(func(*http.Request) int { return 0 })
	wrap := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if status := (*s.refusal.Load())(r); status != 0 {
				w.WriteHeader(status)
				return
			}
			next.ServeHTTP(w, r)
		})
	}
	s.Registry = s.site(registrytest.Options{Wrap: wrap, Auth: auth})
	must(s.source.Seed("quay.io/a/app:v1", registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))
	must(s.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1"))
	must(mirror.Load(t.Context(), s.client(), s.open("1.tar"), mirror.LoadOptions{Mapping: s.mapping()}))
	return s
}

func (s *oldSite) refuse(status func(*http.Request) int) { s.refusal.Store(&status) }

func (s *oldSite) mapping() *ref.Mapping { return must(ref.NewMapping(s.Host, "")) }

func (s *oldSite) client() *mirror.Client {
	var opts mirror.ClientOptions
	if s.AuthFile != "" {
		opts.AuthFiles = []string{s.AuthFile}
	}
	return newClient(opts)
}

func (s *oldSite) prune(kept ...ref.Ref) (*mirror.PruneReport, error) {
	old := s.open("1.tar")
	return mirror.Prune(s.Context(), s.client(), mirror.PruneOptions{
		Mapping:   s.mapping(),
		Old:       record.Set{old[0].Record},
		Opened:    old,
		KeepNames: kept,
		Delete:    true,
	})
}

func (s *oldSite) has(version string) bool { return s.Digest("quay.io/a/app", version) != "" }

func (s *oldSite) firstPlatform() string {
	raw, _ := s.source.Manifest("quay.io/a/app", "v1")
	return must(oci.Parse(raw, "")).Children[0].Digest.String()
}

func onDelete(status int) func(*http.Request) int {
	return func(r *http.Request) int {
		if r.Method == http.MethodDelete {
			return status
		}
		return 0
	}
}

func TestPruneSaysWhyARegistryHasNotDeleted(t *testing.T) {
	site := newOldSite(t, "")
	for status, phrase := range map[int]string{
		http.StatusMethodNotAllowed: "storage.delete.enabled",
		http.StatusForbidden:        "a login that may delete",
		http.StatusAccepted:         "still has it",
		http.StatusNotFound:         "still has it",
	} {
		site.refuse(onDelete(status))
		report, err := site.prune()
		fails(t, err, phrase)
		equal(t, "changed", report.Changed, false)
	}
}

func TestPruneDeletesWhereNoTokenHasThatRight(t *testing.T) {
	site := newOldSite(t, registrytest.Token)
	var deletes atomic.Int32
	site.refuse(func(r *http.Request) int {
		if strings.Contains(r.URL.Query().Get("scope"), "delete") {
			return http.StatusBadRequest
		}
		// As in Quay, the right to push is enough.
		if r.Method == http.MethodDelete {
			deletes.Add(1)
			return site.Do(r.Method, r.URL.Path, "", nil).Code
		}
		return 0
	})
	must(site.prune())
	equal(t, "the tag is left", site.has("v1"), false)
	equal(t, "deletes", deletes.Load(), 3)
}

func TestPruneDeletesNothingIfATagCannotBeRead(t *testing.T) {
	site := newOldSite(t, "")
	must(site.Push("quay.io/a/app", "theirs", registrytest.Image{}))
	site.refuse(func(r *http.Request) int {
		if strings.HasSuffix(r.URL.Path, "/theirs") {
			return http.StatusPreconditionFailed
		}
		return 0
	})
	_, err := site.prune()
	fails(t, err, "nothing is deleted")
	equal(t, "the tag is left", site.has("v1"), true)
}

func TestPruneFinishesAnIndexThatWasCutOff(t *testing.T) {
	site := newOldSite(t, "")
	site.Do(http.MethodDelete, "/v2/quay.io/a/app/manifests/"+site.Digest("quay.io/a/app", "v1"), "", nil)
	equal(t, "changed", must(site.prune()).Changed, true)
	equal(t, "its platform is left", site.has(site.firstPlatform()), false)
}

func TestPruneSparesTheIndexOfAPinnedPlatform(t *testing.T) {
	site := newOldSite(t, "")
	report := must(site.prune(must(ref.Parse("quay.io/a/app@" + site.firstPlatform()))))
	equal(t, "spared", len(report.Spared), 1)
	equal(t, "the tag is left", site.has("v1"), true)
}
