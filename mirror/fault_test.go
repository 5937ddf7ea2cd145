package mirror_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
)

// large has two pieces.
var large = layer("large", 20<<20)

func TestDownloadFaults(t *testing.T) {
	var l link
	opts := l.options()
	opts.Auth = registrytest.Token
	tr := newTrip(t, opts)
	tr.seed("quay.io/a/b:v1", large, layer("small", 1000))
	must(tr.write("want.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	want := tr.read("want.tar")
	isBlob := func(req *http.Request) bool { return strings.Contains(req.URL.Path, "/blobs/") }

	var firstRefusal sync.Once
	var until time.Time
	var early, expired, redirects atomic.Int64
	var staleToken atomic.Pointer[string]
	for _, c := range []struct {
		name   string
		fault  fault
		slack  int // MiB that may be fetched twice
		notice string
	}{
		{"cut", midBody(5<<20, cut), 2, "to retry the blob"},
		{"stall", midBody(5<<20, stall), 2, "stalled, with no data for 2s"},
		{"503", everyNth(3, http.StatusServiceUnavailable), 1, ""},
		{"no ranges", ignoringRange(midBody(5<<20, cut)), 18, ""},
		{"429", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			first := false
			firstRefusal.Do(func() { first, until = true, time.Now().Add(time.Second) })
			if time.Now().After(until) {
				next.ServeHTTP(w, req)
				return
			} else if !first {
				early.Add(1)
			}
			w.Header().Set("Retry-After", "1")
			refuse(w, http.StatusTooManyRequests, "TOOMANYREQUESTS", "slow down")
		}, 1, "slow down; waiting 1s"},
		{"expired token", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			header := req.Header.Get("Authorization")
			if isBlob(req) {
				staleToken.CompareAndSwap(nil, &header) // the first token that asks for a blob
			}
			if isBlob(req) && *staleToken.Load() == header {
				expired.Add(1)
				req.Header.Set("Authorization", "Bearer expired")
			}
			next.ServeHTTP(w, req)
		}, 1, ""},
		{"expired redirect", func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			switch signature := req.URL.Query().Get("token"); {
			case !isBlob(req):
				next.ServeHTTP(w, req)
			case signature == "":
				// localhost is the same server under another name, as a store would be.
				store := "http://" + strings.Replace(req.Host, "127.0.0.1", "localhost", 1)
				token := strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
				query := fmt.Sprintf("?n=%d&token=%s", redirects.Add(1), token)
				http.Redirect(w, req, store+req.URL.Path+query, http.StatusTemporaryRedirect)
			case req.URL.Query().Get("n") == "1" || req.Header.Get("Authorization") != "":
				w.WriteHeader(http.StatusForbidden)
			default:
				req.Header.Set("Authorization", "Bearer "+signature)
				next.ServeHTTP(w, req)
			}
		}, 1, "403 Forbidden; waiting"},
	} {
		l.set(c.fault)
		tr.client.Stall = 0
		if c.name == "stall" {
			tr.client.Stall = 2 * time.Second
		}
		if _, err := tr.write(c.name, mirror.WriteOptions{}, "quay.io/a/b:v1"); err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		equal(t, c.name+" gives the same bytes", bytes.Equal(tr.read(c.name), want), true)
		if twice := l.down.Load() - int64(len(want)); twice > int64(c.slack)<<20 {
			t.Errorf("%s: %d bytes were fetched twice", c.name, twice)
		}
		tr.warned(c.notice)
		check(t, os.Remove(tr.path(c.name)))
	}
	equal(t, "requests before Retry-After had passed", early.Load(), 0)
	equal(t, "a token did expire", expired.Load() > 0, true)

	l.set(everyNth(1, http.StatusBadGateway))
	tr.client.Patience = 200 * time.Millisecond
	_, err := tr.write("never.tar", mirror.WriteOptions{}, "quay.io/a/b:v1")
	fails(t, err, "502 Bad Gateway")
}

// interrupt writes a bundle until it has 15 MiB of blobs.
func (tr *trip) interrupt(file string, opts mirror.WriteOptions, images ...string) {
	tr.Helper()
	ctx, cancel := context.WithCancel(tr.Context())
	defer cancel()
	opts.Progress = func(done, _ int64) {
		if done > 15<<20 {
			_, err := tr.write(file, mirror.WriteOptions{}, images...)
			if err == nil || !strings.Contains(err.Error(), "another airgap is writing") {
				tr.Errorf("a second run on one output gave %v", err)
			}
			cancel()
		}
	}
	_, err := tr.writeWith(ctx, file, opts, images...)
	fails(tr, err, "goes on where it stopped")
	_, err = mirror.Open(tr.path(file))
	fails(tr, err, "is not finished")
}

func TestResume(t *testing.T) {
	var l link
	tr := newTrip(t, l.options())
	tr.seed("quay.io/a/b:v1", large, layer("small", 1000))
	tr.seed("quay.io/a/moving:v1", layer("middle", 3<<20))
	images := []string{"quay.io/a/b:v1", "quay.io/a/moving:v1"}
	finish := func(file string, opts mirror.WriteOptions, most int64) {
		t.Helper()
		report := must(tr.write(file, opts, images...))
		if report.Fetched > most {
			t.Errorf("%s: the second run fetched %d bytes, want at most %d", file, report.Fetched, most)
		}
		must(tr.write("want.tar", mirror.WriteOptions{}, images...))
		var got []byte
		for _, output := range report.Output {
			if !strings.HasSuffix(output, ".sha256") {
				got = append(got, must(os.ReadFile(output))...)
			}
			check(t, os.Remove(output))
		}
		equal(t, file+" has the bytes of an unbroken run", bytes.Equal(got, tr.read("want.tar")), true)
		equal(t, "files left", fmt.Sprint(tr.files()), "[want.tar]")
	}
	tr.interrupt("plain.tar", mirror.WriteOptions{}, images...)
	finish("plain.tar", mirror.WriteOptions{}, 9<<20)

	split := mirror.WriteOptions{Split: 5_000_000}
	tr.interrupt("split.tar", split, images...)
	finish("split.tar", split, 9<<20)

	// What is on the disk is hashed, not trusted.
	tr.interrupt("spoilt.tar", mirror.WriteOptions{}, images...)
	partial := tr.read("spoilt.tar.partial")
	partial[1<<20] ^= 1
	tr.put("spoilt.tar.partial", partial)
	finish("spoilt.tar", mirror.WriteOptions{}, 30<<20)

	// A tag that moves shifts every offset, up or down; what was fetched moves with it.
	tr.interrupt("up.tar", mirror.WriteOptions{}, images...)
	tr.seed("quay.io/a/moving:v1", layer("middle", 3<<20), layer("a", 10), layer("b", 10), layer("c", 10))
	finish("up.tar", mirror.WriteOptions{}, 9<<20)
	tr.interrupt("down.tar", split, images...)
	tr.seed("quay.io/a/moving:v1", layer("tiny", 10))
	finish("down.tar", split, 9<<20)
}

func TestALayerFailsLate(t *testing.T) {
	tr := newTrip(t)
	lost := layer("lost", 3<<20)
	sound := layer("sound", 2<<20)
	tr.seed("quay.io/a/broken:v1", lost)
	tr.seed("quay.io/a/sound:v1", sound)
	check(t, os.Remove(tr.source.BlobFile(digestOf(lost))))
	report, err := tr.write("b.tar", mirror.WriteOptions{KeepGoing: true}, "quay.io/a/broken:v1", "quay.io/a/sound:v1")
	fails(t, err, "quay.io/a/broken:v1: cannot fetch its blob", "needed by list:1")
	equal(t, "downloads of the sound layer", count(tr.source.Requests(), "GET", digestOf(sound)), 1)
	equal(t, "size", int64(len(tr.read("b.tar"))), report.Size)
	verdicts, err := mirror.Verify(t.Context(), tr.open("b.tar"), nil)
	fails(t, err, "quay.io/a/broken:v1 is not in")
	equal(t, "verdict", verdicts.Images[0], mirror.Verdict{Ref: "quay.io/a/sound:v1", Digest: report.Images[0].Digest})
}

func TestUploadFaults(t *testing.T) {
	tr := newTrip(t)
	want := tr.seed("quay.io/a/b:v1", layer("big", 6<<20), layer("shared", 1000))
	tr.seed("quay.io/a/c:v1", layer("shared", 1000))
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1", "quay.io/a/c:v1"))
	cutAfter := func(size int, times int64) fault {
		var cuts atomic.Int64
		return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.ContentLength > int64(size) && cuts.Add(1) <= times {
				_, _ = io.CopyN(io.Discard, req.Body, int64(size))
				cut(req)
			}
			next.ServeHTTP(w, req)
		}
	}
	var requests sync.Map
	expireToken := func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		_, seen := requests.LoadOrStore(req.Method+req.URL.Path, true)
		if !seen && req.Method == http.MethodPut {
			_, _ = io.Copy(io.Discard, req.Body)
			req.Header.Set("Authorization", "Bearer expired")
		}
		next.ServeHTTP(w, req)
	}
	for name, c := range map[string]struct {
		fault fault
		chunk int64
		pipe  bool
		auth  registrytest.Auth
	}{
		"503":             {fault: everyNth(4, http.StatusServiceUnavailable)},
		"503 in chunks":   {fault: everyNth(5, http.StatusServiceUnavailable), chunk: 1 << 20},
		"503 from a pipe": {fault: everyNth(5, http.StatusServiceUnavailable), pipe: true},
		"one cut":         {fault: cutAfter(1<<20, 1)},
		"long bodies cut": {fault: cutAfter(2<<20, 1000)},
		"413": {fault: func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.ContentLength > 1<<20 {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
				return
			}
			next.ServeHTTP(w, req)
		}},
		"no mounts": {pipe: true, fault: func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.URL.Query().Has("mount") {
				req.URL.RawQuery = ""
			}
			next.ServeHTTP(w, req)
		}},
		"403 for what is missing": {fault: func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.Method == http.MethodHead {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			next.ServeHTTP(w, req)
		}},
		"token expires before a body": {auth: registrytest.Token, fault: expireToken},
	} {
		var l link
		opts := l.options()
		opts.Auth = c.auth
		site := tr.site(opts)
		l.set(c.fault)
		b := tr.open("b.tar")[0]
		if c.pipe {
			b = must(mirror.OpenStream("pipe", bytes.NewReader(tr.read("b.tar"))))
		}
		if _, err := tr.loadBundles(site, mirror.LoadOptions{ChunkSize: c.chunk}, b); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		equal(t, name, site.Digest("quay.io/a/b", "v1"), want)
	}
}

func TestAnInterruptedLoadGoesOn(t *testing.T) {
	var l link
	tr := newTrip(t)
	want := tr.seed("quay.io/a/b:v1", layer("first", 2<<20), layer("second", 1<<20))
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	site := tr.site(l.options())
	l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if l.up.Load() > 2<<20 && req.Method != http.MethodHead {
			cut(req)
		}
		next.ServeHTTP(w, req)
	})
	tr.client.Jobs = 1
	tr.client.Patience = time.Millisecond
	_, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
	if !errors.Is(err, mirror.ErrUnreachable) || site.Digest("quay.io/a/b", "v1") != "" {
		t.Fatalf("want no tag and an unreachable registry, got %v", err)
	}
	l.set(nil)
	equal(t, "blobs left to upload", must(tr.load(site, mirror.LoadOptions{}, "b.tar")).Blobs, 2)
	tr.pullable(site.Host, "quay.io/a/b:v1", want)
}

func TestRefusalsNameWhatToCreate(t *testing.T) {
	var l link
	tr := newTrip(t)
	tr.seed("quay.io/a/b:v1")
	tr.seed("quay.io/a/c:v1")
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1", "quay.io/a/c:v1"))
	site := tr.site(l.options())
	for _, c := range []struct {
		status              int
		code, message, want string
	}{
		{401, "UNAUTHORIZED", "project quay.io not found: project quay.io not found", `create the project "quay.io"`},
		{
			404,
			"NAME_UNKNOWN",
			"The repository with name 'quay.io/a/b' does not exist in the registry with id '1'",
			"aws ecr create-repository",
		},
		{404, "NAME_UNKNOWN", "namespace not found", `create the organization or namespace "quay.io"`},
		{
			401,
			"UNAUTHORIZED",
			"access to the requested resource is not authorized",
			`the project or organization "quay.io" must exist`,
		},
		{400, "NAME_INVALID", "Nested repositories are not supported", "--layout flat"},
		{405, "UNSUPPORTED", "The operation is unsupported.", "read-only"},
	} {
		l.set(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { refuse(w, c.status, c.code, c.message) })
		_, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
		fails(t, err, "\n  quay.io/a/b\n  quay.io/a/c\n", c.want)
		equal(t, "bytes sent", l.up.Load(), 0)
	}
}

func TestDamageNamesItsImages(t *testing.T) {
	tr := newTrip(t)
	large := layer("large", 5<<20)
	small := layer("small", 30_000)
	tr.seed("quay.io/a/large:v1", large)
	tr.seed("quay.io/a/small:v1", small)
	must(tr.write("whole.tar", mirror.WriteOptions{}, "quay.io/a/large:v1", "quay.io/a/small:v1"))
	whole := tr.read("whole.tar")
	tr.put("flipped.tar", whole)
	tr.flip("flipped.tar", large)
	// The configs come last, and the large image's is the first of them.
	tr.put("short.tar", whole[:bytes.LastIndex(whole, []byte(`{"architecture"`))])
	for _, file := range []string{"flipped.tar", "short.tar"} {
		for _, pipe := range []bool{false, true} {
			open := func() *mirror.Bundle {
				if pipe {
					return must(mirror.OpenStream(file, bytes.NewReader(tr.read(file))))
				}
				return tr.open(file)[0]
			}
			verdicts, err := mirror.Verify(t.Context(), []*mirror.Bundle{open()}, nil)
			fails(t, err, ":v1 is damaged")
			if file == "short.tar" {
				fails(t, err, "is truncated")
			}
			site := tr.site()
			_, loadErr := tr.loadBundles(site, mirror.LoadOptions{}, open())
			damaged := 0
			for _, verdict := range verdicts.Images {
				tagged := site.Digest(strings.TrimSuffix(verdict.Ref, ":v1"), "v1") != ""
				equal(t, fmt.Sprint(file, " ", verdict, " is tagged"), tagged, verdict.Problem == "")
				if !tagged {
					fails(t, loadErr, verdict.Ref+" is damaged")
					damaged++
				}
			}
			equal(t, "damaged images", damaged, 1)
		}
	}
}
