package fetch

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
)

// Commit is a commit that has been fetched.
type Commit struct {
	Repository string // the address of its source, with no login
	Hash       string
	Folder     string // holds its files until Close

	address  gitAddress
	from     *repository
	target   target
	revision Revision
	branch   target // in which the installer looks for a pinned commit, if it names one
}

type commitKey struct {
	repository string
	revision   Revision
}

// Git fetches a commit, with the user's own git.
func (f *Fetcher) Git(ctx context.Context, address string, rev Revision) (*Commit, error) {
	written, err := parseGitAddress(strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the Git repository %s: %w", redact.Address(address), err)
	}
	source := f.gitSourceOf(written)
	if seen := f.seenCommit(source, rev); seen != nil && source != written {
		return seen, nil
	}
	return f.commits.get(commitKey{source.written, rev}, func() (*Commit, error) {
		commit, err := fromFirst(f.gitPlaces(ctx, written, source), func(open opener) (*Commit, error) {
			return f.commitFrom(ctx, open, source, rev)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot fetch the Git repository %s: %w", source.shown, err)
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seenCommits = append(f.seenCommits, commit)
		return commit, nil
	})
}

// seenCommit returns the commit that a revision has led to, or nil.
func (f *Fetcher) seenCommit(source gitAddress, rev Revision) *Commit {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, commit := range f.seenCommits {
		if commit.address.identity() == source.identity() && commit.revision == rev {
			return commit
		}
	}
	return nil
}

// gitSourceOf returns the source of a repository on the site's server, and any other as it is. The flat name alone
// tells, so that the server need not be given.
func (f *Fetcher) gitSourceOf(address gitAddress) gitAddress {
	var known []string
	f.mu.Lock()
	for _, commit := range f.seenCommits {
		known = append(known, commit.address.written)
	}
	f.mu.Unlock()
	for _, rec := range f.opts.Bundles {
		for _, file := range rec.Files {
			if strings.HasPrefix(file.Name, "git/") {
				known = append(known, file.Source)
			}
		}
	}
	for _, candidate := range known {
		source, err := parseGitAddress(candidate)
		if err == nil && source.flatName() == strings.ToLower(path.Base(address.path)) {
			return source
		}
	}
	return address
}

type opener func() (*repository, error)

// gitPlaces returns where to look for a repository, in order. The last is its source.
func (f *Fetcher) gitPlaces(ctx context.Context, written, source gitAddress) []opener {
	at := func(address gitAddress, inSite bool) opener {
		return func() (*repository, error) { return f.remoteRepository(ctx, address, inSite) }
	}
	upstream := at(source, source.isUnder(f.opts.GitServer))
	if !f.opts.InSite {
		return []opener{upstream}
	}
	places := []opener{func() (*repository, error) { return f.bundledRepository(ctx, source) }}
	if written != source {
		places = append(places, at(written, true))
	} else if onServer, err := parseGitAddress(GitTarget(f.opts.GitServer, source.written)); err == nil {
		places = append(places, at(onServer, onServer.isUnder(f.opts.GitServer)))
	}
	return append(places, upstream)
}

func (f *Fetcher) commitFrom(ctx context.Context, open opener, source gitAddress, rev Revision) (*Commit, error) {
	from, err := open()
	if err != nil {
		return nil, err
	}
	commit := &Commit{Repository: source.shown, address: source, from: from, revision: rev}
	if commit.target, err = f.resolveRevision(from, source, rev); err != nil {
		return nil, err
	}
	if rev.Commit != "" && rev.Branch != "" {
		commit.branch, _ = f.resolveRevision(from, source, Revision{Branch: rev.Branch}) // the commit is what counts
	}
	return commit, f.checkOut(ctx, commit)
}

func (f *Fetcher) resolveRevision(from *repository, source gitAddress, rev Revision) (target, error) {
	answer, err := f.Resolve("git "+source.identity()+" "+rev.String(), func() (string, error) {
		resolved, err := from.refs.resolve(rev)
		return resolved.String(), err
	})
	if err != nil {
		return target{}, err
	}
	resolved, ok := parseTarget(answer)
	if !ok {
		return target{}, hint.Errorf("the lock has no valid commit for %s", rev).WithFix("run without --locked")
	}
	return resolved, nil
}

// checkOut fills in a commit's hash and folder. The cache keeps its files as a tar, which names the commit too.
func (f *Fetcher) checkOut(ctx context.Context, commit *Commit) error {
	from := commit.from
	// That the cache has a commit does not show that a bundle has.
	if from.inSite && len(commit.target.refs) == 0 {
		if _, err := from.fetch(ctx, commit.target.object, false); err != nil {
			return err
		}
	}
	description := "tree 1 " + commit.address.identity() + " " + commit.target.object
	tree, err := f.trees.get(description, func() (tree, error) {
		archive, err := f.cache.derived(description, func(to io.Writer) error {
			return from.archive(ctx, commit.target, to)
		})
		if err != nil {
			return tree{}, err
		}
		return f.cache.unpackTree(archive)
	})
	commit.Hash = tree.commit
	commit.Folder = tree.folder
	return err
}
