package helm

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// fetch loads the chart at a path, oci://HOST/PATH[:VERSION], the URL of an archive, REPO_URL/NAME[@VERSION]
// or ALIAS/NAME[@VERSION].
func (r *reader) fetch(request source.ChartRequest) (*loaded, error) {
	address := request.Address
	if _, err := os.Stat(address); err == nil {
		return loadLocal(source.Input{Path: address, Name: filepath.Base(address), Out: filepath.Base(address)})
	}
	shown := address
	if u, err := url.Parse(address); err == nil && u.Host != "" && !strings.HasPrefix(address, "oci://") {
		u.User, u.RawQuery = nil, "" // either may be a login
		shown = u.String()
	}
	data, err := r.download(address, request.Version)
	if err != nil {
		if !strings.Contains(hint.Text(err), "hint:") {
			err = fmt.Errorf("%w\n  hint: a chart is oci://HOST/PATH:VERSION, REPO_URL/NAME@VERSION, or the URL of a .tgz; download any other input first", err)
		}
		return nil, fmt.Errorf("cannot fetch the chart %s: %w", shown, err)
	}
	c, err := loadArchive(source.Input{Path: shown, Name: shown}, data)
	if err == nil {
		name := c.Name() + "-" + valuesName
		c.output = source.Input{Path: name, Name: name, Out: name}
	}
	return c, err
}

func (r *reader) download(address, version string) ([]byte, error) {
	if r.env.Remote == nil {
		return nil, errors.New("this scan may not use the network")
	}
	if name, ok := strings.CutPrefix(address, "oci://"); ok {
		return r.fromRegistry(name, version)
	}
	if location, _, _ := strings.Cut(address, "?"); strings.HasSuffix(location, ".tgz") || strings.HasSuffix(location, ".tar.gz") {
		return readAll(r.env.Remote.Download(r.env.Context, address))
	}
	repository, name := path.Split(address)
	name, written, _ := strings.Cut(name, "@")
	if !IsAddress(repository) {
		var err error
		if repository, err = repositoryURL(strings.TrimSuffix(repository, "/")); err != nil {
			return nil, err
		}
	}
	return r.fromRepository(strings.TrimSuffix(repository, "/")+"/", name, cmp.Or(written, version))
}

func readAll(body io.ReadCloser, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxArchive+1))
	if len(data) > maxArchive {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxArchive>>20)
	}
	return data, err
}

func (r *reader) fromRegistry(name, version string) ([]byte, error) {
	if version != "" && source.RepositoryEnd(name) == len(name) {
		name += ":" + version
	}
	// A tag cannot hold the "+" of a chart's version, so Helm writes "_".
	at, err := ref.Parse(strings.ReplaceAll(name, "+", "_"))
	if err != nil {
		return nil, err
	}
	at = r.env.Source(at)
	if source.RepositoryEnd(name) == len(name) {
		tags, err := r.env.Remote.Tags(r.env.Context, at)
		if err != nil {
			return nil, err
		}
		i, err := choose(tags, "")
		if err != nil {
			return nil, err
		}
		at.Tag = tags[i]
	}
	body, _, err := r.env.Remote.Manifest(r.env.Context, at)
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Layers []struct{ MediaType, Digest string }
	}
	_ = json.Unmarshal(body, &manifest) // anything else has no chart layer
	for _, layer := range manifest.Layers {
		if layer.MediaType == chartLayer {
			return readAll(r.env.Remote.Blob(r.env.Context, at, layer.Digest))
		}
	}
	return nil, errors.New("it is not a Helm chart\n  hint: name an image or another artifact with --image")
}

func (r *reader) fromRepository(repository, name, version string) ([]byte, error) {
	data, err := readAll(r.env.Remote.Download(r.env.Context, repository+"index.yaml"))
	if err != nil {
		return nil, err
	}
	var index struct {
		Entries map[string][]struct {
			Version, Digest string
			URLs            []string `yaml:"urls"`
		}
	}
	if err := yaml.Unmarshal(data, &index); err != nil {
		return nil, errors.New("its index.yaml is not a chart repository's")
	}
	var versions []string
	for _, entry := range index.Entries[name] {
		versions = append(versions, entry.Version)
	}
	i, err := choose(versions, version)
	if err != nil {
		return nil, err
	}
	entry := index.Entries[name][i]
	base, err := url.Parse(repository)
	if err != nil || len(entry.URLs) == 0 {
		return nil, errors.New("the repository gives no address for it")
	}
	if name, ok := strings.CutPrefix(entry.URLs[0], "oci://"); ok {
		return r.fromRegistry(name, entry.Version)
	}
	location, err := base.Parse(entry.URLs[0])
	if err != nil {
		return nil, err
	}
	data, err = readAll(r.env.Remote.Download(r.env.Context, location.String()))
	if want := strings.TrimPrefix(entry.Digest, "sha256:"); err == nil && want != "" && want != fmt.Sprintf("%x", sha256.Sum256(data)) {
		return nil, errors.New("the archive does not match the digest in the repository's index\n  hint: try again; if it stays so, tell the repository's owner")
	}
	return data, err
}

// choose returns the index of the wanted version or, as Helm does, of the newest that meets it as a constraint.
func choose(versions []string, wanted string) (int, error) {
	if i := slices.Index(versions, wanted); i >= 0 {
		return i, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	best, newest := -1, semver.New(0, 0, 0, "0", "")
	for i, version := range versions {
		if v, invalid := semver.NewVersion(strings.ReplaceAll(version, "_", "+")); err == nil && invalid == nil && constraint.Check(v) && v.GreaterThan(newest) {
			best, newest = i, v
		}
	}
	if best < 0 {
		return 0, fmt.Errorf("none of its %d versions is %s\n  hint: check the chart's name and version", len(versions), cmp.Or(wanted, "a release"))
	}
	return best, nil
}

// repositoryURL looks up a name that 'helm repo add' gave.
func repositoryURL(alias string) (string, error) {
	var config struct {
		Repositories []struct{ Name, URL, Username, Password string }
	}
	data, _ := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	_ = yaml.Unmarshal(data, &config) // with no readable list, no name is known
	for _, repository := range config.Repositories {
		if u, err := url.Parse(repository.URL); repository.Name == alias && err == nil {
			if repository.Username != "" {
				u.User = url.UserPassword(repository.Username, repository.Password)
			}
			return u.String(), nil
		}
	}
	return "", fmt.Errorf("there is no such path, and helm knows no repository called %q", alias)
}
