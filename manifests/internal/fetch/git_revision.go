package fetch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

const (
	head         = "HEAD"
	branchPrefix = "refs/heads/"
	tagPrefix    = "refs/tags/"
)

// Revision names a commit. The first field that is set counts, as in Flux. The zero value is HEAD.
type Revision struct {
	Commit string
	Ref    string // in full, as in refs/pull/1/head
	Range  string // of the versions that the tags have
	Tag    string
	Branch string
	Name   string // a branch, a tag, a commit or a range, as Argo CD and kustomize take it
}

// String returns the revision as messages and the lock have it.
func (r Revision) String() string {
	switch {
	case r.Commit != "" || r.Ref != "" || r.Range != "":
		return cmp.Or(r.Commit, r.Ref, r.Range)
	case r.Tag != "":
		return tagPrefix + r.Tag
	case r.Branch != "":
		return branchPrefix + r.Branch
	}
	return cmp.Or(r.Name, head)
}

// isName reports whether Name is the field that counts.
func (r Revision) isName() bool { return r == Revision{Name: r.Name} }

var hashPattern = regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`)

// gitRefs are a repository's refs.
type gitRefs struct {
	objects       map[string]string // by the ref's full name
	defaultBranch string            // in full; "" if it is not known
}

// parseRefs reads the output of 'git ls-remote --symref'.
func parseRefs(listed string) gitRefs {
	refs := gitRefs{objects: map[string]string{}}
	for line := range strings.Lines(listed) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if branch, ok := strings.CutPrefix(value, "ref: "); ok && name == head {
			refs.defaultBranch = branch
		} else if hashPattern.MatchString(value) && !strings.HasSuffix(name, "^{}") {
			refs.objects[name] = value
		}
	}
	// Over dumb HTTP, older gits do not tell which branch HEAD is.
	for _, name := range slices.Sorted(maps.Keys(refs.objects)) {
		if strings.HasPrefix(name, branchPrefix) && refs.objects[name] == refs.objects[head] {
			refs.defaultBranch = cmp.Or(refs.defaultBranch, name)
		}
	}
	return refs
}

// target is what a revision has come to.
type target struct {
	object string   // a commit, which may be abbreviated, or an annotated tag
	refs   []string // the names by which the installer asks for it; none for a commit
}

func (t target) String() string { return strings.Join(append([]string{t.object}, t.refs...), " ") }

func parseTarget(text string) (target, bool) {
	fields := strings.Split(text, " ")
	return target{object: fields[0], refs: fields[1:]}, hashPattern.MatchString(fields[0])
}

func (refs gitRefs) resolve(rev Revision) (target, error) {
	for _, name := range refs.candidates(rev) {
		object, ok := refs.objects[name]
		if ok && name == head && refs.defaultBranch != "" {
			return target{object, []string{head, refs.defaultBranch}}, nil
		}
		if ok {
			return target{object, []string{name}}, nil
		}
	}
	mayBeCommit := rev.Commit != "" || rev.isName()
	if mayBeCommit && hashPattern.MatchString(rev.String()) {
		return target{object: strings.ToLower(rev.String())}, nil
	}
	return target{}, hint.Errorf("it has no revision %s", rev).WithFix("check the branch, tag or commit")
}

// candidates returns the refs that a revision may mean, the best first.
func (refs gitRefs) candidates(rev Revision) []string {
	text := rev.String()
	switch {
	case rev.Commit != "":
		return nil
	case rev.Ref == "" && rev.Range != "":
		return refs.newestTag(text)
	case !rev.isName():
		return []string{text}
	}
	names := []string{text, tagPrefix + text, branchPrefix + text}
	if hashPattern.MatchString(text) {
		return names
	}
	return append(names, refs.newestTag(text)...)
}

func (refs gitRefs) newestTag(within string) []string {
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(refs.objects)) {
		if tag, ok := strings.CutPrefix(name, tagPrefix); ok {
			tags = append(tags, tag)
		}
	}
	tag, err := newestIn(tags, within)
	if err != nil {
		return nil
	}
	return []string{tagPrefix + tag}
}
