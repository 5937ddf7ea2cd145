package preflight

import "github.com/airgap-tools/airgap/mirror/record"

// GapPolicy says which gaps are no problem.
type GapPolicy struct {
	// Accept holds globs of gaps, by their code, their file or CODE:FILE.
	Accept []string
	// OnlyWarn lists the open gaps in the report, and makes no problem of any.
	OnlyWarn bool
}

// addGaps lists the gaps of the inputs and of the bundles, and makes a problem of each that is open.
func (r *Report) addGaps(ofInputs record.Gaps, bundles record.Set, policy GapPolicy) {
	recorded := bundles.Gaps()
	r.Gaps = ofInputs.AcceptAsIn(recorded).With(recorded).Accept(policy.Accept...)
	if policy.OnlyWarn {
		return
	}
	for _, gap := range r.Gaps.Open() {
		problem := Problem{Code: Gap, Message: gap.Message, Fix: gap.Fix, Origins: []record.Origin{gap.Origin()}}
		r.Problems = append(r.Problems, problem)
	}
}
