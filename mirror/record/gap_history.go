package record

import (
	"slices"
	"strings"
)

// Gaps returns the gaps of all the bundles, but for those that a later bundle has closed or has recorded again.
func (s Set) Gaps() Gaps {
	var gaps Gaps
	for i, earlier := range s {
		later := s[i+1:]
		laterImages := later.Refs()
		for _, gap := range earlier.Gaps {
			supersedes := func(r *Record) bool { return r.supersedes(earlier, gap) }
			if !gap.IsClosedBy(laterImages) && !slices.ContainsFunc(later, supersedes) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// supersedes reports whether r would have an earlier bundle's gap if it were still there. A bundle of other
// inputs, such as one of a single --image, says nothing of it.
func (r *Record) supersedes(earlier *Record, gap Gap) bool {
	if slices.ContainsFunc(r.Gaps, func(own Gap) bool { return own.Repeats(gap) }) {
		return true
	}
	if gap.File == standardInput {
		return slices.Contains(r.Inputs, standardInput) && overlap(r.pipedRepositories(), earlier.pipedRepositories())
	}
	if slices.Contains(r.Inputs, gap.File) {
		return true
	}
	// Every lone folder is recorded as ".", so only the files in it show whether it is the same one.
	return r.readFolderOf(gap.File) && overlap(r.sourceFiles(), earlier.sourceFiles())
}

// standardInput is the file of whatever came through a pipe, so the name alone does not show that it is the same.
const standardInput = "stdin"

func (r *Record) pipedRepositories() map[string]bool {
	repositories := map[string]bool{}
	for _, image := range r.Images {
		if slices.ContainsFunc(image.Origins, func(origin Origin) bool { return origin.File == standardInput }) {
			repositories[image.Ref.Repository()] = true
		}
	}
	return repositories
}

func (r *Record) readFolderOf(file string) bool {
	return slices.ContainsFunc(r.Inputs, func(input string) bool {
		return input == "." || strings.HasPrefix(file, input+"/")
	})
}

// overlap reports whether two sets have a name in common.
func overlap(first, second map[string]bool) bool {
	for name := range first {
		if second[name] {
			return true
		}
	}
	return false
}

// sourceFiles returns the files that call for the record's images, or have its gaps.
func (r *Record) sourceFiles() map[string]bool {
	files := map[string]bool{}
	for _, image := range r.Images {
		for _, origin := range image.Origins {
			files[origin.File] = true
		}
	}
	for _, gap := range r.Gaps {
		files[gap.File] = true
	}
	for file := range files {
		if isFlag := strings.HasPrefix(file, "--"); isFlag {
			delete(files, file)
		}
	}
	return files
}
