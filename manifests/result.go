package manifests

import (
	"cmp"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Result is what a scan found.
type Result struct {
	// Findings are in the order of the inputs. Excluded and cluster-internal names are not among them.
	Findings []*Finding
	// Gaps are what the install needs and the scan could not list. A caller must not pass over the open ones.
	Gaps  record.Gaps
	Notes []Note
	// Inputs name what was scanned, for a bundle's record.
	Inputs []string
	// Objects are the Kubernetes objects in the inputs, and Pods the pod specs in them.
	Objects  []*Object
	Pods     []*Pod
	Charts   []Chart
	Releases []record.Release
	// Archives are the paths of the Docker archives and OCI layouts that hold some of the images.
	Archives []string
	// InstallConfigs are the paths of OpenShift's install-configs, which name no image and are rewritten all the same.
	InstallConfigs []string
	// HasSettings is set if an input has a default registry or its like, which is rewritten even if it names no image.
	HasSettings bool
	// Attachments are the files that other tools' lists name. A bundle is to carry them.
	Attachments []Attachment

	scan *scan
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
	// Unconfirmed is set for a likely image that only its shape speaks for: no key, host or command.
	Unconfirmed bool
	// Own is set for a name in the site's registry that leads back to no source, and that no bundle has brought.
	Own   bool
	Roles []record.Role
	// Default is set for a runtime's built-in pause image, which no config names.
	Default bool
	// Editable is set when the inputs hold something that Repoint can change to move the image.
	Editable bool

	inner *source.Finding
}

func newResult(s *scan) *Result {
	r := &Result{Releases: s.found.Releases, Inputs: s.recordedInputs(), scan: s}
	for _, chart := range s.found.Charts {
		r.Charts = append(r.Charts, newChart(chart))
	}
	r.HasSettings = len(s.found.Settings) > 0
	for _, attachment := range s.found.Attachments {
		r.Attachments = append(r.Attachments, Attachment(attachment))
	}
	for _, site := range s.found.Sites {
		r.InstallConfigs = append(r.InstallConfigs, site.Label())
	}
	pods := r.addObjectsAndPods(s.found)
	excluded := glob.New(s.Exclude...)
	for _, inner := range s.found.Findings {
		if !s.isWanted(inner, excluded) {
			continue
		}
		finding := newFinding(inner)
		finding.Own = s.isOwn(inner)
		r.Findings = append(r.Findings, finding)
		if inner.Archive != "" {
			r.Archives = union(r.Archives, inner.Archive)
		}
		if pod := pods[inner.Pod]; pod != nil {
			pod.Findings = append(pod.Findings, finding)
		}
	}
	r.Gaps = s.scanGaps()
	r.Notes = scanNotes(s.found)
	return r
}

func newFinding(inner *source.Finding) *Finding {
	return &Finding{
		Ref:         inner.Ref,
		Source:      inner.Source,
		Spelling:    inner.Spelling,
		Origin:      inner.Origin,
		Likely:      inner.Likely,
		Unconfirmed: inner.Unconfirmed,
		Roles:       inner.Roles,
		Default:     inner.Default,
		Editable:    inner.Editable(),
		inner:       inner,
	}
}

func (s *scan) isOwn(f *source.Finding) bool {
	if s.Mapping == nil || f.Source != f.Ref || f.Ref.Host != s.Mapping.Host() {
		return false
	}
	// On a public host, the site has only its prefix.
	isOthers := runtimes.OnInternet(f.Ref.Host) || s.Mapping.IsOverridden(f.Ref)
	if isOthers && !s.Mapping.Contains(f.Ref) {
		return false
	}
	_, bundled := s.Bundles.Find(f.Ref)
	return !bundled
}

// isWanted reports whether a finding belongs in the result. It notes those that do not.
func (s *scan) isWanted(f *source.Finding, excluded glob.Set) bool {
	inSite := s.Mapping != nil && s.Mapping.Contains(f.Ref)
	if f.Source.Internal() && !inSite && !s.isAtHand(f.Source) && !s.ListInternal {
		s.found.Notef(source.Info, "%s: %s exists only inside a cluster or node, so it is not listed", f.Origin, f.Ref)
		return false
	}
	if excluded.Match(f.Source.String(), f.Source.Repository(), f.Ref.String(), f.Ref.Repository(), f.Spelling) {
		s.found.Notef(source.Detail, "%s: %s is excluded", f.Origin, f.Source)
		return false
	}
	if inSite && f.Source == f.Ref {
		s.found.Notef(source.Untraced,
			"%s: %s is in the site's registry, and its name does not tell its source", f.Origin, f.Ref).
			WithFix("give the same --layout and --map as before, and the earlier bundle with --bundle; or --exclude it")
	}
	return true
}

// isAtHand reports whether an archive or a bundle holds an image, as it may one that Podman has built for localhost.
func (s *scan) isAtHand(image ref.Ref) bool {
	_, isBundled := s.Bundles.Find(image)
	isSaved := func(f *source.Finding) bool { return f.Archive != "" && f.Source == image }
	return isBundled || slices.ContainsFunc(s.found.Findings, isSaved)
}

// Needs returns each source image once, sorted, with all the reasons for it.
func (r *Result) Needs() []record.Need {
	findings := map[ref.Ref][]*Finding{}
	for _, finding := range r.Findings {
		findings[finding.Source] = append(findings[finding.Source], finding)
	}
	needs := make([]record.Need, 0, len(findings))
	for _, name := range slices.SortedFunc(maps.Keys(findings), ref.Compare) {
		needs = append(needs, newNeed(name, findings[name]))
	}
	return needs
}

func newNeed(name ref.Ref, findings []*Finding) record.Need {
	need := record.Need{Ref: name, Likely: true}
	seen := map[record.Origin]bool{}
	for _, finding := range findings {
		need.Likely = need.Likely && finding.Likely
		need.Roles = union(need.Roles, finding.Roles...)
		need.Tags = union(need.Tags, finding.inner.Tags...)
		need.Catalog = cmp.Or(need.Catalog, finding.inner.Catalog)
		need.Recipe = cmp.Or(need.Recipe, finding.inner.Recipe)
		if finding.Spelling != "" && finding.Ref == name {
			need.Spellings = union(need.Spellings, finding.Spelling)
		}
		if !seen[finding.Origin] {
			seen[finding.Origin] = true
			need.Origins = append(need.Origins, finding.Origin)
		}
	}
	slices.Sort(need.Spellings)
	return need
}

func union[T comparable](all []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
