package manifests

// This file looks at the scan of a rewrite's result, and reports what still points outside. So no installer has to
// know whether its edits have reached a file.

import (
	"errors"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// reportUnmoved finds the images that a build or an installer's chart still has under the names that they were to lose.
func (s *scan) reportUnmoved(moves []*source.Move, edits *source.Edits) {
	byName := map[ref.Ref][]*source.Move{}
	for _, move := range moves {
		byName[move.Ref] = append(byName[move.Ref], move)
	}
	for _, finding := range s.found.Findings {
		planned := byName[finding.Ref]
		// Where one of them stays, that is meant, or is a gap already.
		if !s.isRescanned(finding) || len(planned) == 0 || slices.ContainsFunc(planned, (*source.Move).Stays) {
			continue
		}
		edits.Gapf(record.GapNotRepointed, finding.Origin, "no edit of the inputs moves %s", finding.Ref).
			WithFix("name the files that it comes from as inputs too; " +
				"or point the nodes at the mirror with 'airgap config', and accept this gap")
		for _, move := range planned {
			if move.Origin.File == finding.Origin.File {
				move.To = move.Ref
			}
		}
	}
}

// checkNoneLost refuses a rewrite after which an image is there under neither name. A value that two releases share
// could give one of them the other's image.
func (s *scan) checkNoneLost(moves []*source.Move) error {
	present := s.names()
	var errs []error
	for _, move := range moves {
		isLost := !present[move.To] && !present[move.Ref]
		if isLost && s.isRescanned(move.Finding) && !move.Likely && !move.Stays() {
			errs = append(errs, notMoved(move))
		}
	}
	return errors.Join(errs...)
}

// isRescanned reports whether a finding is one that an owner was to move by editing the inputs. A chart that is
// an input itself gets a file of values, which no scan reads.
func (s *scan) isRescanned(finding *source.Finding) bool {
	if finding.Owner == nil || finding.Object == nil {
		return false
	}
	file := finding.Object.File
	return file.Template == "" || file.InstalledBy != nil
}

// reportOutsideSources finds the links that are still to be edited, and the addresses that nothing would edit.
func (s *scan) reportOutsideSources(to *Sources, edits *source.Edits) {
	if to == nil {
		return
	}
	for _, link := range s.found.Links {
		var again source.Edits
		if err := link.Repoint(*to, &again); err == nil && again.Changes() {
			edits.Gapf(record.GapNotRepointed, link.At,
				"%s is still read from outside, by a file that rewrite cannot change", link.What).
				WithFix("if the file that has its address is yours, name it as an input; if not, change that by hand")
		}
	}
	for _, address := range s.found.Addresses {
		isReported := func(gap *source.Gap) bool { return gap.File == address.At.File && gap.Line == address.At.Line }
		if !isInSite(address.URL, *to) && !slices.ContainsFunc(edits.Gaps, isReported) {
			edits.Gapf(record.GapNotRepointed, address.At,
				"the cluster will still ask %s", redact.Address(address.URL)).
				WithFix("remove the object if nothing uses it; if that address is in the site, accept this gap")
		}
	}
}

func isInSite(address string, to Sources) bool {
	if to.GitServer != "" && strings.HasPrefix(address, to.GitServer) {
		return true
	}
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = address
	}
	host, _, _ := strings.Cut(rest, "/")
	return host == to.Mapping.Host() || ref.Ref{Host: host}.Internal()
}
