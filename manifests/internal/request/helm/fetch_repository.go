package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/opencontainers/go-digest"
	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
)

// indexEntry is one version of a chart in a repository's index.yaml.
type indexEntry struct {
	Version string   `yaml:"version"`
	Digest  string   `yaml:"digest"`
	URLs    []string `yaml:"urls"`
}

// fromRepository takes a repository's URL with its last slash.
func (f fetcher) fromRepository(ctx context.Context, repository, name, version string) ([]byte, error) {
	entry, err := f.findInIndex(ctx, repository, name, version)
	if err != nil {
		return nil, err
	}
	base, err := redact.ParseURL(repository)
	if err != nil || len(entry.URLs) == 0 {
		return nil, errors.New("the repository gives no address for it")
	}
	if artifact, ok := strings.CutPrefix(entry.URLs[0], "oci://"); ok {
		return f.fromRegistry(ctx, artifact, entry.Version)
	}
	location, err := base.Parse(entry.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("the repository's address for it is not valid: %s", redact.Address(entry.URLs[0]))
	}
	data, err := f.download(ctx, location.String())
	if err != nil {
		return nil, err
	}
	if !entry.matches(data) {
		return nil, hint.Errorf("the archive does not match the digest in the repository's index").
			WithFix("try again; if it stays so, tell the repository's owner")
	}
	return data, nil
}

func (e indexEntry) matches(archive []byte) bool {
	want := strings.TrimPrefix(e.Digest, "sha256:")
	return want == "" || want == digest.FromBytes(archive).Encoded()
}

func (f fetcher) findInIndex(ctx context.Context, repository, name, version string) (indexEntry, error) {
	data, err := f.download(ctx, repository+"index.yaml")
	if err != nil {
		return indexEntry{}, err
	}
	var index struct {
		Entries map[string][]indexEntry `yaml:"entries"`
	}
	if err := yaml.Unmarshal(data, &index); err != nil {
		return indexEntry{}, errors.New("its index.yaml is not a chart repository's")
	}
	var versions []string
	for _, entry := range index.Entries[name] {
		versions = append(versions, entry.Version)
	}
	i, err := chooseVersion(versions, version)
	if err != nil {
		return indexEntry{}, err
	}
	return index.Entries[name][i], nil
}

// repositoryURL looks up a name that 'helm repo add' gave.
func repositoryURL(alias string) (string, error) {
	var config struct {
		Repositories []struct{ Name, URL, Username, Password string }
	}
	// With no readable list, no name is known.
	data, _ := os.ReadFile(cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml")))
	_ = yaml.Unmarshal(data, &config)
	for _, repository := range config.Repositories {
		address, err := url.Parse(repository.URL)
		if repository.Name != alias || err != nil {
			continue
		}
		if repository.Username != "" {
			address.User = url.UserPassword(repository.Username, repository.Password)
		}
		return address.String(), nil
	}
	return "", fmt.Errorf("there is no such path, and helm knows no repository called %q", alias)
}
