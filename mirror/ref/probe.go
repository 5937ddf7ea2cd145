package ref

import "strings"

const (
	// ProbePath is a repository that no registry is meant to have. check asks for it to see whether one answers.
	ProbePath = "airgap/check"
	// sparseMarkPath is the repository of Mapping.SparseMark.
	sparseMarkPath = "airgap-sparse"
)

// IsProbe reports whether a name is one that airgap itself asks a registry for, and no install does.
func (r Ref) IsProbe() bool {
	path := "/" + r.Path
	return strings.HasSuffix(path, "/"+ProbePath) || strings.HasSuffix(path, "/"+sparseMarkPath)
}
