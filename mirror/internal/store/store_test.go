package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The base has quay.io/acme/app:v1 and a chart. The delta has quay.io/acme/next:v2, for amd64 alone.
const (
	baseFile  = "../../testdata/format-1.tar"
	deltaFile = "../../testdata/format-1-delta.tar"
)

var site = must(ref.NewMapping("reg.site", ""))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, files ...string) store.Set {
	var set store.Set
	for _, file := range files {
		bundle := must(archive.Open(file))
		t.Cleanup(func() { bundle.Close() })
		set = append(set, bundle)
	}
	return set
}

func imageRecord(name, content string) *record.Record {
	need := record.Need{Ref: must(ref.Parse(name))}
	return &record.Record{Images: []record.Image{{Need: need, Digest: digest.FromString(content).String()}}}
}

func TestWhoGetsATag(t *testing.T) {
	pinned := digest.FromString("pinned").String()
	items := must(store.AssignNames(site,
		store.RecordItems(imageRecord("quay.io/app:v1", "old")),
		store.RecordItems(imageRecord("quay.io/app:v1", "new")),
		store.RecordItems(imageRecord("quay.io/app:v1@"+pinned, "pinned")),
	))
	for i, want := range []string{"", "v1", ref.DigestTag(pinned)} {
		if got := strings.Join(items[i].Tags, " "); got != want {
			t.Errorf("bundle %d: got the tags %q, want %q", i, got, want)
		}
	}
}

func TestSourceReadsAcrossBundles(t *testing.T) {
	ctx := t.Context()
	set := open(t, baseFile, deltaFile)
	source := must(store.NewSource(set, site))
	paths := fmt.Sprint(must(source.Repositories(ctx)))
	if want := "[charts/web quay.io/acme/app quay.io/acme/next]"; paths != want {
		t.Errorf("got %s, want %s", paths, want)
	}

	repository := must(source.Repository(ref.Ref{Path: "quay.io/acme/next"}))
	index := must(repository.Manifest(ctx, "v2"))
	image := must(repository.Manifest(ctx, index.Children[0].Digest.String()))
	for _, blob := range image.Blobs {
		if data := must(io.ReadAll(must(oci.OpenBlob(ctx, repository, blob)))); !oci.HasDigest(data, blob.Digest) {
			t.Errorf("%s has the wrong bytes", blob.Digest)
		}
	}
	_, err := repository.Manifest(ctx, set[1].Record.Images[0].Sparse[0].Digest)
	if _, ok := errors.AsType[*oci.LeftOutError](err); !ok {
		t.Errorf("got %v for a platform that was left out", err)
	}
}

func TestALoneDelta(t *testing.T) {
	set := open(t, deltaFile)
	if must(store.NewSource(set, site)).CheckBase(t.Context()) == nil {
		t.Error("it can be served without its base")
	}
	audit := must(set.Audit(t.Context(), nil))
	if err := audit.CheckItem(t.Context(), store.Items(set[0])[0]); err != nil {
		t.Error(err)
	}
	if got, want := fmt.Sprint(audit.ReliedOn()), fmt.Sprint(set[0].Record.Omitted); got != want {
		t.Errorf("it relies on %s, want %s", got, want)
	}
}

func TestAPipeGivesBlobsOnlyInOrder(t *testing.T) {
	ctx := t.Context()
	set := store.Set{must(archive.OpenStream("pipe", bytes.NewReader(must(os.ReadFile(baseFile)))))}
	repository := must(must(store.NewSource(set, site)).Repository(ref.Ref{Path: "charts/web"}))
	chart := must(repository.Manifest(ctx, "1.0.0")).Blobs[1]
	if _, err := repository.Open(ctx, chart, 0, chart.Size); !strings.Contains(fmt.Sprint(err), "only in order") {
		t.Errorf("Open gave %v", err)
	}

	var got bytes.Buffer
	isChart := func(blob digest.Digest) bool { return blob == chart.Digest }
	keep := func(ctx context.Context, _ digest.Digest, content *archive.Content, _ error) error {
		return content.CopyTo(ctx, &got)
	}
	if err := set.EachBlob(ctx, 1, isChart, keep); err != nil || !oci.HasDigest(got.Bytes(), chart.Digest) {
		t.Errorf("EachBlob gave %d bytes and %v", got.Len(), err)
	}
}
