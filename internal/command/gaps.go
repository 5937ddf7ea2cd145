package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

// errGaps makes a command exit 3 when it has done all that it can, and has printed a gap that is open.
var errGaps = errors.New("open gaps")

// shownGaps keeps many gaps of one cause to a few lines. -v and --json have them all.
const shownGaps = 5

// gapFlags say what a command makes of gaps.
type gapFlags struct {
	accept    []string
	strict    bool
	keepGoing bool
}

func (f *gapFlags) addAccept(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.accept, "accept-gap", nil, "accept the gaps whose code or file matches `GLOB`")
}

func (f *gapFlags) addKeepGoing(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.keepGoing, "keep-going", false, "only warn of gaps")
}

// conclude prints a command's gaps, and returns what it is to end with: err, or else the verdict on the gaps.
func (f *gapFlags) conclude(t *terminal, gaps record.Gaps, err error) error {
	onlyWarn := f.keepGoing && !f.strict
	if onlyWarn {
		warnOfGaps(t, gaps)
	} else {
		printGaps(t, gaps)
	}
	if err != nil || onlyWarn || len(gaps.Open()) == 0 {
		return err
	}
	return errGaps
}

// printGaps shows gaps that this command can be told to accept.
func printGaps(t *terminal, gaps record.Gaps) {
	showGaps(t, gaps, func(text string) { t.alertf("gap: %s", text) })
}

func warnOfGaps(t *terminal, gaps record.Gaps) {
	showGaps(t, gaps, func(text string) { t.warnf("%s", text) })
}

// repeatGaps shows the gaps that bundles have recorded.
func repeatGaps(t *terminal, bundles []*mirror.Bundle) {
	showOpen := func(text string) { t.alertf("gap: %s (a flag of bundle, rewrite and check)", text) }
	showGaps(t, recordsOf(bundles).Gaps(), showOpen)
}

// showGaps gives --json all the gaps, names the accepted ones, and calls showOpen for each cause of the others.
func showGaps(t *terminal, gaps record.Gaps, showOpen func(text string)) {
	t.gaps = append(record.Gaps{}, gaps...)
	var accepted record.Gaps
	for _, gap := range gaps {
		if gap.Accepted {
			accepted = append(accepted, gap)
		}
	}
	for _, group := range groupGaps(accepted) {
		t.notef("accepted: %s", strings.Join(group.lines(t.verbose), "\n  "))
	}
	for _, group := range groupGaps(gaps.Open()) {
		showOpen(group.text(t.verbose))
	}
}

// gapGroup is the gaps of one cause, which have the same code and the same fix.
type gapGroup record.Gaps

func groupGaps(gaps record.Gaps) []gapGroup {
	type cause struct {
		code record.GapCode
		fix  string
	}
	var groups []gapGroup
	index := map[cause]int{}
	for _, gap := range gaps {
		key := cause{gap.Code, gap.Fix}
		if _, known := index[key]; !known {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], gap)
	}
	return groups
}

func (g gapGroup) text(verbose bool) string {
	lines := g.lines(verbose)
	return hint.Format(lines[0], g[0].Fix, lines[1:]...) + "\n  " + g.howToAccept()
}

func (g gapGroup) lines(verbose bool) []string {
	if len(g) == 1 {
		return []string{g[0].String()}
	}
	lines := []string{fmt.Sprintf("%d gaps with the code %s", len(g), g[0].Code)}
	for i, gap := range g {
		if i == shownGaps && !verbose {
			return append(lines, fmt.Sprintf("and %d more, which -v shows", len(g)-i))
		}
		lines = append(lines, gap.String())
	}
	return lines
}

// howToAccept gives the narrowest single flag that accepts the whole group.
func (g gapGroup) howToAccept() string {
	selector := g[0].Selector()
	for _, gap := range g {
		if gap.Selector() != selector {
			return "to accept all with this code: --accept-gap " + string(gap.Code)
		}
	}
	return "to accept: --accept-gap " + hint.Quoted(selector)
}
