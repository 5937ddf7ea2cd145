package source

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Found collects the results of one file or request, and then of all of them.
type Found struct {
	Findings []*Finding
	Gaps     []*Gap
	Notes    []*Note
	Errors   []error

	// Leftovers are what lies in a folder that a format has taken, and is to be gathered all the same.
	Leftovers []Input
	// Files were rendered, fetched or decoded, and are to be read like any input.
	Files []*File
	// Inputs are files on disk that an installer applies as they are. Each is read, unless it has been.
	Inputs   []Input
	Requests []Request

	// Built are the files that went into a build or a chart, and Used the parts of files that did. They count only
	// as that, so whatever else was found in them is withdrawn.
	Built []*File
	Used  []*yamldoc.Node

	// Taken are the values that a format has dealt with, in an object whose other fields it leaves to the search.
	Taken []*yamldoc.Node
	// Settings are the places that a rewrite must visit even if they have no finding, such as a default registry.
	Settings []Place

	// Read lists the files that are inputs, whether or not they name an image.
	Read []*File
	// Consulted are the paths of further files on which the results depend, such as those of a chart.
	Consulted []string
	// Sensitive lists those of a kind that holds passwords.
	Sensitive []*File

	Objects   []*Object
	Pods      []*Pod
	Charts    []Chart
	Releases  []record.Release
	Clusters  []Cluster
	Sockets   []Socket
	Sites     []SitePlace
	Links     []Link
	Addresses []Address
	Filters   []Filter

	// Commits and Downloads are what the install reads from other hosts, and are carried. They may hold repeats.
	Commits   []*fetch.Commit
	Downloads []*fetch.File
	// Attachments are the files that lists name, which are carried and not read.
	Attachments []Attachment

	// objectsByName indexes the first of Objects, as many as indexed says.
	objectsByName map[string][]*Object
	indexed       int
}

// Filter is a rule by which an input leaves images out, wherever they are found. It notes those that it drops.
type Filter func(finding *Finding, out *Found) (keep bool)

// Add records a finding.
func (f *Found) Add(finding *Finding) { f.Findings = append(f.Findings, finding) }

// LeaveAlone drops all that a rewrite would act on or report.
func (f *Found) LeaveAlone() {
	for _, finding := range f.Findings {
		finding.Place = nil
	}
	f.Gaps = slices.DeleteFunc(f.Gaps, func(gap *Gap) bool { return gap.Code == record.GapNotRepointed })
	f.Settings = nil
	f.Links = nil
	f.Addresses = nil
}

// Build records files as Built. Those that a rewrite may change are inputs too.
func (f *Found) Build(files ...*File) {
	f.Built = append(f.Built, files...)
	for _, file := range files {
		if !file.Outside {
			f.Read = append(f.Read, file)
		}
	}
}

// Consult records a file as Consulted, unless it was fetched.
func (f *Found) Consult(in Input) {
	if !in.Fetched {
		f.Consulted = append(f.Consulted, in.Path)
	}
}

// ObjectsNamed returns the objects of every kind that have a name. Only one goroutine may call it.
func (f *Found) ObjectsNamed(name string) []*Object {
	if f.objectsByName == nil {
		f.objectsByName = map[string][]*Object{}
	}
	for _, object := range f.Objects[f.indexed:] {
		f.objectsByName[object.Name] = append(f.objectsByName[object.Name], object)
	}
	f.indexed = len(f.Objects)
	return f.objectsByName[name]
}

// Ask records a request.
func (f *Found) Ask(request Request) { f.Requests = append(f.Requests, request) }

// Fail records a fault in the inputs. The scan goes on, so that all faults are reported together.
func (f *Found) Fail(err error) { f.Errors = append(f.Errors, err) }

// Errorf is Fail for a new error, which it returns so that it can be given a fix.
func (f *Found) Errorf(format string, args ...any) *hint.Error {
	err := hint.Errorf(format, args...)
	f.Fail(err)
	return err
}

// Notef records a note, which it returns so that it can be given a fix.
func (f *Found) Notef(level Level, format string, args ...any) *Note {
	note := &Note{Level: level, Message: fmt.Sprintf(format, args...)}
	f.Notes = append(f.Notes, note)
	return note
}

// Merge appends other to f.
func (f *Found) Merge(other *Found) {
	f.Findings = append(f.Findings, other.Findings...)
	f.Gaps = append(f.Gaps, other.Gaps...)
	f.Notes = append(f.Notes, other.Notes...)
	f.Errors = append(f.Errors, other.Errors...)
	f.Files = append(f.Files, other.Files...)
	f.Inputs = append(f.Inputs, other.Inputs...)
	f.Requests = append(f.Requests, other.Requests...)
	f.Built = append(f.Built, other.Built...)
	f.Used = append(f.Used, other.Used...)
	f.Settings = append(f.Settings, other.Settings...)
	f.Read = append(f.Read, other.Read...)
	f.Consulted = append(f.Consulted, other.Consulted...)
	f.Sensitive = append(f.Sensitive, other.Sensitive...)
	f.Objects = append(f.Objects, other.Objects...)
	f.Pods = append(f.Pods, other.Pods...)
	f.Charts = append(f.Charts, other.Charts...)
	f.Releases = append(f.Releases, other.Releases...)
	f.Clusters = append(f.Clusters, other.Clusters...)
	f.Sockets = append(f.Sockets, other.Sockets...)
	f.Sites = append(f.Sites, other.Sites...)
	f.Links = append(f.Links, other.Links...)
	f.Addresses = append(f.Addresses, other.Addresses...)
	f.Filters = append(f.Filters, other.Filters...)
	f.Commits = append(f.Commits, other.Commits...)
	f.Downloads = append(f.Downloads, other.Downloads...)
	f.Attachments = append(f.Attachments, other.Attachments...)
}

// Level says how much a note matters.
type Level int

// The levels.
const (
	Detail Level = iota // shown with -v
	Info                // always shown
	// Explanation says why the list of images is as it is. Only those who make the list need it.
	Explanation
	Warning // something to look at; what may cost an image is a Gap
	// Untraced is a warning that a name under the site's registry has no known source.
	Untraced
	// Unmoved is a warning that only a rewrite shows: something that mirror rules must cover.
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
