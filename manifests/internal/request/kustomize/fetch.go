package kustomize

// This file fetches what a kustomization names by an address.

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// copiesFolder is where a rewrite keeps the files that a kustomization named by a URL, beside that kustomization.
const copiesFolder = "airgap-remote"

// folderFields may name a folder of a Git repository. The others name only files.
var folderFields = []string{"resources", "bases", "components"}

// fetch returns the path, from the kustomization's folder, that stands for an address.
func (l *localizer) fetch(node *yamldoc.Node, field string) (string, error) {
	address := withoutKey(node.Value)
	if !slices.Contains(folderFields, strings.ToLower(field)) {
		return l.download(node)
	}
	if !webAddress.MatchString(address) || repositorySign.MatchString(address) {
		return l.clone(node)
	}
	// Kustomize too tries such an address as a file first.
	file, err := l.env.Fetcher.File(l.ctx, address)
	isFile := err == nil && objectStart.Match(file.Data)
	if isFile || documentEnding.MatchString(address) {
		return l.download(node)
	}
	return l.clone(node)
}

var (
	webAddress     = regexp.MustCompile(`(?i)^https?://`)
	repositorySign = regexp.MustCompile(`^[^?]*(?:[^:]//|\.git(?:$|[/?])|/_git/)`)
	documentEnding = regexp.MustCompile(`(?i)\.(?:ya?ml|json)(?:$|\?)`)
	objectStart    = regexp.MustCompile(`(?m)^[ \t{]*"?apiVersion"?:`)
)

func (l *localizer) download(node *yamldoc.Node) (string, error) {
	address := withoutKey(node.Value)
	fetched, err := l.env.Fetcher.File(l.ctx, address)
	if err != nil {
		return "", err
	}
	name := copyName(address)
	in := source.Input{Path: fetched.URL, Name: fetched.URL, Outside: true, Fetched: true}
	l.added[filepath.Join(l.folder, name)] = &source.File{Input: in, Text: string(fetched.Data)}
	repoint := func(_ source.Sources, edits *source.Edits) error {
		edits.YAML(l.file).Set(node, generatorKey.FindString(node.Value)+name)
		if l.file.Editable() {
			copied := source.Created{Input: l.file.Parent().Child(name), Text: string(fetched.Data)}
			edits.Created = append(edits.Created, copied)
		}
		return nil
	}
	link := source.Link{At: l.file.Origin(node.Line(), "", ""), What: fetched.URL, Repoint: repoint}
	l.build.remote.Links = append(l.build.remote.Links, link)
	l.build.remote.Downloads = append(l.build.remote.Downloads, fetched)
	return name, nil
}

var unsafeInName = regexp.MustCompile(`[^\w./-]|\.\.`)

// copyName keeps the last part of the URL's path, which a generator takes for its key.
func copyName(address string) string {
	parsed, _ := url.Parse(address) // it has been fetched
	folder := parsed.Host
	if parsed.RawQuery != "" {
		folder += "-" + fmt.Sprintf("%.12s", digest.FromString(parsed.RawQuery).Encoded())
	}
	return unsafeInName.ReplaceAllString(path.Join(copiesFolder, folder, path.Clean("/"+parsed.Path)), "_")
}

func (l *localizer) clone(node *yamldoc.Node) (string, error) {
	address := parseGitAddress(node.Value)
	repository := install.Repository{
		Address:  address.repository,
		Revision: fetch.Revision{Name: address.revision()},
		File:     l.file,
		Node:     node,
		Respell:  address.at,
	}
	// Kustomize clones it even if it is the user's own.
	tree, err := repository.Fetch(l.ctx, l.env, &l.build.remote)
	if err != nil {
		return "", err
	}
	in, err := tree.Find(address.path)
	if err != nil {
		return "", hint.Errorf("in %s, %w", redact.Address(address.repository), err)
	}
	l.fetched = append(l.fetched, tree)
	return filepath.Rel(l.folder, source.Identity(in.Path))
}

// gitAddress is a folder of a repository, as Kustomize writes it: REPOSITORY//PATH?ref=REVISION.
type gitAddress struct{ repository, path, query string }

// repositoryEnds find the repository in an address, the surest first. The last takes two parts after the host.
var repositoryEnds = []*regexp.Regexp{
	regexp.MustCompile(`^(.*?/_git/[^/]+)(.*)$`),
	regexp.MustCompile(`^(.*?[^:/])//(.*)$`),
	regexp.MustCompile(`^(.*?\.git)(/.*|)$`),
	regexp.MustCompile(`^((?:[a-z+]+://[^/]+/|[^/:]+[:/])[^/]+/[^/]+)(.*)$`),
}

func parseGitAddress(written string) gitAddress {
	location, query, _ := strings.Cut(strings.TrimPrefix(written, "git::"), "?")
	if rest, isShort := strings.CutPrefix(location, "github.com"); isShort {
		location = "https://github.com/" + strings.TrimLeft(rest, ":/")
	}
	for _, end := range repositoryEnds {
		if parts := end.FindStringSubmatch(location); parts != nil {
			return gitAddress{repository: parts[1], path: strings.Trim(parts[2], "/"), query: query}
		}
	}
	return gitAddress{repository: location, query: query}
}

func (a gitAddress) revision() string {
	query, _ := url.ParseQuery(a.query)
	return cmp.Or(query.Get("ref"), query.Get("version"))
}

// at returns the address of the same folder in another repository.
func (a gitAddress) at(repository string) string {
	if a.path != "" {
		repository += "//" + a.path
	}
	if a.query != "" {
		repository += "?" + a.query
	}
	return repository
}
