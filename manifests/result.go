package manifests

import (
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/format/installconfig"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Result is what a scan found.
type Result struct {
	// Findings are in the order of the inputs. Excluded and cluster-internal names are not among them.
	Findings []*Finding
	Notes    []Note
	// Objects are the Kubernetes objects in the inputs, and Pods the pod specs in them.
	Objects  []*Object
	Pods     []*Pod
	Charts   []Chart
	Releases []record.Release
	// InstallConfigs are the paths of OpenShift's install-configs, which name no image and are rewritten all the same.
	InstallConfigs []string

	scan  *scan
	found *source.Found
}

// Finding is an image and one place that calls for it.
type Finding struct {
	// Ref is the name that the place gives. Source is the upstream image, which differs only
	// where the place was rewritten for Options.Mapping.
	Ref, Source ref.Ref
	// Spelling is the name as written. It is empty for an image that is implied, such as kubeadm's.
	Spelling string
	Origin   record.Origin
	// Likely is set when the text only looks like an image.
	Likely bool
	Roles  []record.Role
	// Default is set for a runtime's built-in pause image, which no config names.
	Default bool
	// Editable is set when the inputs hold something that Repoint can change to move the image.
	Editable bool

	inner *source.Finding
}

// Note is something to tell the user about the inputs.
type Note struct {
	Message string
	// Warning marks a note that may mean a missing image; Detail, one that is only of interest on request.
	Warning, Detail bool
	// Untraced marks a warning that matters only to a caller who needs the images' sources.
	Untraced bool
}

// Chart is a Helm chart that is among the inputs.
type Chart = source.Chart

// Object is a Kubernetes object.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	Origin                            record.Origin

	inner *source.Object
}

// Decode stores the object in v, by the "yaml" tags of its fields.
func (o *Object) Decode(v any) error { return o.inner.Node.Decode(v) }

// Pod is a pod spec, in an object of any kind.
type Pod struct {
	Object *Object // nil in a file that holds no object
	Origin record.Origin
	// Findings are the images of its containers.
	Findings []*Finding
	// Editable is false for a pod that a chart or a kustomization renders.
	Editable bool

	inner *source.Pod
}

// Decode stores the pod spec in v, by the "yaml" tags of its fields.
func (p *Pod) Decode(v any) error { return p.inner.Spec.Decode(v) }

func newResult(s *scan, found *source.Found) *Result {
	r := &Result{Charts: found.Charts, Releases: found.Releases, scan: s, found: found}
	objects := map[*source.Object]*Object{}
	for _, o := range found.Objects {
		n := o.Node
		objects[o] = &Object{n.Text("apiVersion"), n.Text("kind"), n.Text("metadata", "namespace"), n.Text("metadata", "name"), o.File.Origin(n.Line(), "", ""), o}
		r.Objects = append(r.Objects, objects[o])
	}
	pods := map[*source.Pod]*Pod{}
	for _, p := range found.Pods {
		pods[p] = &Pod{Object: objects[p.Object], Origin: p.File.Origin(p.Spec.Line(), "", ""), Editable: !p.File.Rendered, inner: p}
		r.Pods = append(r.Pods, pods[p])
	}
	for _, c := range source.Facts[installconfig.Config](found) {
		r.InstallConfigs = append(r.InstallConfigs, c.File.Label())
	}
	wanted := r.filter()
	for _, f := range found.Findings {
		if !wanted(f) {
			continue
		}
		finding := &Finding{f.Ref, f.Source, f.Spelling, f.Origin, f.Likely, f.Roles, f.Default, f.Place != nil, f}
		r.Findings = append(r.Findings, finding)
		if pod := pods[f.Pod]; pod != nil {
			pod.Findings = append(pod.Findings, finding)
		}
	}
	r.Notes = notes(found, false)
	return r
}

// filter returns the test for the findings to keep. It notes the others.
func (r *Result) filter() func(*source.Finding) bool {
	var excluded []func(string) bool
	for _, pattern := range slices.Concat(r.scan.Exclude, r.found.Exclude) {
		excluded = append(excluded, source.Glob(pattern))
	}
	mapping := r.scan.Mapping
	return func(f *source.Finding) bool {
		names := []string{f.Source.String(), f.Source.Repository(), f.Ref.String(), f.Ref.Repository(), f.Spelling}
		mirrored := mapping != nil && mapping.Contains(f.Ref)
		switch {
		case f.Source.Internal() && !mirrored:
			r.found.Notef(source.Info, "%s: %s exists only inside a cluster or node, so it is not listed", f.Origin, f.Ref)
		case slices.ContainsFunc(excluded, func(matches func(string) bool) bool { return slices.ContainsFunc(names, matches) }):
			r.found.Notef(source.Detail, "%s: %s is excluded", f.Origin, f.Source)
		default:
			if mirrored && f.Source == f.Ref {
				r.found.Notef(source.Untraced, "%s: %s is in the site's registry, and its name does not tell its source\n  hint: give the same --layout and --map as before, and the earlier bundle with --bundle; or --exclude it", f.Origin, f.Ref)
			}
			return true
		}
		return false
	}
}

// notes returns each note once: those of a scan, or those that only a rewrite shows.
func notes(found *source.Found, unmoved bool) []Note {
	var all []Note
	seen := map[string]bool{}
	for _, n := range found.Notes {
		message := hint.Format(n.Message, n.Fix)
		if !seen[message] && (n.Level == source.Unmoved) == unmoved {
			seen[message] = true
			all = append(all, Note{message, n.Level >= source.Warning, n.Level == source.Detail, n.Level == source.Untraced})
		}
	}
	return all
}

// Needs returns each source image once, sorted, with all the reasons for it.
func (r *Result) Needs() []record.Need {
	needs := map[ref.Ref]*record.Need{}
	origins := map[ref.Ref]map[record.Origin]bool{}
	for _, f := range r.Findings {
		need := needs[f.Source]
		if need == nil {
			need = &record.Need{Ref: f.Source, Likely: true}
			needs[f.Source], origins[f.Source] = need, map[record.Origin]bool{}
		}
		need.Likely = need.Likely && f.Likely
		if f.Spelling != "" && f.Source == f.Ref {
			need.Spellings = union(need.Spellings, f.Spelling)
		}
		need.Roles, need.Tags = union(need.Roles, f.Roles...), union(need.Tags, f.inner.Tags...)
		if !origins[f.Source][f.Origin] {
			origins[f.Source][f.Origin] = true
			need.Origins = append(need.Origins, f.Origin)
		}
	}
	sorted := make([]record.Need, 0, len(needs))
	for _, name := range slices.SortedFunc(maps.Keys(needs), ref.Compare) {
		slices.Sort(needs[name].Spellings)
		sorted = append(sorted, *needs[name])
	}
	return sorted
}

func union[T comparable](all []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
