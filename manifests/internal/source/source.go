// Package source holds what every input format shares: files, findings, and the edits that repoint them.
package source

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format is one kind of input. Any of its functions may be nil. The first three report whether the
// format takes what it is shown; File and Object are called for many files at once.
type Format struct {
	// Folder is shown each folder before its files. One that it takes is not looked into.
	Folder func(folder Input, out *Found) bool
	// File is shown each file. A binary one has no Text.
	File func(file *File, out *Found) bool
	// Object is shown the root of each YAML or JSON document, and each Kubernetes object within one.
	Object func(file *File, object *yamldoc.Node, out *Found) bool
	// Finish runs when every file is read, in the order of the formats.
	Finish func(all *Found)
}

// Env is what a format may use besides the file in hand.
type Env struct {
	Context context.Context
	Files   *Files
	Remote  Remote
	// Mapping is nil unless the site's registry is known. Bundles are the records of earlier trips.
	Mapping *ref.Mapping
	Bundles record.Set
	// Source returns the upstream image that a name stands for: the name itself, unless it is under Mapping.
	Source func(ref.Ref) ref.Ref
	// Search finds the images in a YAML stream, such as one that a chart renders to; SearchText, in any other text.
	Search, SearchText func(file *File, out *Found)
	// Rereading is set for the scan that checks a rewrite, which need not repeat what no edit touches.
	Rereading bool
	// KeepGoing turns what Unsupported reports into warnings.
	KeepGoing bool
}

// Unsupported reports that an input is valid, and calls for images that cannot be listed.
func (e *Env) Unsupported(out *Found, problem, fix string) {
	if e.KeepGoing {
		out.Notef(Warning, "%s\n  hint: %s", problem, fix)
	} else {
		out.Errorf("%s\n  hint: %s; --keep-going goes on without it", problem, fix)
	}
}

// Remote reads what inputs name and do not hold. Its errors match fs.ErrNotExist for what a server
// lacks, and fs.ErrPermission for what it refuses.
type Remote interface {
	// Manifest returns the manifest or index that r names, and its digest.
	Manifest(ctx context.Context, r ref.Ref) (body []byte, digest string, err error)
	// Blob opens a blob in r's repository.
	Blob(ctx context.Context, r ref.Ref, digest string) (io.ReadCloser, error)
	// Tags lists the tags of r's repository.
	Tags(ctx context.Context, r ref.Ref) ([]string, error)
	// Download opens an HTTP or HTTPS URL.
	Download(ctx context.Context, url string) (io.ReadCloser, error)
}

// Finding is an image, the place that calls for it, and the way to point that place elsewhere.
type Finding struct {
	Ref ref.Ref
	// Source is the upstream image, where a format knows better than Env.Source.
	Source ref.Ref
	// Spelling is the name as written. It is empty for an image that is implied.
	Spelling string
	Origin   record.Origin
	Likely   bool
	Roles    []record.Role
	Tags     []string
	// Default is set for a pause image that is a runtime's built-in one, rather than named in its config.
	Default bool
	// Place is nil where there is nothing to edit. Findings that move together share one.
	Place Place
	// Node is the value that names the image, where there is one; Object and Pod are what it is part of.
	Node   *yamldoc.Node
	Object *Object
	Pod    *Pod
}

// Object is a Kubernetes object.
type Object struct {
	File *File
	Node *yamldoc.Node
}

// Pod is a pod spec, in an object of any kind.
type Pod struct {
	Object *Object // nil in a file that holds no object
	File   *File
	Spec   *yamldoc.Node
}

// Chart is a Helm chart that is among the inputs.
type Chart struct {
	Name, Version string
	Source        string // the path, relative to the input given, or the address that it came from
	Archive       []byte // the chart as a .tgz
}

// ChartRequest is the fact that an input names a chart.
type ChartRequest struct {
	Address string // a path, oci://HOST/PATH or REPO_URL/NAME
	Version string // or "" for the newest
	Origin  record.Origin
}

// Level says how much a note matters.
type Level int

// The levels.
const (
	Detail  Level = iota // shown with -v
	Info                 // always shown
	Warning              // an image may be missing
	// Untraced is a warning that a name under the site's registry has no known source.
	Untraced
	// Unmoved is a warning that only a rewrite shows: something that it has no way to change.
	Unmoved
)

// Note is something to tell the user.
type Note struct {
	Level   Level
	Message string
	Fix     string
}

// WithFix sets the next step for the user.
func (n *Note) WithFix(format string, args ...any) {
	n.Fix = fmt.Sprintf(format, args...)
}

// Found collects the results for one file, and then for all of them.
type Found struct {
	Findings []*Finding
	Notes    []*Note
	Errors   []error
	Objects  []*Object
	Pods     []*Pod
	// Read lists the files that are inputs, whether or not they name an image.
	Read     []*File
	Charts   []Chart
	Releases []record.Release
	// Exclude holds globs of images that an input rules out, as --exclude does.
	Exclude []string
	// Facts are what a format keeps for its Finish, or tells a later format. Each has a type of its own.
	Facts []any
}

// Add records a finding.
func (f *Found) Add(finding *Finding) { f.Findings = append(f.Findings, finding) }

// Notef records a note.
func (f *Found) Notef(level Level, format string, args ...any) *Note {
	note := &Note{Level: level, Message: fmt.Sprintf(format, args...)}
	f.Notes = append(f.Notes, note)
	return note
}

// Errorf records a fault in the inputs. The scan goes on, so that all faults are reported together.
func (f *Found) Errorf(format string, args ...any) *hint.Error {
	err := hint.Errorf(format, args...)
	f.Errors = append(f.Errors, err)
	return err
}

// Merge appends other to f.
func (f *Found) Merge(other *Found) {
	f.Findings = append(f.Findings, other.Findings...)
	f.Notes = append(f.Notes, other.Notes...)
	f.Errors = append(f.Errors, other.Errors...)
	f.Objects = append(f.Objects, other.Objects...)
	f.Pods = append(f.Pods, other.Pods...)
	f.Read = append(f.Read, other.Read...)
	f.Charts = append(f.Charts, other.Charts...)
	f.Releases = append(f.Releases, other.Releases...)
	f.Exclude = append(f.Exclude, other.Exclude...)
	f.Facts = append(f.Facts, other.Facts...)
}

// Facts returns the facts of type T, in the order of the inputs.
func Facts[T any](f *Found) []T {
	var facts []T
	for _, fact := range f.Facts {
		if fact, ok := fact.(T); ok {
			facts = append(facts, fact)
		}
	}
	return facts
}

// Cluster is the fact that the inputs install or run a version of Kubernetes.
type Cluster struct {
	Version string // such as 1.30.3
	Origin  record.Origin
	// Pause is the image that kubeadm lists, if kubeadm installs the cluster.
	Pause ref.Ref
}

// Sensitive is the fact that a file is of a kind that holds passwords.
type Sensitive struct{ File *File }

// Socket is the fact that a kubelet talks to the runtime at this address.
type Socket struct {
	Address string
	Origin  record.Origin
}

// Glob returns a test for a pattern in which * stands for any text, slashes included, and ? for one character.
func Glob(pattern string) func(string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")))
	return regexp.MustCompile("^(?s:" + expression + ")$").MatchString
}
