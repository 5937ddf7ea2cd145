package scantest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Server is a web server for chart repositories, Git repositories and files.
type Server struct {
	URL  string
	Root string // the folder that it serves

	t        *testing.T
	mu       sync.Mutex
	requests []string
}

// NewServer starts a server with no content, and gives the test an empty cache and no Helm repositories.
func NewServer(t *testing.T) *Server {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HELM_REPOSITORY_CONFIG", os.DevNull)
	s := &Server{Root: t.TempDir(), t: t}
	files := http.FileServer(http.Dir(s.Root))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.URL.Path)
		s.mu.Unlock()
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Options returns options that reach this server. To them, no registry and no other web server answers.
func (s *Server) Options() manifests.Options { return manifests.Options{Remote: s} }

// Requests returns the paths that have been asked for since the last call.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// File serves a file, and returns its URL.
func (s *Server) File(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.Root, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.check(os.WriteFile(path, []byte(content), 0o644))
	return s.URL + "/" + name
}

// Charts serves a repository with a chart for each top folder of a txtar archive, and returns its URL.
func (s *Server) Charts(name, archive string) string {
	s.t.Helper()
	var folders []string
	byFolder := map[string][]txtar.File{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		folder, rest, _ := strings.Cut(file.Name, "/")
		if byFolder[folder] == nil {
			folders = append(folders, folder)
		}
		byFolder[folder] = append(byFolder[folder], txtar.File{Name: rest, Data: file.Data})
	}
	entries := map[string][]map[string]any{}
	for _, folder := range folders {
		chart, version, packed := s.pack(byFolder[folder])
		file := chart + "-" + version + ".tgz"
		s.File(name+"/"+file, packed)
		entry := map[string]any{
			"version": version,
			"digest":  digest.FromString(packed).Encoded(),
			"urls":    []string{file},
		}
		entries[chart] = append(entries[chart], entry)
	}
	index, err := yaml.Marshal(map[string]any{"apiVersion": "v1", "entries": entries})
	s.check(err)
	s.File(name+"/index.yaml", string(index))
	return s.URL + "/" + name
}

func (s *Server) pack(files []txtar.File) (name, version, archive string) {
	var metadata struct{ Name, Version string }
	for _, file := range files {
		if file.Name == "Chart.yaml" {
			s.check(yaml.Unmarshal(file.Data, &metadata))
		}
	}
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	entries := tar.NewWriter(zipped)
	for _, file := range files {
		header := &tar.Header{Name: metadata.Name + "/" + file.Name, Mode: 0o644, Size: int64(len(file.Data))}
		s.check(entries.WriteHeader(header))
		_, err := entries.Write(file.Data)
		s.check(err)
	}
	s.check(entries.Close())
	s.check(zipped.Close())
	return metadata.Name, metadata.Version, out.String()
}

// Commit adds the files of a txtar archive to the branch main of a Git repository, such as "acme/app.git", and
// tags the commit. It returns the repository's URL and the commit. With no git, it skips the test.
func (s *Server) Commit(name, archive string, tags ...string) (url, commit string) {
	s.t.Helper()
	tree := filepath.Join(s.Root, name+".tree")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		s.File(name+".tree/"+file.Name, string(file.Data))
	}
	bare := filepath.Join(s.Root, name)
	git := func(args ...string) string {
		return Git(s.t, tree, append([]string{"--git-dir", bare, "--work-tree", tree}, args...)...)
	}
	Git(s.t, tree, "init", "--bare", "--initial-branch=main", bare)
	git("add", "--all")
	git("commit", "--allow-empty", "--message=change")
	for _, tag := range tags {
		git("tag", "--force", tag)
	}
	git("update-server-info")
	return s.URL + "/" + name, git("rev-parse", "HEAD")
}

// Git runs git in a folder, and returns what it prints. With no git, it skips the test.
func Git(t *testing.T, folder string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	identity := []string{"-c", "user.name=test", "-c", "user.email=test@example.test"}
	command := exec.CommandContext(t.Context(), "git", append(identity, args...)...)
	command.Dir = folder
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Repository implements manifests.Remote.
func (s *Server) Repository(name ref.Ref) (oci.Repository, error) {
	return nil, fmt.Errorf("%s is %w", name.Host, oci.ErrUnreachable)
}

// Download implements manifests.Remote.
func (s *Server) Download(_ context.Context, url string) (io.ReadCloser, error) {
	if !strings.HasPrefix(url, s.URL+"/") {
		return nil, fmt.Errorf("its server is %w", oci.ErrUnreachable)
	}
	response, err := http.Get(url)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, oci.ErrNotFound
	}
	return response.Body, nil
}
