package fetch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Checkout is a Git working tree.
type Checkout struct {
	Root string // absolute

	dir    gitDir // its own, which has HEAD
	common string // that its worktrees share, which has the config
}

// FindCheckout returns the working tree that a file or folder is in. It does not run git.
func FindCheckout(path string) (Checkout, bool) {
	folder, err := filepath.Abs(path)
	if err != nil {
		return Checkout{}, false
	}
	for {
		dir := filepath.Join(folder, ".git")
		if _, err := os.Stat(dir); err == nil {
			dir = pointedAt(dir, "gitdir:", dir)
			common := pointedAt(filepath.Join(dir, "commondir"), "", dir)
			return Checkout{Root: folder, dir: gitDir(dir), common: common}, true
		}
		if folder == filepath.Dir(folder) {
			return Checkout{}, false
		}
		folder = filepath.Dir(folder)
	}
}

// pointedAt returns the path that a file holds after a prefix, or otherwise if there is no such file.
func pointedAt(file, prefix, otherwise string) string {
	data, err := os.ReadFile(file)
	if err != nil {
		return otherwise
	}
	path := strings.TrimSpace(strings.TrimPrefix(string(data), prefix))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

var (
	remoteSection = regexp.MustCompile(`(?i)^\s*\[remote[ .]`)
	urlSetting    = regexp.MustCompile(`(?i)^\s*(?:push)?url\s*=\s*"?([^"\s]+)`)
)

// HasRemote reports whether an address, in any spelling, is one of the checkout's remotes.
func (c Checkout) HasRemote(address string) bool {
	want, err := parseGitAddress(strings.TrimSpace(address))
	if err != nil || c.common == "" {
		return false
	}
	return slices.ContainsFunc(c.remotes(), func(remote gitAddress) bool {
		// A server's ports for ssh and for the web differ.
		isOtherProtocol := remote.isSSH() != want.isSSH() && remote.portless() == want.portless()
		return remote.identity() == want.identity() || isOtherProtocol
	})
}

func (c Checkout) remotes() []gitAddress {
	var remotes []gitAddress
	config, _ := os.ReadFile(filepath.Join(c.common, "config")) // with none, there is no remote
	inRemote := false
	for line := range strings.Lines(string(config)) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			inRemote = remoteSection.MatchString(line)
		}
		setting := urlSetting.FindStringSubmatch(line)
		if setting == nil || !inRemote {
			continue
		}
		if remote, err := parseGitAddress(setting[1]); err == nil {
			remotes = append(remotes, remote)
		}
	}
	return remotes
}

// originHead names the default branch.
const originHead = "refs/remotes/origin/HEAD"

// Outline returns the least of a .git folder that gives the same remotes and branches, by absolute paths.
func (c Checkout) Outline() map[string]string {
	var config strings.Builder
	for i, remote := range c.remotes() {
		fmt.Fprintf(&config, "[remote \"%d\"]\n\turl = %s\n", i, remote.shown)
	}
	git := filepath.Join(c.Root, ".git")
	texts := map[string]string{filepath.Join(git, "config"): config.String()}
	for name, folder := range map[string]string{head: string(c.dir), originHead: c.common} {
		if data, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
			texts[filepath.Join(git, name)] = string(data)
		}
	}
	return texts
}

// standsFor reports whether a revision is one that the working tree is taken for, whatever its commit.
func (c Checkout) standsFor(rev Revision) bool {
	branch := strings.TrimPrefix(rev.String(), branchPrefix)
	heads := []string{filepath.Join(string(c.dir), head), filepath.Join(c.common, originHead)}
	for _, file := range heads {
		data, _ := os.ReadFile(file) // a clone need not know the default branch
		named := strings.TrimSpace(string(data))
		if named == "ref: "+branchPrefix+branch || named == "ref: refs/remotes/origin/"+branch {
			return true
		}
	}
	return slices.Contains([]string{head, "main", "master"}, branch)
}

// mayBeBranch reports whether a revision that a clone lacks could be a branch that it has not fetched.
func (r Revision) mayBeBranch() bool {
	if r.isName() {
		_, err := newestIn([]string{r.Name}, ">=0.0.0-0")
		isVersion := err == nil || isRange(r.Name)
		return !isVersion && !hashPattern.MatchString(r.Name) && !strings.HasPrefix(r.Name, tagPrefix)
	}
	return strings.HasPrefix(r.String(), branchPrefix)
}

// Pinned returns the commit of a checkout's own repository that a revision names. It is not to be carried. Pinned
// returns nil where the working tree stands for the revision: for HEAD's commit, the current or default branch,
// and a branch that the clone does not know.
func (f *Fetcher) Pinned(ctx context.Context, c Checkout, rev Revision) (*Commit, error) {
	if c.standsFor(rev) {
		return nil, nil
	}
	return f.commits.get(commitKey{c.Root, rev}, func() (*Commit, error) {
		from, err := f.repositories.get(c.Root, func() (*repository, error) { return f.openCheckout(ctx, c) })
		var resolved target
		if err == nil {
			resolved, err = from.refs.resolve(rev)
		}
		if err != nil && rev.mayBeBranch() {
			return nil, nil
		}
		if err == nil {
			resolved.object, err = c.dir.commitOf(ctx, resolved.object)
		}
		if err != nil {
			return nil, hint.Errorf("the checkout has no revision %s", rev).WithFix("run 'git fetch --tags'")
		}
		if resolved.object == from.refs.objects[head] {
			return nil, nil
		}
		commit := &Commit{Repository: c.Root, from: from, target: resolved}
		return commit, f.checkOut(ctx, commit)
	})
}

// openCheckout takes origin's branches for the checkout's own, where it has none of the name.
func (f *Fetcher) openCheckout(ctx context.Context, c Checkout) (*repository, error) {
	opened, err := f.openRepository(ctx, string(c.dir), false)
	if err != nil {
		return nil, err
	}
	objects := opened.refs.objects
	for name, object := range objects {
		if branch, ok := strings.CutPrefix(name, "refs/remotes/origin/"); ok && objects[branchPrefix+branch] == "" {
			objects[branchPrefix+branch] = object
		}
	}
	return opened, nil
}
