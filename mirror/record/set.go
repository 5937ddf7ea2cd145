package record

import (
	"slices"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Set is the records of the bundles that a site has, oldest first. NewSet puts them in that order.
type Set []*Record

// Find returns the bundled image that a pull of the source name r would get once the bundles are loaded.
// An image with that very name goes before one that only has its tag or digest, and then the newer goes first.
func (s Set) Find(r ref.Ref) (Image, bool) {
	for _, rec := range slices.Backward(s) {
		if i, found := rec.index().named[r]; found {
			return rec.Images[i], true
		}
	}
	for _, rec := range slices.Backward(s) {
		if i, found := rec.index().answering[asRequested(r)]; found {
			return rec.Images[i], true
		}
	}
	return Image{}, false
}

// Absent returns why r was wanted and is in none of the bundles.
func (s Set) Absent(r ref.Ref) (Absent, bool) {
	if _, bundled := s.Find(r); bundled {
		return Absent{}, false
	}
	for _, rec := range slices.Backward(s) {
		if i, found := rec.index().absent[r]; found {
			return rec.Absent[i], true
		}
	}
	return Absent{}, false
}

// AbsentFiles returns the files that could not be downloaded for a bundle, and that no later one carries.
func (s Set) AbsentFiles() []AbsentFile {
	var absent []AbsentFile
	for i, rec := range s {
		later := s[i+1:]
		for _, file := range rec.AbsentFiles {
			if !later.MentionsFile(file.Name) {
				absent = append(absent, file)
			}
		}
	}
	return absent
}

// MentionsFile reports whether any bundle carries a file, or has tried to.
func (s Set) MentionsFile(name string) bool {
	for _, rec := range s {
		for _, file := range rec.Files {
			if file.Name == name {
				return true
			}
		}
		for _, file := range rec.AbsentFiles {
			if file.Name == name {
				return true
			}
		}
	}
	return false
}

// Refs returns the source names of the bundled images, sorted.
func (s Set) Refs() []ref.Ref {
	var refs []ref.Ref
	for _, rec := range s {
		for _, image := range rec.Images {
			refs = append(refs, image.Ref)
		}
	}
	return sortedOnce(refs)
}

// Charts returns the charts of all the bundles, oldest first.
func (s Set) Charts() []Chart {
	var charts []Chart
	for _, rec := range s {
		charts = append(charts, rec.Charts...)
	}
	return charts
}

// Releases returns each release once. Of two records of one payload, the later counts unless it has no signature.
func (s Set) Releases() []Release {
	var releases []Release
	indexOf := map[string]int{} // by digest
	for _, rec := range s {
		for _, release := range rec.Releases {
			i, seen := indexOf[release.Digest]
			if !seen {
				indexOf[release.Digest] = len(releases)
				releases = append(releases, release)
			} else if len(release.Signatures) > 0 {
				releases[i] = release
			}
		}
	}
	return releases
}

// Pause returns the candidates for the pause image of a node with the given runtime, whose config names
// configured (or nothing, if that is the zero Ref). They are the first of these that the bundles have:
//
//  1. the configured image;
//  2. those recorded for the runtime;
//  3. kubeadm's;
//  4. a release's, which starts with another command than the one that CRI-O runs by default.
//
// The newest bundle that has any decides. With several, the user must choose.
func (s Set) Pause(runtime string, configured ref.Ref) []ref.Ref {
	if _, bundled := s.Find(configured); bundled {
		return []ref.Ref{configured}
	}
	ofRuntime := func(role Role) bool { return role.Runtime == runtime && role.Release == "" }
	ofKubeadm := func(role Role) bool { return role.Runtime == "kubeadm" }
	ofRelease := func(role Role) bool { return role.Runtime == runtime && role.Release != "" }
	for _, fits := range []func(Role) bool{ofRuntime, ofKubeadm, ofRelease} {
		for _, rec := range slices.Backward(s) {
			if found := rec.pauseImages(fits); len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

func (r *Record) pauseImages(fits func(Role) bool) []ref.Ref {
	var refs []ref.Ref
	for _, image := range r.Images {
		for _, role := range image.Roles {
			if role.Kind == RolePause && fits(role) {
				refs = append(refs, image.Ref)
			}
		}
	}
	return sortedOnce(refs)
}

func sortedOnce(refs []ref.Ref) []ref.Ref {
	slices.SortFunc(refs, ref.Compare)
	return slices.Compact(refs)
}
