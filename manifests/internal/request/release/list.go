package release

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// pauseMember is the member that OpenShift gives CRI-O as its pause image.
	pauseMember = "pod"
	// maxTag is the length of the longest tag that registries take.
	maxTag = 128
)

// release is a version and its members.
type release struct {
	version string
	members []member
	origin  record.Origin

	// The rest is unset for one that was read from a file.
	payload      ref.Ref
	digest       string
	architecture string // as payload tags spell it: x86_64, aarch64, multi
	kubeVirt     bool
	chosenBy     string
}

type member struct {
	name  string
	image ref.Ref
	line  int
}

func (r *release) hasPayload() bool { return r.digest != "" }

func list(releases []*release, out *source.Found) {
	for _, r := range releases {
		sameVersion := withVersion(releases, r.version)
		if r.hasPayload() {
			r.listPayload(out)
		} else if !slices.ContainsFunc(sameVersion, (*release).hasPayload) {
			out.Gapf(record.GapSourceMissing, r.origin,
				"this names the members of %s, but not the payload image, which an install needs too", r.version).
				WithFix("add it with --release").
				Unless("*release:" + r.version + "*")
		}
		for _, m := range r.members {
			out.Add(r.memberFinding(m, sameVersion))
		}
	}
}

func withVersion(releases []*release, version string) []*release {
	var same []*release
	for _, r := range releases {
		if r.version == version {
			same = append(same, r)
		}
	}
	return same
}

func (r *release) listPayload(out *source.Found) {
	finding := &source.Finding{
		Ref:    r.payload,
		Origin: r.origin,
		Roles:  []record.Role{{Kind: record.RoleRelease, Release: r.version}},
	}
	finding.Origin.Rule = "release"
	finding.Origin.Detail = "payload of " + r.version
	if r.payload.Tag == "" {
		finding.Tags = []string{tag(r.version, r.architecture)}
	}
	out.Add(finding)

	isBootImage := func(m member) bool { return m.name == kubeVirtMember }
	if r.kubeVirt && !slices.ContainsFunc(r.members, isBootImage) {
		out.Gapf(record.GapUnsupported, r.origin,
			"release %s names no KubeVirt boot image for %s", r.version, r.architecture).
			WithFix("remove kubeVirtContainer, and add the boot image that you use to additionalImages")
	}
	isThis := func(listed record.Release) bool { return listed.Ref == r.payload }
	if !slices.ContainsFunc(out.Releases, isThis) {
		out.Releases = append(out.Releases, record.Release{Version: r.version, Ref: r.payload, Digest: r.digest})
	}
	listed := &out.Releases[slices.IndexFunc(out.Releases, isThis)]
	if r.chosenBy != "" && !slices.Contains(listed.ChosenBy, r.chosenBy) {
		listed.ChosenBy = append(listed.ChosenBy, r.chosenBy)
	}
}

func (r *release) memberFinding(m member, sameVersion []*release) *source.Finding {
	finding := &source.Finding{
		Ref:    m.image,
		Origin: r.origin,
		Roles:  []record.Role{{Kind: record.RoleMember, Release: r.version, Name: m.name}},
	}
	finding.Origin.Rule = "release-member"
	finding.Origin.Detail = m.name + " of " + r.version
	finding.Origin.Line = cmp.Or(m.line, r.origin.Line)
	if m.name == pauseMember {
		role := record.Role{Kind: record.RolePause, Runtime: runtimes.CRIO, Release: r.version}
		finding.Roles = append(finding.Roles, role)
	}
	if m.image.Digest != "" {
		finding.Tags = r.memberTags(m, sameVersion)
	}
	return finding
}

// memberTags returns VERSION-ARCHITECTURE-NAME and VERSION-NAME. The payloads of one version for several
// architectures keep their members in one repository, and a registry collects what a tag has moved away
// from. So each member has a tag that no other payload can want, and only some get the short one.
func (r *release) memberTags(m member, sameVersion []*release) []string {
	longIsFree := r.architecture != ""
	shortIsFree := r.hasShortTags()
	for _, other := range sameVersion {
		if other.hasRival(m) {
			longIsFree = longIsFree && other.architecture != r.architecture
			shortIsFree = shortIsFree && !other.hasShortTags()
		}
	}
	tags := []string{ref.DigestTag(m.image.Digest)}
	if longIsFree {
		tags = []string{tag(r.version, r.architecture, m.name)}
	}
	if shortIsFree {
		tags = append(tags, tag(r.version, m.name))
	}
	return tags
}

// hasRival reports whether r has another image under the name of m, in the same repository.
func (r *release) hasRival(m member) bool {
	for _, own := range r.members {
		samePlace := own.name == m.name && own.image.Repository() == m.image.Repository()
		if samePlace && own.image.Digest != m.image.Digest {
			return true
		}
	}
	return false
}

func (r *release) hasShortTags() bool {
	return slices.Contains([]string{"x86_64", "multi", ""}, r.architecture)
}

var notInTag = regexp.MustCompile(`^[.-]|[^\w.-]`)

// tag joins the parts that are not empty into a valid tag.
func tag(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	joined := notInTag.ReplaceAllString(strings.Join(parts, "-"), "_")
	return joined[:min(len(joined), maxTag)]
}
