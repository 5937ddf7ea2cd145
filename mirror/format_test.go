package mirror_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/mirror"
)

// The fixtures were written by the release that brought in each format, and must never be written again.
// Format 1 is a signed base with an index, a referrer, a chart and a file, and a sparse delta of it.
const (
	fixtureIndex = "sha256:4d995c46f298266a3ed094c60a120298d4c1e160e31023ad6479444e3dd99d5c"
	fixtureDelta = "sha256:023587b5de6a697c82d945f638e1fefe970028eb745ba803f68a7711b29fa260"
)

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

func TestFormat1StillLoads(t *testing.T) {
	tr := newTrip(t)
	for _, file := range []string{"format-1.tar", "format-1-delta.tar"} {
		tr.put(file, fixture(file))
		check(t, tr.open(file)[0].CheckSignature(must(mirror.ReadPublicKeys("testdata/format-1.pub"))...))
	}
	check(t, tr.verify("format-1.tar", "format-1-delta.tar"))
	site := tr.site()
	report := must(tr.load(site, mirror.LoadOptions{}, "format-1.tar"))
	equal(t, "chart", site.Digest("charts/web", "1.0.0"), report.Charts[0].Digest)
	tr.pullable(site.Host, "quay.io/acme/app:v1", fixtureIndex)
	delta := must(tr.load(site, mirror.LoadOptions{}, "format-1-delta.tar")).Images[0]
	equal(t, "trimmed, since this registry refuses sparse indexes", delta.Digest != fixtureDelta, true)
	url := must(tr.serve(mirror.ServeOptions{}, "format-1.tar", "format-1-delta.tar"))
	tr.pullable(strings.TrimPrefix(url, "http://"), "quay.io/acme/next:v2", fixtureDelta, "amd64")
	must(mirror.Extract(t.Context(), tr.open("format-1.tar"), mirror.ExtractOptions{Dir: tr.path("out")}))
	equal(t, "file", string(tr.read("out/notes.txt")), "carried\n")
}

// repack writes a bundle's entries to a new tar, through edit, and adds any further ones.
func repack(data []byte, edit func(*tar.Header, []byte) []byte, more ...tar.Header) []byte {
	var out bytes.Buffer
	reader := tar.NewReader(bytes.NewReader(data))
	writer := tar.NewWriter(&out)
	for header, err := reader.Next(); !errors.Is(err, io.EOF); header, err = reader.Next() {
		if content := edit(header, must(io.ReadAll(reader))); content != nil {
			header.Size = int64(len(content))
			must(0, writer.WriteHeader(header))
			must(writer.Write(content))
		}
	}
	for _, header := range more {
		must(0, writer.WriteHeader(&header))
	}
	must(0, writer.Close())
	// tar pads to 10 KiB.
	return append(out.Bytes(), make([]byte, 10240-out.Len()%10240)...)
}

func TestHostileBundles(t *testing.T) {
	tr := newTrip(t)
	good := fixture("format-1.tar")
	same := func(_ *tar.Header, content []byte) []byte { return content }
	replace := func(file, from, to string) []byte {
		return repack(good, func(h *tar.Header, content []byte) []byte {
			if h.Name == file {
				return bytes.Replace(content, []byte(from), []byte(to), 1)
			}
			return content
		})
	}
	withoutConfigs := func(_ *tar.Header, content []byte) []byte {
		if bytes.Contains(content, []byte(`"rootfs"`)) {
			return nil
		}
		return content
	}
	renamed := func(header *tar.Header, content []byte) []byte {
		header.Name = strings.Replace(header.Name, "airgap", "other", 1)
		return content
	}
	link := tar.Header{Name: "blobs/link", Typeflag: tar.TypeSymlink, Linkname: "/etc"}
	withFeature := replace("airgap.json", `"format":1`, `"format":1,"requires":["zstd"]`)
	var huge bytes.Buffer
	check(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "oci-layout", Size: 1 << 50}))
	for want, data := range map[string][]byte{
		"":                                        repack(good, same),
		"is not an airgap bundle\n":               []byte("kind: Pod\n"),
		"where airgap.json belongs":               repack(good, renamed),
		`holds "../../evil"`:                      repack(good, same, tar.Header{Name: "../../evil"}),
		`"blobs/link" is not a plain file`:        repack(good, same, link),
		"the limit is 64 MiB":                     huge.Bytes(),
		"airgap.json does not match its digest":   replace("airgap.json", "notes.txt", "../../etc"),
		"index.json does not match its digest":    replace("index.json", "acme", "evil"),
		"is not valid":                            replace("airgap.toc", " blobs/sha256/", " ../sha256/"),
		"and should have":                         replace("airgap.toc", " 8 blobs/", " 999999999 blobs/"),
		"needs a newer airgap: it has format 2":   replace("airgap.json", `"format":1`, `"format":2`),
		`it uses the feature "zstd"`:              withFeature,
		"there is data outside its files":         append(bytes.Clone(good), "hidden"...),
		"the file is cut short in":                good[:2000],
		"quay.io/acme/app:v1 is damaged: sha256:": repack(good, withoutConfigs),
	} {
		tr.put("b.tar", data)
		for _, open := range []func() (*mirror.Bundle, error){
			func() (*mirror.Bundle, error) { return mirror.Open(tr.path("b.tar")) },
			func() (*mirror.Bundle, error) { return mirror.OpenStream("pipe", bytes.NewReader(data)) },
		} {
			b, err := open()
			if err == nil {
				_, err = mirror.Verify(t.Context(), []*mirror.Bundle{b}, nil)
				check(t, b.Close())
			}
			if want == "" {
				check(t, err)
			} else {
				fails(t, err, want)
			}
		}
	}
}
