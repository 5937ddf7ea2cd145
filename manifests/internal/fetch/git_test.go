package fetch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror"
)

// history serves a repository whose file "version" is 1.0.0 and 1.1.0 at those tags, and "next" on main.
func history(t *testing.T) (server *scantest.Server, address, first string) {
	server = scantest.NewServer(t)
	address, first = server.Commit("acme/app.git", "-- version --\n1.0.0", "v1.0.0")
	server.Commit("acme/app.git", "-- version --\n1.1.0", "v1.1.0")
	server.Commit("acme/app.git", "-- version --\nnext")
	return server, address, first
}

func versionAt(t *testing.T, f *fetch.Fetcher, address string, rev fetch.Revision) string {
	return strings.TrimSpace(read(must(f.Git(t.Context(), address, rev)).Folder, "version"))
}

func TestEachKindOfRevisionCrosses(t *testing.T) {
	_, address, first := history(t)
	revisions := map[fetch.Revision]string{
		{}:                              "next",
		{Branch: "main"}:                "next",
		{Tag: "v1.0.0"}:                 "1.0.0",
		{Range: "1.x"}:                  "1.1.0",
		{Commit: first, Branch: "main"}: "1.0.0",
		{Name: first[:8]}:               "1.0.0",
		{Name: "v1.1.0"}:                "1.1.0",
		{Ref: "refs/tags/v1.0.0"}:       "1.0.0",
	}
	f := connected(t)
	var commits []*fetch.Commit
	for rev, want := range revisions {
		equal(t, rev.String(), versionAt(t, f, address, rev), want)
		commits = append(commits, must(f.Git(t.Context(), address, rev)))
	}
	_, err := f.Git(t.Context(), address, fetch.Revision{Tag: "v2.0.0"})
	fails(t, err, "it has no revision refs/tags/v2.0.0")

	packed := must(f.Pack(t.Context(), commits, nil))
	clone := t.TempDir()
	scantest.Git(t, clone, "clone", "--mirror", packed[0].Path, ".")
	scantest.Git(t, clone, "fsck")
	equal(t, "the tag in a clone", scantest.Git(t, clone, "rev-parse", "v1.0.0"), first)

	site := inSite(t, mirror.WriteOptions{}, packed...)
	for _, address := range []string{fetch.GitTarget("https://git.site/mirror", address), address} {
		for rev, want := range revisions {
			equal(t, address+" at "+rev.String(), versionAt(t, site, address, rev), want)
		}
	}
}

func TestALockedBranchGivesTheSameBundle(t *testing.T) {
	server, address, _ := history(t)
	pack := func(f *fetch.Fetcher) string {
		commit := must(f.Git(t.Context(), address, fetch.Revision{Branch: "main"}))
		return string(must(os.ReadFile(must(f.Pack(t.Context(), []*fetch.Commit{commit}, nil))[0].Path)))
	}
	f := connected(t)
	before := pack(f)

	server.Commit("acme/app.git", "-- version --\nlater")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	locked := newFetcher(t, fetch.Options{Remote: newClient(), Locked: f.Resolved()})
	equal(t, "the same with the lock", pack(locked) == before, true)
	equal(t, "the same without", pack(connected(t)) == before, false)
}

func TestFilesAreAsCommitted(t *testing.T) {
	server := scantest.NewServer(t)
	address, _ := server.Commit("app.git", `
-- .gitattributes --
version filter=change export-ignore eol=crlf
-- version --
1.0.0
`)
	config := filepath.Join(t.TempDir(), "config")
	equal(t, "config", os.WriteFile(config, []byte("[filter \"change\"]\nsmudge = echo changed\n"), 0o600), nil)
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	commit := must(connected(t).Git(t.Context(), address, fetch.Revision{}))
	equal(t, "content", read(commit.Folder, "version"), "1.0.0\n")
}

func TestOnlyOtherHostsAreRead(t *testing.T) {
	for _, address := range []string{"ext::true", "file:///srv/app.git", "/srv/app.git", "--upload-pack=true"} {
		_, err := newFetcher(t, fetch.Options{}).Git(t.Context(), address, fetch.Revision{})
		fails(t, err, "only https, http, ssh and git addresses are read")
	}
}

func TestGitTarget(t *testing.T) {
	const server, want = "https://git.site/mirror", "https://git.site/mirror/github.com-acme-app.git"
	for _, address := range []string{
		"https://github.com/acme/app", "https://me:secret@GitHub.com/Acme/app.git/", "git@github.com:acme/app.git",
		"ssh://git@github.com:22/acme/app", want,
	} {
		equal(t, address, fetch.GitTarget(server, address), want)
	}
}
