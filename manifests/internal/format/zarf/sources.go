package zarf

// This file reads charts and Git repositories.

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// gitAddress has the repository, and the revision that may follow it.
var gitAddress = regexp.MustCompile(`^(\w+://[^/]*/[^@]*)(?:@\+?(.*))?$`)

func (d definition) readChart(entry *yamldoc.Node) {
	name := entry.Text("name")
	// In v1beta1 each kind of source has a map of its own.
	from := cmp.Or(entry.Get("helmRepository"), entry.Get("git"), entry.Get("oci"), entry.Get("local"), entry)
	url := from.Text("url")
	version := cmp.Or(from.Text("version"), from.Text("ref", "tag"))
	chart := wanted.Chart{
		Name:      cmp.Or(entry.Text("releaseName"), name),
		Namespace: entry.Text("namespace"),
		Path:      cmp.Or(entry.Text("localPath"), entry.Text("gitPath"), from.Text("path")),
	}
	switch git := d.repositoryAt(url, from); {
	case url == "":
	case strings.HasSuffix(git.Address, ".git") || entry.Get("git") != nil:
		chart.Git = git
		chart.Git.Revision.Name = cmp.Or(git.Revision.Name, version)
	case from.Text("ref", "digest") != "":
		chart.Address = fetch.ChartAddress{Name: url + "@" + from.Text("ref", "digest")}
	case strings.HasPrefix(url, "oci://"):
		chart.Address = fetch.ChartAddress{Name: url, Version: version}
	default:
		inRepository := cmp.Or(entry.Text("repoName"), from.Text("name"), name)
		chart.Address = fetch.ChartAddress{Repository: url, Name: inRepository, Version: version}
	}
	for _, key := range []string{"valuesFiles", "templatedValuesFiles"} {
		for _, file := range entry.Get(key).Items() {
			chart.ValuesFiles = append(chart.ValuesFiles, cmp.Or(file.Value, file.Text("path")))
		}
	}
	d.Chart(chart, name, entry)
}

func (d definition) repositoryAt(url string, entry *yamldoc.Node) install.Repository {
	repository := install.Repository{Address: url, File: d.File, Node: entry}
	if match := gitAddress.FindStringSubmatch(url); match != nil {
		repository.Address = match[1]
		repository.Revision.Name = match[2]
	}
	for _, revision := range entry.Get("ref").Entries() {
		repository.Revision.Name = revision.Value
	}
	if strings.HasPrefix(repository.Revision.Name, "refs/") {
		repository.Revision.Ref = repository.Revision.Name
	}
	return repository
}

func (d definition) readRepository(entry *yamldoc.Node) {
	url := cmp.Or(entry.Value, entry.Text("url"))
	if d.IsPlaceholder(url, entry) {
		return
	}
	d.Out.Ask(&repositoryRequest{
		Installer:  source.NewListing(d.File, entry, "the repository", redact.Address(url)),
		repository: d.repositoryAt(url, entry),
	})
}

// repositoryRequest has a Git repository carried.
type repositoryRequest struct {
	*source.Installer
	repository install.Repository
}

func (r *repositoryRequest) Stage() source.Stage { return source.Installs }

func (r *repositoryRequest) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if _, err := r.repository.Fetch(ctx, env, out); err != nil {
		out.Gapf(record.GapSourceMissing, r.Origin, "%s is not carried: %s", r, err).
			WithFix("see that 'git ls-remote' reaches it and shows that revision")
	} else if r.repository.Revision.Name == "" {
		out.Notef(source.Info, "%s: only the default branch of %s is carried", r.Origin, r)
	}
	out.LeaveAlone()
	return nil
}
