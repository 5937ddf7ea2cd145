package fetch

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
)

// helmRepository is a chart repository, with what 'helm repo add' was told of it.
type helmRepository struct {
	name  string
	URL   *url.URL // ends in a slash, and has no login; nil if it is not valid
	login *url.Userinfo
	// passesLogin is --pass-credentials: the login goes to any host that the index names.
	passesLogin bool
	trust       oci.Trust
}

func newHelmRepository(address string) helmRepository {
	location, err := redact.ParseURL(address)
	if err != nil {
		return helmRepository{}
	}
	repository := helmRepository{URL: location.JoinPath("/"), login: location.User}
	repository.URL.Path = "/" + strings.TrimPrefix(repository.URL.Path, "/")
	repository.URL.User = nil
	repository.URL.ForceQuery = false
	return repository
}

func readHelmRepositories() []helmRepository {
	var config struct {
		Repositories []struct {
			Name, URL, Username, Password string

			CAFile      string `yaml:"caFile"`
			CertFile    string `yaml:"certFile"`
			KeyFile     string `yaml:"keyFile"`
			Insecure    bool   `yaml:"insecure_skip_tls_verify"`
			PassesLogin bool   `yaml:"pass_credentials_all"`
		}
	}
	// With no readable list, no name is known.
	data, _ := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	_ = yaml.Unmarshal(data, &config)

	var all []helmRepository
	for _, e := range config.Repositories {
		repository := newHelmRepository(e.URL)
		repository.name = e.Name
		repository.passesLogin = e.PassesLogin
		repository.trust = oci.Trust{CAFile: e.CAFile, CertFile: e.CertFile, KeyFile: e.KeyFile, Insecure: e.Insecure}
		if e.Username != "" {
			repository.login = url.UserPassword(e.Username, e.Password)
		}
		if repository.URL != nil {
			all = append(all, repository)
		}
	}
	return all
}

func (f *Fetcher) repositoryCalled(alias string) (helmRepository, error) {
	for _, known := range f.helmRepos() {
		if known.name == alias {
			return known, nil
		}
	}
	return helmRepository{}, fmt.Errorf("there is no such path, and helm knows no repository called %q", alias)
}

// repositoryAt returns the repository with a URL. A login in that goes before Helm's.
func (f *Fetcher) repositoryAt(address string) helmRepository {
	named := newHelmRepository(address)
	for _, known := range f.helmRepos() {
		if named.URL != nil && known.holds(named.URL) && known.URL.Path == named.URL.Path {
			known.URL = named.URL
			known.login = cmp.Or(named.login, known.login)
			return known
		}
	}
	return named
}

// ownerOf returns the repository that Helm knows and that an archive lies in, or else one with no settings.
func (f *Fetcher) ownerOf(archive *url.URL) helmRepository {
	owner := helmRepository{URL: &url.URL{}}
	for _, known := range f.helmRepos() {
		if known.holds(archive) && len(known.URL.Path) > len(owner.URL.Path) {
			owner = known
		}
	}
	return owner
}

func (r helmRepository) holds(location *url.URL) bool {
	return r.sharesServer(location) && strings.HasPrefix(location.Path, r.URL.Path)
}

func (r helmRepository) sharesServer(location *url.URL) bool {
	return location.Scheme == r.URL.Scheme && strings.EqualFold(location.Host, r.URL.Host)
}

// file returns a file that the repository names. As in Helm, a relative one gets the repository's query.
func (r helmRepository) file(reference string) (webFile, error) {
	parsed, err := url.Parse(reference)
	if err != nil {
		return webFile{}, err
	}
	location := r.URL.ResolveReference(parsed)
	if !parsed.IsAbs() {
		location.RawQuery = cmp.Or(r.URL.RawQuery, location.RawQuery)
	}
	return r.reach(location), nil
}

// reach adds the repository's certificates to a URL, and its login where Helm would send that.
func (r helmRepository) reach(location *url.URL) webFile {
	file := webFile{url: *location, trust: r.trust}
	if r.passesLogin || r.sharesServer(location) {
		file.url.User = cmp.Or(location.User, r.login)
	}
	return file
}
