package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptCommands are the commands that scripts have besides testscript's own. Each function's comment gives its usage.
var scriptCommands = map[string]func(ts *testscript.TestScript, negate bool, args []string){
	"exits": wantExitCode,

	"registry": startRegistry,
	"seed":     seed,
	"sign":     signImage,
	"digest":   wantDigest,
	"requests": printRequests,
	"collect":  deleteFirstChild,

	"keypair": writeKeyPairs,
	"cosign":  cosignImage,
	"attach":  attachArtifact,
	"tag":     addTag,

	"web":      startWebServer,
	"chart":    publishChart,
	"artifact": pushArtifact,

	"release": seedRelease,
	"store":   startSignatureStore,
	"catalog": seedCatalog,
	"layout":  writeCatalogLayout,
	"updates": startUpdateService,
	"tgz":     packFiles,

	"record":  writeRecord,
	"expand":  expandVariables,
	"replace": replaceText,
	"shorten": cutInHalf,
	"spoil":   damageLastLayer,
	"mode":    wantMode,
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"airgap": main})
}

// TestScripts runs testdata/TOPIC/*.txtar.
func TestScripts(t *testing.T) {
	topics, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		scripts, _ := filepath.Glob(filepath.Join("testdata", topic.Name(), "*.txtar"))
		if len(scripts) == 0 {
			continue
		}
		t.Run(topic.Name(), func(t *testing.T) {
			testscript.Run(t, testscript.Params{Files: scripts, Cmds: scriptCommands, Setup: setUpScript})
		})
	}
}

func setUpScript(env *testscript.Env) error {
	// The race detector otherwise waits a second as each command exits.
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	env.Setenv("XDG_CACHE_HOME", filepath.Join(env.Getenv("TMPDIR"), "cache"))
	return nil
}

// exits CODE PROGRAM ARG... runs a program and checks its exit code.
func wantExitCode(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
