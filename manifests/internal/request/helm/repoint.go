package helm

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// valuesName is the file that a rewrite writes for a chart, and valuesMark is how that file starts.
	valuesName   = "airgap-values.yaml"
	valuesMark   = "# Written by airgap rewrite."
	valuesHeader = valuesMark +
		" It moves the images of the chart %q; give it to helm with -f, after your own values.\n" +
		"# Write it again when the chart or your values change, since it may hold their tags.\n"
)

func isWrittenByRewrite(file *source.File) bool { return strings.HasPrefix(file.Text, valuesMark) }

// Repoint implements source.Owner. It looks for the values that make the moves.
func (r *release) Repoint(ctx context.Context, moves []*source.Move, edits *source.Edits) error {
	s, err := newSolver(r, moves)
	if err != nil {
		return err
	}
	editsValues := r.install != nil || len(r.values.layers) > 0
	if editsValues {
		s.canSet = func(at valuePath) bool {
			_, _, can := r.values.layers.placeOf(at, edits)
			return can
		}
	}
	s.implied = impliedMoves(moves)
	s.solve(ctx)
	s.pulls, err = s.solveImplied(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.overLimit != nil:
		return r.limitError()
	case err != nil:
		return err
	case editsValues:
		return r.repointInstaller(ctx, s, edits)
	default:
		return r.writeValuesFile(s, edits)
	}
}

func (r *release) writeValuesFile(s *solver, edits *source.Edits) error {
	for i, move := range s.wanted {
		if move != nil {
			r.settle(move, s.current[i].Ref, edits)
		}
	}
	for _, move := range s.implied {
		r.settle(move, s.pulls.nameAfter(move), edits)
	}
	r.warnOfOverridingFlags(s.overrides, edits)
	body, err := yaml.Marshal(s.overrides)
	if err != nil {
		return err
	}
	content := fmt.Sprintf(valuesHeader, r.Name()) + string(body)
	copiedFrom := append([]string{r.input.Path, filepath.Join(r.input.Path, "values.yaml")}, r.values.paths...)
	created := source.Created{Input: r.output, Text: content, CopiedFrom: copiedFrom, Install: r.byHand()}
	edits.Created = append(edits.Created, created)
	return nil
}

// byHand describes the release as the user would install it.
func (r *release) byHand() *source.Install {
	flags := r.env.ChartFlags
	install := &source.Install{
		Name:      r.Name(),
		Version:   r.Metadata.Version,
		Namespace: flags.Namespace,
		Values:    r.values.paths,
		Set:       flags.Set,
		SetString: flags.SetString,
	}
	if r.fetched != nil {
		install.Source = r.fetched.Ref
	}
	return install
}

// settle corrects a move to the name that the values really give, and says where that falls short.
func (r *release) settle(move *source.Move, rendered ref.Ref, edits *source.Edits) {
	switch {
	case move.Optional && isWrong(rendered, move):
		edits.Gapf(record.GapNotRepointed, move.Origin, "the values that move the other images turn %s into %s",
			move.Ref, rendered).
			WithFix("if you switch that feature on, write the values again with it on; then accept this gap")
		move.To = move.Ref
	case rendered.Repository() != move.To.Repository() && r.install != nil:
		edits.Gapf(record.GapNotRepointed, move.Origin, "no value that rewrite can set for %s moves %s",
			r.install.Installer, move.Ref).
			WithFix("point the nodes at the mirror with 'airgap config', and accept this gap")
		move.To = move.Ref
	case rendered.Repository() != move.To.Repository():
		edits.Gapf(record.GapNotRepointed, move.Origin, "no value of the chart moves %s", move.Ref).
			WithFix("install with 'airgap rewrite -' as the post-renderer, " +
				"or point the nodes at the mirror with 'airgap config'; then accept this gap")
		move.To = move.Ref
	case rendered.Digest != move.To.Digest:
		move.Unpinned(edits)
	default:
		move.To = rendered
	}
}

func (r *release) warnOfOverridingFlags(overrides map[string]any, edits *source.Edits) {
	for _, set := range leavesOf(r.values.set) {
		keys := set.path.beforeList()
		if valueAt(overrides, keys) != nil {
			edits.Notef(source.Warning, "%s: helm lets --set win over a values file, "+
				"so leave out the --set for %s when you install with this one", r.input.Path, keys)
		}
	}
}
