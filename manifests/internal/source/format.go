// Package source holds what every input format shares: files, findings, requests, and the edits that repoint them.
package source

import (
	"context"
	"io"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format is one kind of input. Any field may be unset. Each function reports whether the format takes what
// it is shown, which nothing else then sees. File and Object are called for many files at once.
type Format struct {
	// Argument is shown each input as the user wrote it, before it is taken for a path.
	Argument func(argument string, out *Found) bool
	// Folder is shown each folder before its files. One that it takes is not looked into, but the other
	// formats see it too.
	Folder func(folder Input, out *Found) bool
	// File is shown each file. A binary one has no Text. What was rendered is YAML, so only Object sees it.
	File func(file *File, out *Found) bool
	// Object is shown the root of each YAML or JSON document, and each Kubernetes object within one.
	Object func(file *File, object *yamldoc.Node, out *Found) bool

	// Requests are made whatever the files hold, as for the format's own flags.
	Requests []Request
	// Reserved are the paths that the format's flags name. They are no inputs where a folder holds them.
	Reserved []string
}

// Env is what a format may use besides the file in hand.
type Env struct {
	Files  *Files
	Remote Remote // nil if the scan may not use the network
	// Fetcher gets charts, artifacts, commits and files from elsewhere. It is never nil.
	Fetcher *fetch.Fetcher
	// SoFar holds all that the scan has found. It is for requests to read, and for nobody to change.
	SoFar *Found

	// Mapping is nil unless the site's registry is known. Bundles are the records of earlier trips.
	Mapping *ref.Mapping
	Bundles record.Set
	// Source returns the upstream image that a name stands for: the name itself, unless it is under Mapping.
	Source func(ref.Ref) ref.Ref

	// Optional asks for the images that the inputs would need with other settings too.
	Optional   bool
	ChartFlags ChartFlags
	// Withheld returns why a file must not cross inside a chart, or "".
	Withheld func(path string) (reason string)

	// Search finds the images in a file that must be YAML or JSON.
	Search func(file *File, out *Found)
	// SearchText finds the images in any other text.
	SearchText func(file *File, out *Found)

	// Implied returns the images that operators would start if an owner's files held other objects.
	Implied func(owner Owner, rendered *Found) []*Finding

	// Survey returns the files in a folder that a scan would read, had no format taken the folder. It returns
	// a folder in place of its files if whole says so.
	Survey func(folder Input, whole func(Input) bool) []Input
	// Roots are the files and folders that the user named.
	Roots []Input
	// Peek returns what a file holds, with no effect on the scan.
	Peek func(in Input) *Found

	// Rereading is set for the scan that checks a rewrite, which need not repeat what no edit touches.
	Rereading bool
}

// ChartFlags hold for every chart, whichever format asks for it.
type ChartFlags struct {
	Values         []string // [CHART=]FILE
	Set, SetString []string
	APIVersions    []string
	Namespace      string
	Spare          []string // those of Values, Set and SetString that need not be for any chart
}

// Remote reads what inputs name and do not hold. Its errors match oci.ErrNotFound for what a server lacks,
// and oci.ErrUnauthorized for what it refuses.
type Remote interface {
	oci.Source
	// Download opens an HTTP or HTTPS URL.
	Download(ctx context.Context, url string) (io.ReadCloser, error)
}

// AmongInputs returns a file or folder under the names that it has within one of the Roots, if it lies in one.
func (e *Env) AmongInputs(path string) (Input, bool) {
	identity := Identity(path)
	for _, root := range e.Roots {
		relative, err := filepath.Rel(Identity(root.Path), identity)
		if err == nil && filepath.IsLocal(relative) {
			return root.Child(relative), true
		}
	}
	return Input{}, false
}

// IsInSite reports whether a name is in the site's registry, as far as the scan knows that.
func (e *Env) IsInSite(name ref.Ref) bool { return e.Mapping != nil && e.Mapping.Contains(name) }
