package mirror_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

func chart(name, version string) mirror.Chart {
	var tgz bytes.Buffer
	zip := gzip.NewWriter(&tgz)
	files := tar.NewWriter(zip)
	metadata := fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\nappVersion: 1.10\n", name, version)
	_ = files.WriteHeader(&tar.Header{Name: name + "/Chart.yaml", Size: int64(len(metadata))})
	_, _ = files.Write([]byte(metadata))
	_ = files.Close()
	_ = zip.Close()
	return mirror.Chart{Name: name, Version: version, Archive: tgz.Bytes()}
}

func TestFilesAndCharts(t *testing.T) {
	tr := newTrip(t)
	iso := layer("iso", 2<<20).Bytes()
	var downloads atomic.Int64
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Range") == "" {
			downloads.Add(1)
		}
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(iso))
	}))
	defer web.Close()
	folder := filepath.Dir(writeFile(t, "tool", "#!/bin/sh\n"))
	check(t, os.WriteFile(filepath.Join(folder, "copy"), []byte("#!/bin/sh\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "empty"), nil, 0o600))
	sum := fmt.Sprintf("%x", sha256.Sum256(iso))
	opts := mirror.WriteOptions{
		Files: []mirror.File{
			mirror.ParseFile(folder + "#name=bin"),
			mirror.ParseFile(web.URL + "/os.iso?token=s3cret@sha256:" + strings.ToUpper(sum)),
		},
		Charts: []mirror.Chart{chart("web", "1.0.0+b1")},
	}
	must(tr.write("1.tar", opts))
	equal(t, "downloads, given the checksum", downloads.Load(), 1)
	equal(t, "the token is in the bundle", bytes.Contains(tr.read("1.tar"), []byte("s3cret")), false)
	check(t, tr.verify("1.tar"))
	extract := func(dir string, bundles ...*mirror.Bundle) (*mirror.ExtractReport, error) {
		return mirror.Extract(t.Context(), bundles, mirror.ExtractOptions{Dir: tr.path(dir)})
	}
	must(extract("out", must(mirror.OpenStream("pipe", bytes.NewReader(tr.read("1.tar"))))))
	for file, want := range map[string][]byte{
		"os.iso":                  iso,
		"bin/tool":                []byte("#!/bin/sh\n"),
		"bin/copy":                []byte("#!/bin/sh\n"),
		"bin/empty":               {},
		"charts/web-1.0.0+b1.tgz": opts.Charts[0].Archive,
	} {
		equal(t, file, bytes.Equal(tr.read("out/"+file), want), true)
	}
	equal(t, "changed again", must(extract("out", tr.open("1.tar")...)).Changed, false)
	site := tr.site()
	loaded := must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
	equal(t, "chart", loaded.Charts[0].Target, site.Host+"/charts/web:1.0.0_b1")

	// A delta leaves files to its base, and its load does not miss them.
	opts.Since = tr.since("1.tar").Since
	equal(t, "a small delta", must(tr.write("2.tar", opts)).Size < 20_000, true)
	must(tr.load(site, mirror.LoadOptions{}, "2.tar"))
	_, err := extract("lone", tr.open("2.tar")...)
	fails(t, err, "os.iso is not in these bundles")
	must(extract("both", tr.open("1.tar", "2.tar")...))

	check(t, os.MkdirAll(tr.path("trap"), 0o700))
	check(t, os.Mkdir(tr.path("outside"), 0o700))
	check(t, os.Symlink(tr.path("outside"), tr.path("trap/bin")))
	tr.flip("1.tar", layer("iso", 2<<20))
	_, err = extract("trap", tr.open("1.tar")...)
	fails(t, err, "cannot write bin/tool", "os.iso is damaged")
	equal(t, "files outside", len(must(os.ReadDir(tr.path("outside")))), 0)
	equal(t, "entries besides the link and charts", len(must(os.ReadDir(tr.path("trap")))), 2)

	zeros := strings.Repeat("0", 64)
	for spec, want := range map[string]string{
		web.URL + "/os.iso@sha256:" + zeros: "does not have the sha256",
		folder + "/tool@sha256:" + zeros:    "was expected",
		folder + "/tool@sha256:12":          "64 hexadecimal digits",
		folder + "/none":                    "no such file",
		folder + "/tool#name=../up":         "cannot be carried under the name",
		folder + "/tool#name=copy":          "would both be carried as copy",
		folder + "/tool#name=copy/x":        "which is the folder of",
	} {
		files := []mirror.File{mirror.ParseFile(spec), {Source: folder + "/copy"}}
		_, err := tr.write("bad.tar", mirror.WriteOptions{Files: files})
		fails(t, err, want)
	}
}

func TestKeepGoingPastADownload(t *testing.T) {
	tr := newTrip(t)
	var mended atomic.Bool
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		probesLate := req.URL.Path == "/late" && req.Header.Get("Range") == "bytes=0-0"
		isServed := mended.Load() || req.URL.Path == "/good" || probesLate
		if isServed {
			http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(layer(req.URL.Path, 2<<20).Bytes()))
		} else {
			http.NotFound(w, req)
		}
	}))
	defer web.Close()
	late := mirror.File{
		Source: web.URL + "/late",
		SHA256: fmt.Sprintf("%x", sha256.Sum256(layer("/late", 2<<20).Bytes())),
	}
	opts := mirror.WriteOptions{Files: []mirror.File{{Source: web.URL + "/good"}, late}}
	_, err := tr.write("1.tar", opts)
	fails(t, err, "/late not found", "check the URL")

	opts.Files = append(opts.Files, mirror.File{Source: web.URL + "/gone?token=s3cret"})
	opts.KeepGoing = true
	report, err := tr.write("1.tar", opts)
	fails(t, err, "/gone not found", "/late not found")
	equal(t, "absent", [2]record.AbsentFile(report.AbsentFiles), [2]record.AbsentFile{
		{Name: "gone", Source: web.URL + "/gone", Reason: "not found"},
		{Name: "late", Source: web.URL + "/late", Reason: "not found"},
	})
	fails(t, tr.verify("1.tar"), "the file gone could not be bundled", "the file late could not be bundled")
	_, err = mirror.Extract(t.Context(), tr.open("1.tar"), mirror.ExtractOptions{Dir: tr.path("out")})
	fails(t, err, "the file gone could not be bundled")
	equal(t, "the file that came", len(tr.read("out/good")), len(layer("/good", 2<<20).Bytes()))

	mended.Store(true)
	opts.KeepGoing = false
	opts.Locked = report.Lock
	_, err = tr.write("same.tar", opts)
	fails(t, err, "the lock has "+web.URL+"/gone as absent")
	equal(t, "the same bytes by the lock", bytes.Equal(tr.read("same.tar"), tr.read("1.tar")), true)

	opts.Locked = nil
	opts.Since = tr.since("1.tar").Since
	must(tr.write("2.tar", opts))
	check(t, tr.verify("1.tar", "2.tar"))

	// A file whose checksum is given is not lost with its URL, if the bundle or its base has it.
	mended.Store(false)
	opts = mirror.WriteOptions{Files: []mirror.File{late}, KeepGoing: true}
	whole := must(tr.write("2.tar", opts))
	opts.Since = tr.since("2.tar").Since
	equal(t, "blobs left to the base", len(must(tr.write("3.tar", opts)).Omitted), 1)

	// A new URL with the old checksum is a mistake, and not that file.
	mistaken := mirror.File{Source: web.URL + "/good", SHA256: late.SHA256}
	_, err = tr.write("4.tar", mirror.WriteOptions{Files: []mirror.File{mistaken}, Since: opts.Since})
	fails(t, err, late.SHA256+" was expected")

	opts.Since = nil
	opts.Locked = whole.Lock
	_, err = tr.write("4.tar", opts)
	fails(t, err, "/late not found")
	files := []mirror.File{{Source: web.URL + "/good"}, {Source: web.URL + "/gone", Name: "../up"}}
	_, err = tr.write("4.tar", mirror.WriteOptions{Files: files, KeepGoing: true})
	fails(t, err, "cannot be carried under the name")
}

func TestLock(t *testing.T) {
	tr := newTrip(t)
	first := tr.seed("quay.io/a/b:v1")
	signatureTag := strings.Replace(first, ":", "-", 1) + ".sig"
	must(tr.source.Push("quay.io/a/b", signatureTag, registrytest.Image{Salt: "signed"}))
	opts := mirror.WriteOptions{
		Files:  []mirror.File{{Source: writeFile(t, "notes", "one")}},
		Charts: []mirror.Chart{chart("web", "1.0.0")},
	}
	must(must(tr.write("1.tar", opts, "quay.io/a/b:v1")).Lock.Save(tr.path("lock"), false))

	tr.seed("quay.io/a/b:v1", layer("moved", 10))
	must(tr.source.Push("quay.io/a/b", signatureTag, registrytest.Image{Salt: "signed again"}))
	must(tr.source.Attach("quay.io/a/b", first, "a/b", "later"))
	opts.Locked = must(mirror.ReadLock(tr.path("lock")))
	must(tr.write("2.tar", opts, "quay.io/a/b:v1"))
	equal(t, "the same bytes", bytes.Equal(tr.read("1.tar"), tr.read("2.tar")), true)

	_, err := tr.write("3.tar", opts, "quay.io/a/b:v1", "quay.io/a/c:v1")
	fails(t, err, "quay.io/a/c:v1 is not in the lock")
	opts.Files = []mirror.File{{Source: writeFile(t, "notes", "two")}}
	opts.Charts = []mirror.Chart{chart("web", "1.0.1")}
	_, err = tr.write("3.tar", opts, "quay.io/a/b:v1")
	fails(t, err, "notes would be sha256:", "charts/web-1.0.1.tgz is not in the lock",
		"charts/web-1.0.0.tgz is in the lock")
}
