// Package preflight tells whether an install will get its images (Check, CheckNode), and why one did not (Doctor).
package preflight

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Code names a kind of problem. Each has a section in docs/check.md.
type Code string

// The codes.
const (
	PauseUnreachable     Code = "pause-unreachable"
	ImageUnreachable     Code = "image-unreachable"
	ImageMissing         Code = "image-missing"
	Unauthorized         Code = "unauthorized"
	UntrustedCertificate Code = "untrusted-certificate"
	PlainHTTP            Code = "plain-http"
	ShortName            Code = "short-name"
	PlatformMismatch     Code = "platform-mismatch"
	ClusterNetwork       Code = "cluster-network"
	BackupFile           Code = "backup-file"
	RuntimeConfig        Code = "runtime-config"
	SignaturePolicy      Code = "signature-policy"
	NotARegistry         Code = "not-a-registry"
	NodeDisk             Code = "node-disk"
	NeedsInternet        Code = "needs-internet"
	Gap                  Code = "gap"
)

// Problem is something that stops, or has stopped, an install.
type Problem struct {
	Code    Code    `json:"code"`
	Image   ref.Ref `json:"image,omitzero"`
	Message string  `json:"message"`
	Fix     string  `json:"fix"`
	// Origins are the places that need the image, or that are at fault.
	Origins []record.Origin `json:"origins,omitempty"`
	// BundledAs is the name that the image of a failed pull has in the bundles that doctor was given.
	BundledAs ref.Ref `json:"bundledAs,omitzero"`
	// Evidence quotes a log. Count is how many of its statements show the problem.
	Evidence []Evidence `json:"evidence,omitempty"`
	Count    int        `json:"count,omitempty"`
}

// Evidence is a passage of a log.
type Evidence struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Report is the outcome of an examination.
type Report struct {
	Problems []Problem `json:"problems"`
	// Gaps are those of the inputs and the bundles. Each open one is among the Problems too.
	Gaps record.Gaps `json:"gaps,omitempty"`
	// Notes are worth knowing, and stop nothing by themselves.
	Notes []string `json:"notes,omitempty"`
	// Checked is the number of images that were looked for.
	Checked int `json:"checked,omitempty"`
}

func newReport() Report {
	return Report{Problems: []Problem{}} // so that JSON has a list, and not null
}

// add records each problem that the report does not have yet.
func (r *Report) add(problems ...Problem) {
	for _, problem := range problems {
		if !slices.ContainsFunc(r.Problems, problem.repeats) {
			r.Problems = append(r.Problems, problem)
		}
	}
}

// notef records a note, unless the report has it.
func (r *Report) notef(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(r.Notes, note) {
		r.Notes = append(r.Notes, note)
	}
}

// has reports whether any problem has a code.
func (r *Report) has(code Code) bool {
	for _, problem := range r.Problems {
		if problem.Code == code {
			return true
		}
	}
	return false
}

// withoutSecrets hides the logins in what the report repeats of errors, records and a node's files.
func (r Report) withoutSecrets() Report {
	for i := range r.Problems {
		problem := &r.Problems[i]
		problem.Message = redact.Message(problem.Message)
		problem.Fix = redact.Message(problem.Fix)
	}
	for i, note := range r.Notes {
		r.Notes[i] = redact.Message(note)
	}
	return r
}

// FailedImages returns the images that have a problem and can be bundled, sorted. Those that a bundle is
// known to have are not among them.
func (r Report) FailedImages() []ref.Ref {
	var images []ref.Ref
	for _, problem := range r.Problems {
		canBeBundled := hasName(problem.Image) && !problem.Image.Internal()
		if canBeBundled && !hasName(problem.BundledAs) {
			images = append(images, problem.Image)
		}
	}
	slices.SortFunc(images, ref.Compare)
	return slices.Compact(images)
}

func (p Problem) repeats(other Problem) bool {
	sameFault := p.Code == other.Code && p.Message == other.Message
	sameSubject := p.Image == other.Image && slices.Equal(p.Origins, other.Origins)
	return sameFault && sameSubject
}

// messageOf returns all that an error says but its fix, which a Problem keeps apart.
func messageOf(err error) string {
	return hint.Format(err.Error(), "", hint.Details(err)...)
}

// hasName reports whether an image is known.
func hasName(image ref.Ref) bool { return image != ref.Ref{} }
