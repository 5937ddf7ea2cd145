package pack_test

import (
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var onlyAMD64 = []record.Platform{{OS: "linux", Architecture: "amd64"}}

// write bundles some tags of quay.io/app, and checks that what it has written is intact.
func write(t *testing.T, source oci.Source, opts pack.Options, tags ...string) (*pack.Result, error) {
	t.Helper()
	client, err := registry.New(registry.Options{Isolated: true})
	if err != nil {
		t.Fatal(err)
	}
	var contents pack.Contents
	for _, tag := range tags {
		contents.Needs = append(contents.Needs, record.Need{Ref: ref.Ref{Host: "quay.io", Path: "app", Tag: tag}})
	}
	opts.Output = filepath.Join(t.TempDir(), "b.tar")
	result, writeErr := pack.Write(t.Context(), source, client, contents, opts)
	if result == nil || opts.DryRun {
		return result, writeErr
	}
	bundle, err := archive.Open(opts.Output)
	if err != nil {
		t.Fatal(err)
	}
	defer bundle.Close()
	if !store.IsIntact(t.Context(), bundle) {
		t.Error("the bundle is damaged")
	}
	return result, writeErr
}

func TestNestedIndexes(t *testing.T) {
	repo := ocitest.New("app")
	others := repo.AddIndex(repo.AddImage("arm64", "two"), repo.AddImage("s390x", "three"))
	root := repo.AddIndex(repo.AddImage("amd64", "one"), others)
	repo.Tagged["v1"] = root.Digest

	for name, c := range map[string]struct {
		selection   pack.Selection
		platforms   string
		sparse      int
		keepsDigest bool
	}{
		"all":     {platforms: "linux/amd64, linux/arm64, linux/s390x", keepsDigest: true},
		"trimmed": {selection: pack.Selection{Platforms: onlyAMD64}, platforms: "linux/amd64"},
		"sparse": {
			selection: pack.Selection{Platforms: onlyAMD64, Sparse: true},
			platforms: "linux/amd64", sparse: 2, keepsDigest: true,
		},
	} {
		result, err := write(t, repo, pack.Options{Selection: c.selection}, "v1")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		image := result.Record.Images[0]
		if got := record.JoinPlatforms(image.Platforms); got != c.platforms || len(image.Sparse) != c.sparse {
			t.Errorf("%s: got %s, with %d sparse children", name, got, len(image.Sparse))
		}
		if keepsDigest := image.Digest == root.Digest.String(); keepsDigest != c.keepsDigest {
			t.Errorf("%s: keeps its digest: %v", name, keepsDigest)
		}
	}
}

func TestKeepGoingPlansAgain(t *testing.T) {
	repo := ocitest.New("app")
	repo.Tagged["sound"] = repo.AddImage("amd64", "sound").Digest
	repo.Tagged["spoilt"] = repo.AddImage("amd64", "right").Digest
	repo.Content[digest.FromString("right")] = []byte("wrong")

	result, err := write(t, repo, pack.Options{KeepGoing: true}, "sound", "spoilt", "gone")
	if result == nil || len(result.Record.Images) != 1 {
		t.Fatalf("got %+v and %v, want a bundle of one image", result, err)
	}
	absent := result.Record.Absent
	if absent[0].Reason != "not found" || !strings.HasSuffix(absent[1].Reason, "do not match the digest") {
		t.Errorf("absent: %+v", absent)
	}
	if got, want := hint.Fix(err), "correct the name, or leave it out with --exclude 'quay.io/app:gone'"; got != want {
		t.Errorf("got the fix %q, want %q", got, want)
	}
}

func TestADeltaLeavesOutItsBase(t *testing.T) {
	repo := ocitest.New("app")
	repo.Tagged["v1"] = repo.AddImage("amd64", "layer").Digest
	inSite := record.Omitted{Digest: digest.FromString("layer").String(), Size: 5, Path: "old/app"}
	base := &pack.Base{}
	base.AddBlob(inSite)
	delete(repo.Content, digest.FromString("layer"))

	result, err := write(t, repo, pack.Options{Base: base}, "v1")
	if err != nil {
		t.Fatal(err)
	}
	if omitted := result.Record.Omitted; len(omitted) != 1 || omitted[0] != inSite {
		t.Errorf("got %v, want %v", omitted, inSite)
	}
}

// distantRepository counts the reads of manifests that overlap.
type distantRepository struct {
	oci.Repository
	waiting, mostWaiting atomic.Int32
}

func (r *distantRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	r.waiting.Add(1)
	time.Sleep(time.Second)
	r.mostWaiting.Store(max(r.mostWaiting.Load(), r.waiting.Load()))
	time.Sleep(time.Second)
	r.waiting.Add(-1)
	return r.Repository.Manifest(ctx, tagOrDigest)
}

type sourceOf struct{ repository oci.Repository }

func (s sourceOf) Repository(ref.Ref) (oci.Repository, error) { return s.repository, nil }

func TestChildrenAreFetchedSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		repo := ocitest.New("app")
		index := repo.AddIndex(repo.AddImage("amd64", "1"), repo.AddImage("arm64", "2"), repo.AddImage("s390x", "3"))
		repo.Tagged["v1"] = index.Digest
		distant := &distantRepository{Repository: repo}
		if _, err := write(t, sourceOf{distant}, pack.Options{DryRun: true}, "v1"); err != nil {
			t.Fatal(err)
		}
		if got := distant.mostWaiting.Load(); got != 3 {
			t.Errorf("%d children were asked for at once, want 3", got)
		}
	})
}
