package mirror

import (
	"context"
	"errors"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// VerifyReport says what Verify has found.
type VerifyReport struct {
	Images      []Verdict           `json:"images"`
	Files       []Verdict           `json:"files"` // and charts
	Absent      []record.Absent     `json:"absent,omitempty"`
	AbsentFiles []record.AbsentFile `json:"absentFiles,omitempty"`
	Checked     int64               `json:"checked"` // bytes
	// ReliesOn are the blobs that a delta leaves out and none of the bundles holds. The site must have them.
	ReliesOn []record.Omitted `json:"reliesOn,omitempty"`
	// Damage is the error of Verify without what the bundles were made without.
	Damage error `json:"-"`
}

// Verdict is the state of one image or file.
type Verdict struct {
	Ref     string `json:"ref"`
	Digest  string `json:"digest"`
	Problem string `json:"problem,omitempty"`
}

// Verify hashes everything in the bundles and checks that each image, chart and file is complete. Deltas alone
// may rely on blobs that are elsewhere; given with a whole bundle, they may not. A bundle that has passed
// CheckSignature must also be, byte for byte, the tar that was signed.
func Verify(ctx context.Context, bundles []*Bundle, progress Progress) (*VerifyReport, error) {
	set := setOf(bundles)
	audit, err := set.Audit(ctx, progress)
	if err != nil {
		return nil, err
	}
	report := &VerifyReport{Images: []Verdict{}, Files: []Verdict{}, Checked: audit.Hashed()}
	var problems []error
	for _, bundle := range set {
		problems = append(problems, report.addVerdicts(ctx, audit, bundle))
	}
	problem := errors.Join(problems...)

	if len(audit.Damage) == 0 {
		problem = errors.Join(problem, set.CheckFrames())
	} else if problem == nil {
		problem = unclaimedDamage(audit.Damage)
	}
	absent, absentErr := set.Absent()
	report.Absent = absent
	report.AbsentFiles = set.Records().AbsentFiles()
	report.ReliesOn = audit.ReliedOn()
	report.Damage = errors.Join(set.Faults(audit.Damage), problem)
	return report, errors.Join(report.Damage, absentErr)
}

// addVerdicts checks all that one bundle lists, and returns the problems. An attachment has no verdict of its own.
func (r *VerifyReport) addVerdicts(ctx context.Context, audit *store.Audit, bundle *archive.Reader) error {
	var problems []error
	for _, item := range store.Items(bundle) {
		problem := audit.CheckItem(ctx, item)
		problems = append(problems, problem)
		verdict := newVerdict(item.Name, item.Digest.String(), problem)
		switch {
		case item.Image != nil:
			r.Images = append(r.Images, verdict)
		case item.Chart != nil:
			r.Files = append(r.Files, verdict)
		}
	}
	for _, file := range bundle.Record.Files {
		problem := audit.CheckBlob(file.Name, bundle, digest.Digest(file.Digest))
		problems = append(problems, problem)
		r.Files = append(r.Files, newVerdict(file.Name, file.Digest, problem))
	}
	return errors.Join(problems...)
}

func newVerdict(name, contentDigest string, problem error) Verdict {
	verdict := Verdict{Ref: name, Digest: contentDigest}
	if problem != nil {
		verdict.Problem = problem.Error()
	}
	return verdict
}

// unclaimedDamage reports damage that another bundle makes up for, or that no image shows. It is damage all the same.
func unclaimedDamage(damage []error) error {
	var errs []error
	for _, err := range damage {
		errs = append(errs, hint.Wrap(err).WithDefaultFix("copy the bundle again"))
	}
	return errors.Join(errs...)
}
