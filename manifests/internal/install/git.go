package install

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Repository is a Git repository as a file names it.
type Repository struct {
	Address  string
	Revision fetch.Revision
	// File and Node are where the address is written.
	File *source.File
	Node *yamldoc.Node
	// Respell gives the value of Node for another address, if the value is more than the address.
	Respell func(address string) string
	// Repointed, if set, makes the further edits that go with a new address.
	Repointed func(address string, edits *source.Edits)
}

// Open returns the repository's files: the working tree if the user's checkout is a clone of it, and else a commit
// that is fetched. It records in out what a bundle must carry and what a rewrite must do.
func (r Repository) Open(ctx context.Context, env *source.Env, out *source.Found) (Tree, error) {
	if tree, isOwn := r.OwnTree(env); isOwn {
		return r.OpenOwn(ctx, tree, out)
	}
	return r.Fetch(ctx, env, out)
}

// Fetch is Open for a repository that is never read from the working tree.
func (r Repository) Fetch(ctx context.Context, env *source.Env, out *source.Found) (Tree, error) {
	commit, err := env.Fetcher.Git(ctx, r.Address, r.Revision)
	if err != nil {
		return Tree{}, hint.Errorf("%w", err).
			WithFix("see that 'git ls-remote' reaches it and shows that revision; " +
				"if this checkout is that repository, add the address with 'git remote add'")
	}
	out.Commits = append(out.Commits, commit)
	out.Links = append(out.Links, r.link(env, commit))
	return Fetched(env, commit.Folder, withoutScheme(commit.Repository)), nil
}

// OwnTree returns the checkout among the inputs that is a clone of the repository, if there is one.
func (r Repository) OwnTree(env *source.Env) (Tree, bool) {
	near := append([]source.Input{r.File.Input}, env.Roots...)
	for _, in := range near {
		checkout, found := fetch.FindCheckout(source.Identity(in.Path))
		if found && !in.Fetched && checkout.HasRemote(r.Address) {
			return localTree(env, in, source.Identity(checkout.Root)), true
		}
	}
	return Tree{}, false
}

// OpenOwn is Open for a repository that is known to be the user's tree. Where the revision is another than
// the one that is checked out, it returns that revision's files, which a rewrite cannot change.
func (r Repository) OpenOwn(ctx context.Context, tree Tree, out *source.Found) (Tree, error) {
	out.Links = append(out.Links, OwnSource(redact.Address(r.Address)))
	checkout, found := fetch.FindCheckout(source.Identity(tree.root.Path))
	if !found || source.Identity(checkout.Root) != source.Identity(tree.root.Path) {
		return tree, nil
	}
	commit, err := tree.env.Fetcher.Pinned(ctx, checkout, r.Revision)
	if err != nil || commit == nil {
		return tree, err
	}
	name := fmt.Sprintf("%s@%.12s", filepath.Base(checkout.Root), commit.Hash)
	return Fetched(tree.env, commit.Folder, name), nil
}

// OwnSource returns the link of the user's own checkout, which a rewrite leaves as it is.
func OwnSource(name string) source.Link {
	note := func(_ source.Sources, edits *source.Edits) error {
		edits.Notef(source.Info, "%s is this checkout, and is left as it is; the site must serve it", name)
		return nil
	}
	return source.Link{IsOwn: true, Repoint: note}
}

func (r Repository) link(env *source.Env, commit *fetch.Commit) source.Link {
	at := r.File.Origin(r.Node.Line(), "", "")
	repoint := func(to source.Sources, edits *source.Edits) error {
		if env.Fetcher.LacksCommit(commit) {
			return hint.Errorf("the bundle lacks the repository %s at %s", commit.Repository, r.Revision).
				WithDetails("needed by " + at.String()).
				WithFix("bundle these inputs again")
		}
		if to.GitServer == "" {
			r.reportNoServer(commit, at, edits)
			return nil
		}
		target := fetch.GitTarget(to.GitServer, commit.Repository)
		if target == r.Address {
			return nil
		}
		edits.Notef(source.Info, "the site's Git server must have %s at %s", commit.Repository, redact.Address(target))
		if r.Repointed != nil {
			r.Repointed(target, edits)
		}
		if r.Respell != nil {
			target = r.Respell(target)
		}
		edits.YAML(r.File).Set(r.Node, target)
		return nil
	}
	return source.Link{At: at, What: "the repository " + commit.Repository, Repoint: repoint}
}

func (r Repository) reportNoServer(commit *fetch.Commit, at record.Origin, edits *source.Edits) {
	// An earlier rewrite has given it the name that it would have on any server.
	nameInSite := path.Base(fetch.GitTarget("https://site", commit.Repository))
	if path.Base(r.Address) != nameInSite {
		edits.Gapf(record.GapNotRepointed, at, "the repository %s is still read from outside", commit.Repository).
			WithFix("push the Git bundle that 'airgap extract' writes to the site's server, and give --git-server")
	}
}

func withoutScheme(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	return strings.TrimSuffix(address, ".git")
}
