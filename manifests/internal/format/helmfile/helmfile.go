// Package helmfile works out what helmfile would install, in each of a state file's environments.
package helmfile

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Format takes a state file by its content, since it may have any name.
func Format() source.Format { return source.Format{File: read} }

var (
	releasesLine = regexp.MustCompile(`(?m)(?:^|\r)releases:`)
	chartKey     = regexp.MustCompile(`\b(?:chart|inherit|defaultInherit):|<<:`)
	includesLine = regexp.MustCompile(`(?m)(?:^|\r)(?:helmfiles|bases):`)
)

func read(file *source.File, out *source.Found) bool {
	isYAML := file.NamedAsDocument() || file.Ext() == ".gotmpl" || file.Given
	hasReleases := releasesLine.MatchString(file.Text) && chartKey.MatchString(file.Text)
	isNamedSo := strings.Contains(file.Path, "helmfile")
	isState := hasReleases || isNamedSo && includesLine.MatchString(file.Text)
	mayBeValues := file.InChart && !file.Given && !isNamedSo
	if !isYAML || !isState || mayBeValues {
		return false
	}
	out.Ask(request{file})
	return true
}

const nameItsOutput = "name the output of 'helmfile build' as an input, and accept this gap"

// request is for a state file by itself. It is withdrawn if another turns out to include the file.
type request struct{ file *source.File }

func (r request) Key() string { return "helmfile " + source.Identity(r.file.Path) }

func (r request) Stage() source.Stage { return source.Builds }

func (r request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	l := loader{
		env:    env,
		tree:   install.Around(env, r.file.Input),
		out:    out,
		seen:   map[string]bool{},
		parsed: map[*source.File][]*yamldoc.Node{},
	}
	l.installEach(ctx, r.file, nil, 0)
	return nil
}

// installEach asks for the releases of each environment that a state file defines.
func (l loader) installEach(ctx context.Context, file *source.File, given map[string]any, depth int) {
	environments := l.environments(ctx, file, given)
	l.isChosen = len(environments) > 0
	if !l.isChosen {
		environments = []string{"default"}
	}
	for _, l.environment = range environments {
		if err := l.install(ctx, file, given, depth); err != nil {
			l.out.Gapf(record.GapUnreadFile, file.Whole(), "the releases of the environment %s are not listed: %s",
				l.environment, install.Cause(err)).
				WithFix("%s", cmp.Or(hint.Fix(err), nameItsOutput))
		}
	}
}
