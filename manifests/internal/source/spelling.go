package source

import (
	"regexp"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Transport is what the users of skopeo and oc-mirror write before a reference.
const Transport = "docker://"

// Respell returns the name to write for a move, given the name as written. A name with no tag keeps
// none, since "latest" is implied and only the reference's own bytes should change.
func Respell(spelling string, to ref.Ref) string {
	impliesLatest := !HasVersion(spelling) && to.Tag == "latest"
	if impliesLatest && to.Digest == "" {
		return to.Repository()
	}
	return to.String()
}

// RepositoryEnd returns where the tag or digest starts in a reference as written, or its length.
func RepositoryEnd(spelling string) int {
	end := len(spelling)
	for i := end - 1; i >= 0 && spelling[i] != '/'; i-- {
		if spelling[i] == ':' || spelling[i] == '@' {
			end = i
		}
	}
	return end
}

// Repository returns a reference as written, without its tag and digest.
func Repository(spelling string) string { return spelling[:RepositoryEnd(spelling)] }

// HasVersion reports whether a reference as written has a tag or a digest.
func HasVersion(spelling string) bool { return RepositoryEnd(spelling) < len(spelling) }

var fullName = regexp.MustCompile(`(?:^|[^/\w.-]|` + Transport + `)` + // not the host of a URL
	`[\w.-]+\.[a-z]+(?::\d+)?/[\w./-]+(?::\w|@sha256:)`)

// MentionsFullName reports whether some text has an image with its registry, and with a tag or a digest.
func MentionsFullName(text string) bool { return fullName.MatchString(text) }
