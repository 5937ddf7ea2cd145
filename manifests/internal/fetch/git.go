package fetch

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
)

// Commit is a commit that has been fetched.
type Commit struct {
	Repository string // the address of its source, with no login
	Hash       string
	Folder     string // holds its files until Close

	address gitAddress
	from    *repository
	target  target
	branch  string // that the installer looks for a pinned commit in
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
	return f.commits.get(commitKey{source.identity(), rev}, func() (*Commit, error) {
		commit, err := fromFirst(f.gitPlaces(ctx, written, source), func(open opener) (*Commit, error) {
			return f.commitFrom(ctx, open, source, rev)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot fetch the Git repository %s: %w", source.shown, err)
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.seenGit = append(f.seenGit, source.written)
		return commit, nil
	})
}

// gitSourceOf returns the source of a repository on the site's server, and any other as it is. The flat name alone
// tells, so that the server need not be given.
func (f *Fetcher) gitSourceOf(address gitAddress) gitAddress {
	f.mu.Lock()
	known := slices.Clone(f.seenGit)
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
	answer, err := f.resolve("git "+source.identity()+" "+rev.String(), func() (string, error) {
		resolved, err := from.refs.resolve(rev)
		return resolved.String(), err
	})
	if err != nil {
		return nil, err
	}
	resolved, ok := parseTarget(answer)
	if !ok {
		return nil, hint.Errorf("the lock has no valid commit for %s", rev).WithFix("run without --locked")
	}
	commit := &Commit{Repository: source.shown, address: source, from: from, target: resolved}
	if rev.Commit != "" {
		commit.branch = rev.Branch
	}
	return commit, f.checkOut(ctx, commit)
}

// checkOut fills in a commit's hash and folder. The cache keeps its files as a tar, which names the commit too.
func (f *Fetcher) checkOut(ctx context.Context, commit *Commit) error {
	from := commit.from
	// That the cache has a commit does not show that a bundle has.
	if from.inSite && len(commit.target.refs) == 0 {
		if _, err := from.fetch(ctx, commit.target, false); err != nil {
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
