package main

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// web NAME FOLDER serves a folder. $NAME is its URL, and $NAME_PATH its host as a part of a path.
func startWebServer(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[1]))))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL)
	ts.Setenv(args[0]+"_PATH", strings.ReplaceAll(server.Listener.Addr().String(), ":", "_"))
}

// chart [-registry NAME] [-provenance TEXT] PLACE CHART VERSION IMAGE publishes a chart of one pod. PLACE is the
// folder of a repository that has no other chart, or a path in the registry; $DIGEST is then the chart's digest.
func publishChart(ts *testscript.TestScript, _ bool, args []string) {
	var chart registrytest.Chart
	flags := flag.NewFlagSet("chart", flag.ContinueOnError)
	registry := flags.String("registry", "", "push it there")
	flags.StringVar(&chart.Provenance, "provenance", "", "the text of its .prov file")
	ts.Check(flags.Parse(args))
	chart.Name, chart.Version, chart.Image = flags.Arg(1), flags.Arg(2), flags.Arg(3)

	if *registry == "" {
		addToRepository(ts, flags.Arg(0), chart)
		return
	}
	pushed, err := registryNamed(ts, *registry).PushChart(flags.Arg(0), chart)
	ts.Check(err)
	ts.Setenv("DIGEST", pushed)
}

func addToRepository(ts *testscript.TestScript, folder string, chart registrytest.Chart) {
	ts.Check(os.MkdirAll(ts.MkAbs(folder), 0o755))
	name := chart.Name + "-" + chart.Version + ".tgz"
	writeFile(ts, filepath.Join(folder, name), string(chart.Archive()))
	if chart.Provenance != "" {
		writeFile(ts, filepath.Join(folder, name+".prov"), chart.Provenance)
	}

	path := filepath.Join(folder, "index.yaml")
	index, err := os.ReadFile(ts.MkAbs(path))
	if err != nil {
		index = fmt.Appendf(nil, "apiVersion: v1\nentries:\n  %s:\n", chart.Name)
	}
	sum := digest.FromBytes(chart.Archive()).Encoded()
	index = fmt.Appendf(index, "  - {version: %s, digest: %s, urls: [%s]}\n", chart.Version, sum, name)
	writeFile(ts, path, string(index))
}

// artifact NAME REPOSITORY TAG FILE... pushes files as 'flux push artifact' does. $DIGEST is the artifact's digest.
func pushArtifact(ts *testscript.TestScript, _ bool, args []string) {
	files := map[string]string{}
	for _, name := range args[3:] {
		files[filepath.Base(name)] = ts.ReadFile(name)
	}
	pushed, err := registryNamed(ts, args[0]).PushFiles(args[1], args[2], files)
	ts.Check(err)
	ts.Setenv("DIGEST", pushed)
}
