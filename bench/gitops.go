//go:build linux

package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var chartFolder = flag.String("charts", "", "for the part gitops: a folder of charts, each as NAME-VERSION.tgz")

const releases = 100

const helmRepository = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts}
spec: {url: %q}
`

const helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: release-%d}
spec:
  chart:
    spec: {chart: %q, version: %q, sourceRef: {kind: HelmRepository, name: charts}}
`

var chartArchive = regexp.MustCompile(`^(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz$`)

// measureGitOps scans a Flux repository, and has helm render the same charts from disk, one after another.
func measureGitOps() {
	if *chartFolder == "" {
		fmt.Println("  skipped, since it needs -charts")
		return
	}
	run("mkdir charts repository; cp %q/*.tgz charts; helm repo index charts", *chartFolder)
	server := httptest.NewServer(http.FileServer(http.Dir("charts")))
	defer server.Close()
	check(os.WriteFile("repository/charts.yaml", fmt.Appendf(nil, helmRepository, server.URL), 0o644))

	archives := must(filepath.Glob("charts/*.tgz"))
	var templates []string
	for i := range releases {
		archive := archives[i%len(archives)]
		name := chartArchive.FindStringSubmatch(filepath.Base(archive))
		release := fmt.Appendf(nil, helmRelease, i, name[1], name[2])
		check(os.WriteFile(fmt.Sprintf("repository/%d.yaml", i), release, 0o644))
		// Some charts render only with values, and both sides count those too.
		templates = append(templates, fmt.Sprintf("helm template --include-crds %q >/dev/null || :", archive))
	}

	const scan = "$AIRGAP scan repository --keep-going"
	results := newTable()
	results.add("scan, empty cache", run(scan))
	for range *runs {
		results.add("scan", run(scan))
		results.add("helm template", run("%s", strings.Join(templates, "\n")))
	}
	run("rm -r charts repository")
	results.print(fmt.Sprint(releases, " releases"))
}
