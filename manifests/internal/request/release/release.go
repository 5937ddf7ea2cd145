// Package release lists the images of OpenShift and OKD releases: a payload and the members that it names.
package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Request is the fact that an input calls for a release.
type Request struct {
	Payload ref.Ref
	Origin  record.Origin
	// KubeVirt asks for the boot image of hosted control planes too.
	KubeVirt bool
}

// release is a version and its members. It has no payload if it was read from a file.
type release struct {
	version      string
	members      []member
	origin       record.Origin
	payload      ref.Ref
	from         ref.Ref // where the payload is read
	kubeVirt     bool
	digest       string
	architecture string // as payload tags spell it: x86_64, aarch64, multi
}

type member struct {
	name  string
	image ref.Ref
	line  int
}

const (
	// pauseMember is the member that OpenShift gives CRI-O as its pause image.
	pauseMember = "pod"
	// maxTag is the length of the longest tag that registries take.
	maxTag = 128
)

// Check returns an error if a value of --release is not a reference.
func Check(name string) error {
	const example = "quay.io/openshift-release-dev/ocp-release:"
	name = strings.TrimPrefix(name, "docker://")
	if bareVersion.MatchString(name) {
		return fmt.Errorf("--release %s is a version, which does not tell the product or the architecture\n  hint: name the payload, as in %s%s-x86_64", name, example, strings.TrimPrefix(name, "v"))
	}
	if _, err := ref.Parse(name); err != nil {
		return fmt.Errorf("--release: %w\n  hint: name the payload, as in %s4.18.1-x86_64", err, example)
	}
	return nil
}

var bareVersion = regexp.MustCompile(`^v?\d+\.\d+[\w.+-]*$`)

// Format reads the payloads that --release and other inputs name, image-references files, and
// the folders that `oc adm release extract` makes.
func Format(env *source.Env, payloads []string) source.Format {
	return source.Format{
		Folder: func(folder source.Input, out *source.Found) bool { return readFolder(env, folder, out) },
		File:   readFile,
		Finish: func(all *source.Found) {
			var requests []Request
			for _, name := range payloads {
				payload, _ := ref.Parse(strings.TrimPrefix(name, "docker://")) // Check has passed it
				requests = append(requests, Request{Payload: payload, Origin: record.Origin{File: "--release"}})
			}
			// No edit changes a payload.
			if !env.Rereading {
				list(slices.Concat(fetchAll(env, append(requests, source.Facts[Request](all)...), all), source.Facts[*release](all)), all)
			}
		},
	}
}

func fetchAll(env *source.Env, requests []Request, all *source.Found) []*release {
	releases, errs := make([]*release, len(requests)), make([]error, len(requests))
	var group errgroup.Group // the client limits the requests in flight
	for i, request := range requests {
		group.Go(func() error {
			releases[i], errs[i] = fetch(env, request)
			return nil
		})
	}
	_ = group.Wait() // errs has the errors
	all.Errors = append(all.Errors, slices.DeleteFunc(errs, func(err error) bool { return err == nil })...)
	return slices.DeleteFunc(releases, func(r *release) bool { return r == nil })
}

func list(releases []*release, all *source.Found) {
	for _, r := range releases {
		if r.digest != "" {
			r.listPayload(all)
		} else if !slices.ContainsFunc(releases, func(o *release) bool { return o.version == r.version && o.digest != "" }) {
			all.Notef(source.Warning, "%s names the members of %s, but not the payload image, which an install needs too\n  hint: add it with --release", r.origin, r.version)
		}
		for _, m := range r.members {
			origin := r.origin
			origin.Rule, origin.Detail, origin.Line = "release-member", m.name+" of "+r.version, cmp.Or(m.line, origin.Line)
			f := &source.Finding{Ref: m.image, Origin: origin, Roles: []record.Role{{Kind: record.RoleMember, Release: r.version, Name: m.name}}}
			if m.name == pauseMember {
				f.Roles = append(f.Roles, record.Role{Kind: record.RolePause, Runtime: runtimes.CRIO, Release: r.version})
			}
			if m.image.Digest != "" {
				f.Tags = r.memberTags(m, releases)
			}
			all.Add(f)
		}
	}
}

func (r *release) listPayload(all *source.Found) {
	f := &source.Finding{Ref: r.payload, Origin: r.origin, Roles: []record.Role{{Kind: record.RoleRelease, Release: r.version}}}
	f.Origin.Rule, f.Origin.Detail = "release", "payload of "+r.version
	if r.payload.Tag == "" {
		f.Tags = []string{tag(r.version, r.architecture)}
	}
	all.Add(f)
	if r.kubeVirt && !slices.ContainsFunc(r.members, func(m member) bool { return m.name == kubeVirtMember }) {
		all.Notef(source.Warning, "%s: release %s names no KubeVirt boot image for %s", r.origin, r.version, r.architecture)
	}
	if !slices.ContainsFunc(all.Releases, func(o record.Release) bool { return o.Ref == r.payload }) {
		all.Releases = append(all.Releases, record.Release{Version: r.version, Ref: r.payload, Digest: r.digest})
	}
}

// memberTags returns VERSION-ARCHITECTURE-NAME and VERSION-NAME. The payloads of one version for several
// architectures keep their members in one repository, and a registry collects what a tag has moved away
// from. So each member has a tag that no other payload can want, and only some get the short one.
func (r *release) memberTags(m member, releases []*release) []string {
	rivalled := func(competes func(*release) bool) bool {
		return slices.ContainsFunc(releases, func(other *release) bool {
			return other.version == r.version && competes(other) && slices.ContainsFunc(other.members, func(o member) bool {
				return o.name == m.name && o.image.Repository() == m.image.Repository() && o.image.Digest != m.image.Digest
			})
		})
	}
	tags := []string{tag(r.version, r.architecture, m.name)}
	if r.architecture == "" || rivalled(func(o *release) bool { return o.architecture == r.architecture }) {
		tags[0] = ref.DigestTag(m.image.Digest)
	}
	if r.hasShortTags() && !rivalled((*release).hasShortTags) {
		tags = append(tags, tag(r.version, m.name))
	}
	return tags
}

func (r *release) hasShortTags() bool {
	return r.architecture == "x86_64" || r.architecture == "multi" || r.architecture == ""
}

var notInTag = regexp.MustCompile(`^[.-]|[^\w.-]`)

func tag(parts ...string) string {
	s := notInTag.ReplaceAllString(strings.Join(slices.DeleteFunc(parts, func(p string) bool { return p == "" }), "-"), "_")
	return s[:min(len(s), maxTag)]
}
