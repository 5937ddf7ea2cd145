package authfile

import (
	"context"
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/hint"
)

func encoded(pair string) string { return base64.StdEncoding.EncodeToString([]byte(pair)) }

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// keychainOf returns a keychain of files with the given contents.
func keychainOf(t *testing.T, contents ...string) *Keychain {
	t.Helper()
	var paths []string
	for _, content := range contents {
		paths = append(paths, writeFile(t, "auth.json", content))
	}
	keychain, err := Load(paths, nil)
	if err != nil {
		t.Fatal(err)
	}
	return keychain
}

// installHelper makes a script the only program on the PATH, as the helper "test". It returns the script's path.
func installHelper(t *testing.T, script string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the credential helper is a shell script")
	}
	path := writeFile(t, "docker-credential-test", "#!/bin/sh\n"+script+"\n")
	t.Setenv("PATH", filepath.Dir(path))
	return path
}

func TestFindTakesTheClosestEntryOfTheFirstFile(t *testing.T) {
	keychain := keychainOf(t,
		`{"auths": {
			"a.test": {"username": "host"},
			"a.test/team": {"username": "team"},
			"a.test/empty": {},
			"https://index.docker.io/v1/": {"username": "hub"},
			"https://B.test": {"username": "url"},
			"b.test": {"username": "bare"}}}`,
		"\n",
		`{"auths": {"a.test/team/app": {"username": "later"}, "c.test": {"username": "later"}}}`,
	)
	for repository, want := range map[string]string{
		"a.test/team/app":         "team",
		"a.test/teammate/app":     "host",
		"a.test/empty/app":        "host",
		"docker.io/library/nginx": "hub",
		"b.test/app":              "bare",
		"c.test/app":              "later",
		"d.test/app":              "",
	} {
		host, path, _ := strings.Cut(repository, "/")
		login, err := keychain.Find(t.Context(), host, path)
		if err != nil || login.Config.Username != want {
			t.Errorf("%s: got %q, %v; want %q", repository, login.Config.Username, err, want)
		}
	}
}

func TestOnlyFindTrimsALineEnd(t *testing.T) {
	content := `{"auths": {"a.test": {"auth": "` + encoded("me:pass:word\n") + `"}}}`
	login, err := keychainOf(t, content).Find(t.Context(), "a.test", "app")
	if want := (authn.AuthConfig{Username: "me", Password: "pass:word"}); err != nil || login.Config != want {
		t.Errorf("Find: got %+v, %v", login.Config, err)
	}
	literal, err := Lookup([]byte(content), "a.test/app")
	if want := (authn.AuthConfig{Username: "me", Password: "pass:word\n"}); err != nil || Plain(literal) != want {
		t.Errorf("Lookup: got %+v, %v", literal, err)
	}
}

func TestABadEntryDoesNotEndTheSearch(t *testing.T) {
	const bad = `{"auths": {"a.test": {"auth": "not base64"}}}`
	login, err := keychainOf(t, bad, `{"auths": {"a.test": {"username": "me"}}}`).Find(t.Context(), "a.test", "app")
	if err != nil || login.Config.Username != "me" {
		t.Errorf("got %+v, %v", login, err)
	}
	_, err = keychainOf(t, bad).Find(t.Context(), "a.test", "app")
	if !strings.HasSuffix(hint.Text(err), "is not USER:PASSWORD in base64") {
		t.Errorf("with no other login: got %v", err)
	}
}

func TestABrokenFileFailsAtOnceOnlyIfRequired(t *testing.T) {
	broken := writeFile(t, "auth.json", `{"auths": s3cret}`)
	want := broken + " is not a JSON file of logins"
	if _, err := Load([]string{broken}, nil); err == nil || err.Error() != want {
		t.Errorf("required: got %v", err)
	}
	keychain, err := Load(nil, []string{broken + ".missing", broken})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := keychain.Find(t.Context(), "a.test", "app"); err == nil || err.Error() != want {
		t.Errorf("optional: got %v", err)
	}
}

func TestHelperAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		script  string
		want    authn.AuthConfig
		problem string
	}{
		"password": {
			script: `read -r host; echo "{\"Username\": \"me\", \"Secret\": \"$host\"}"`,
			want:   authn.AuthConfig{Username: "me", Password: "https://index.docker.io/v1/"},
		},
		"identity token": {
			script: `echo '{"Username": "<token>", "Secret": "s3cret"}'`,
			want:   authn.AuthConfig{IdentityToken: "s3cret"},
		},
		"nothing":  {script: "echo credentials not found here; exit 1"},
		"failure":  {script: "echo s3cret; exit 3", problem: "docker-credential-test failed: exit status 3"},
		"not JSON": {script: "echo s3cret", problem: "docker-credential-test did not answer in JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			installHelper(t, c.script)
			login, err := keychainOf(t, `{"credsStore": "test"}`).Find(t.Context(), "docker.io", "library/nginx")
			if login.Config != c.want || hint.Text(err) != c.problem {
				t.Errorf("got %+v, %v", login.Config, err)
			}
		})
	}
}

func TestAHelperThatWasGivenUpOnIsAskedAgain(t *testing.T) {
	installHelper(t, `echo '{"Username": "me", "Secret": "s3cret"}'`)
	keychain := keychainOf(t, `{"credsStore": "test"}`)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := keychain.Find(ended, "a.test", "app"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	if login, err := keychain.Find(t.Context(), "a.test", "app"); err != nil || login.Config.Username != "me" {
		t.Errorf("got %+v, %v", login.Config, err)
	}
}

func TestAHelperBeatsAHostsEntry(t *testing.T) {
	installHelper(t, `echo '{"Username": "helper", "Secret": "x"}'`)
	keychain := keychainOf(t, `{
		"auths": {"a.test": {"username": "old"}, "b.test": {"username": "old"}, "c.test/app": {"username": "entry"}},
		"credHelpers": {"a.test": "test"},
		"credsStore": "test"}`)
	for host, want := range map[string]string{"a.test": "helper", "b.test": "helper", "c.test": "entry"} {
		if login, err := keychain.Find(t.Context(), host, "app"); err != nil || login.Config.Username != want {
			t.Errorf("%s: got %+v, %v; want %s", host, login, err, want)
		}
	}
}

func TestAFailingHelperRunsOncePerHost(t *testing.T) {
	helper := installHelper(t, `echo run >> "$0.log"; exit 1`)
	keychain := keychainOf(t, `{"credsStore": "test"}`)
	for _, path := range []string{"one", "two", "three"} {
		if _, err := keychain.Find(t.Context(), "a.test", path); err == nil {
			t.Errorf("%s: the failure was not reported", path)
		}
	}
	if log, err := os.ReadFile(helper + ".log"); err != nil || string(log) != "run\n" {
		t.Errorf("got %q, %v", log, err)
	}
}

func TestLookup(t *testing.T) {
	data := []byte(`{"auths": {
		"https://a.test/v1/": {"username": "host"},
		"a.test/team/": {"username": "team"},
		"https://index.docker.io/v1/": {"username": "hub"}
	}}`)
	for repository, want := range map[string]string{
		"docker.io/a/b":   "hub",
		"a.test":          "host",
		"a.test/team/app": "team",
		"a.test/teammate": "host",
		"a.test:5000/app": "",
	} {
		if login, err := Lookup(data, repository); err != nil || login.Username != want {
			t.Errorf("%s: got %q, %v; want %q", repository, login.Username, err, want)
		}
	}
}

func TestWithLoginReplacesOnlyItsHost(t *testing.T) {
	old := `{"auths": {"a.test/team": {"auth": "old"}, "b.test": {"auth": "kept", "email": "me@b.test"}}}`
	data, err := WithLogin([]byte(old), "a.test", authn.AuthConfig{Username: "a", Password: "b"})
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"auths":{"a.test":{"auth":"YTpi"},"b.test":{"auth":"kept","email":"me@b.test"}}}`
	if got := strings.Join(strings.Fields(string(data)), ""); got != want {
		t.Errorf("got %s", got)
	}
}

func TestUsualPaths(t *testing.T) {
	t.Setenv("HELM_CONFIG_HOME", "")
	t.Setenv("HELM_REGISTRY_CONFIG", "")
	t.Setenv("XDG_RUNTIME_DIR", "run")
	t.Setenv("XDG_CONFIG_HOME", "config")
	t.Setenv("DOCKER_CONFIG", "docker")
	want := []string{
		filepath.FromSlash("run/containers/auth.json"),
		filepath.FromSlash("config/containers/auth.json"),
		filepath.FromSlash("docker/config.json"),
		filepath.FromSlash("config/helm/registry/config.json"),
	}
	if got := usualPaths(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLoadUsual(t *testing.T) {
	installHelper(t, `read -r host; [ "$host" != c.test ] && echo '{"Username": "helper", "Secret": "x"}'`)
	const stale = `{"auths": {
		"a.test": {"username": "file"}, "b.test": {"username": "file"}, "c.test": {"username": "file"}}}`
	for _, variable := range []string{"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("REGISTRY_AUTH_FILE", "")
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t, "config.json", stale)))
	t.Setenv("DOCKER_AUTH_CONFIG", `{"auths": {"a.test": {"auth": "`+encoded("variable:x")+`"}}}`)
	t.Setenv("CONTAINERS_REGISTRIES_CONF", writeFile(t, "registries.conf", `credential-helpers = ["test"]`))
	keychain, err := LoadUsual(nil)
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{"a.test": "variable", "b.test": "helper", "c.test": "file"} {
		if login, err := keychain.Find(t.Context(), host, "app"); err != nil || login.Config.Username != want {
			t.Errorf("%s: got %+v, %v; want %s", host, login, err, want)
		}
	}
}
