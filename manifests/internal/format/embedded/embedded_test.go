package embedded_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	pause  = "registry.k8s.io/pause:3.9"
	config = "[crio.image]\npause_image = \"" + pause + "\"\n"
)

func inBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func inGzip(s string) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(s))
	_ = writer.Close()
	return inBase64(packed.String())
}

func cloudConfig(fields string) string {
	return "#cloud-config\nwrite_files:\n- {path: /etc/crio/crio.conf, " + fields + "}\n"
}

func ignition(contents string) string {
	return `{"ignition": {"version": "3.4.0"},
"storage": {"files": [{"path": "/etc/crio/crio.conf", "contents": {` + contents + `}}]}}`
}

func TestFileIsReadAndEncodedAgain(t *testing.T) {
	quoted := strconv.Quote(config)
	for name, holder := range map[string]string{
		"user-data": cloudConfig("content: " + quoted),
		"base64":    cloudConfig("encoding: b64, content: " + inBase64(config)),
		"gzip":      cloudConfig("encoding: gz+b64, content: " + inGzip(config)),
		"parts": "Content-Type: multipart/mixed; boundary=\"B\"\n\n--B\nContent-Transfer-Encoding: base64\n\n" +
			inBase64(cloudConfig("content: "+quoted)) + "\n--B--\n",
		"percent.ign": ignition(`"source": "data:,` + url.PathEscape(config) + `"`),
		"gzip.ign":    ignition(`"compression": "gzip", "source": "data:;base64,` + inGzip(config) + `"`),
		"node.bu": "variant: fcos\n" +
			"storage: {files: [{path: /etc/crio/crio.conf, contents: {inline: " + quoted + "}}]}",
		"tasks.yaml": "- hosts: all\n  tasks:\n  - copy: {dest: /etc/crio/crio.conf, content: " + quoted + "}",
		"secret.yaml": "{apiVersion: v1, kind: Secret, type: cluster.x-k8s.io/secret, metadata: {name: a}, " +
			"data: {value: " + inGzip(cloudConfig("encoding: b64, content: "+inBase64(config))) + "}}",
		"runcmd.yaml": "#cloud-config\nruncmd:\n- crictl pull " + pause,
		"words.yaml":  "#cloud-config\nruncmd:\n- [docker, run, -e, \"A='b'\", " + pause + "]",
		"shell.yaml":  "#cloud-config\nruncmd:\n- [sh, -c, \"cd / && crictl pull '" + pause + "'\"]",
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, "-- "+name+" --\n"+holder)
			result := scantest.Scan(t, manifests.Options{})
			result.WantImages(pause)
			result.WantNoGap()
			result.Rewrite().Apply()
			scantest.Scan(t, manifests.Options{}).WantImages("reg.site/m/" + pause)
		})
	}
}

func TestCommandThatRunsAnImage(t *testing.T) {
	scantest.Files(t, "-- user-data --\n#cloud-config\nruncmd:\n- docker run -d --name cache redis:7\n")
	scantest.Scan(t, manifests.Options{}).WantImages("docker.io/library/redis:7")
}

func TestCommandAsAListOfWords(t *testing.T) {
	scantest.Files(t, `-- user-data --
#cloud-config
runcmd:
- [docker, run, -d, mysql:8]
- [sh, -c, "docker pull redis:7"]
-- tasks.yaml --
- command: {argv: [podman, pull, nginx]}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/mysql:8", "docker.io/library/nginx:latest", "docker.io/library/redis:7")
	result.Rewrite().WantText("user-data", `[sh, -c, "docker pull reg.site/m/docker.io/library/redis:7"]`)
}

func TestChecksumFollowsTheEdit(t *testing.T) {
	scantest.Files(t, "-- node.ign --\n"+
		ignition(`"verification": {"hash": "sha256-00"}, "source": "data:;base64,`+inBase64(config)+`"`))
	sum := sha256.Sum256([]byte(strings.Replace(config, pause, "reg.site/m/"+pause, 1)))
	scantest.Scan(t, manifests.Options{}).Rewrite().WantText("node.ign", fmt.Sprintf("sha256-%x", sum))
}

func TestBuiltInPauseImageCounts(t *testing.T) {
	scantest.Files(t, "-- user-data --\n"+cloudConfig(`content: "[crio.runtime]\nlog_level = 'info'\n"`))
	result := scantest.Scan(t, manifests.Options{Paths: []string{"."}, Runtimes: []string{"crio@1.26"}})
	result.WantImages("registry.k8s.io/pause:3.6")
	result.Rewrite().WantText("user-data", "reg.site/m/registry.k8s.io/pause:3.6")
}

func TestOriginIsInTheOuterFile(t *testing.T) {
	scantest.Files(t, `-- user-data --
#cloud-config
write_files:
- path: /etc/systemd/system/web.service
  content: |
    [Service]
    Environment=IMAGE=quay.io/acme/web:1
`)
	if got := scantest.Scan(t, manifests.Options{}).Findings[0].Origin; got.File != "user-data" || got.Line != 6 {
		t.Errorf("got the origin %s", got)
	}
}

func TestFileThatCannotBeReadIsAGap(t *testing.T) {
	scantest.Files(t, "-- a.ign --\n"+ignition(`"source": "https://files.example/crio.conf"`)+
		"\n-- b.ign --\n"+ignition(`"source": "data:;base64,!"`))
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapSourceMissing, "comes from https://files.example/crio.conf")
	result.WantGap(record.GapUnreadFile, "does not decode")
}

func TestNestingHasALimit(t *testing.T) {
	holder := config
	for range 20 {
		holder = "#cloud-config\nwrite_files:\n- {path: /next, encoding: gz+b64, content: " + inGzip(holder) + "}\n"
	}
	scantest.Files(t, "-- user-data --\n"+holder)
	scantest.WantError(t, manifests.Options{}, "deeper than the limit of 16")
}
