package push

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The base has quay.io/acme/app:v1, a referrer and a chart. The delta has a sparse quay.io/acme/next:v2.
const (
	baseFile  = "../../testdata/format-1.tar"
	deltaFile = "../../testdata/format-1-delta.tar"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func startSite(t *testing.T, opts registrytest.Options) *registrytest.Registry {
	site := must(registrytest.Start(opts))
	t.Cleanup(site.Close)
	return site
}

func load(t *testing.T, site *registrytest.Registry, file string, opts Options) (*Result, error) {
	bundle := must(archive.Open(file))
	defer bundle.Close()
	client := must(registry.New(registry.Options{Isolated: true}))
	return Load(t.Context(), client, must(ref.NewMapping(site.Host, "")), store.Set{bundle}, opts)
}

func summary(result *Result) string {
	changed := 0
	for _, outcome := range result.Outcomes {
		if outcome.Changed {
			changed++
		}
	}
	const format = "%d changed, %d blobs, %d bytes, %d mounts"
	return fmt.Sprintf(format, changed, result.UploadedBlobs, result.UploadedBytes, result.Mounts)
}

func TestADryRunForetellsTheLoad(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	foretold := summary(must(load(t, site, baseFile, Options{DryRun: true})))
	for _, request := range site.Requests() {
		if !strings.HasPrefix(request, "GET ") && !strings.HasPrefix(request, "HEAD ") {
			t.Errorf("a dry run sent %s", request)
		}
	}
	if got := summary(must(load(t, site, baseFile, Options{}))); got != foretold || !strings.HasPrefix(got, "3 ") {
		t.Errorf("got %s, want all 3 items and %s", got, foretold)
	}
	if got := summary(must(load(t, site, baseFile, Options{}))); got != summary(&Result{}) {
		t.Errorf("a second load: %s", got)
	}
}

func TestASparseDelta(t *testing.T) {
	for _, takesSparse := range []bool{true, false} {
		site := startSite(t, registrytest.Options{Sparse: takesSparse})
		if _, err := load(t, site, deltaFile, Options{}); !strings.Contains(hint.Fix(err), "base first") {
			t.Errorf("without its base: %v", err)
		}
		must(load(t, site, baseFile, Options{}))
		outcome := must(load(t, site, deltaFile, Options{})).Outcomes[0]
		if got := site.Digest("quay.io/acme/next", "v2"); got != outcome.Stored.String() {
			t.Errorf("the tag has %s, and the outcome %s", got, outcome.Stored)
		}

		mark := must(ref.NewMapping(site.Host, "")).SparseMark()
		isMarked := site.Digest(mark.Path, mark.Tag) != ""
		keepsDigest := outcome.Stored == outcome.Digest
		if isMarked != takesSparse || keepsDigest != takesSparse {
			t.Errorf("takes sparse indexes: %v; marked: %v; keeps the digest: %v", takesSparse, isMarked, keepsDigest)
		}
	}
}

func TestRefusalsWithOneFixShareAnError(t *testing.T) {
	noProject := &registry.Error{Status: http.StatusUnauthorized, Message: "project not found"}
	err := explainRefusals("reg.site", map[string]*registry.Error{"a/x": noProject, "a/y": noProject, "b/x": noProject})
	var groups [][]string
	for _, part := range hint.Split(err) {
		groups = append(groups, hint.Details(part))
	}
	if got, want := fmt.Sprint(groups), "[[a/x a/y] [b/x]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
