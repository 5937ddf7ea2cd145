// Package listing lists everything in a bundle for the people and the tools that approve a crossing.
package listing

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The kinds of item.
const (
	kindImage      = "image"
	kindAttachment = "attachment"
	kindChart      = "chart"
	kindFile       = "file"
)

// item is one thing that crosses.
type item struct {
	kind       string
	name       string
	version    string
	digest     string
	size       int64
	platforms  string
	source     string
	reason     string
	packageURL string
	signers    []record.Signer
}

// Role says in words what an image is to the install.
func Role(r record.Role) string {
	switch r.Kind {
	case record.RolePause:
		return "the pause image of " + cmp.Or(r.Runtime, "the nodes")
	case record.RoleKubeadm:
		return "kubeadm's " + cmp.Or(r.Name, "image")
	case record.RoleRelease:
		return "the payload of release " + r.Release
	case record.RoleMember:
		return r.Name + " in release " + r.Release
	case record.RoleCatalog:
		return "a catalog of operators"
	case record.RoleOperator:
		return "part of the operator " + r.Name
	case record.RoleOperatorManifests:
		return "the manifests of the operator " + r.Name
	case record.RoleGraphData:
		return "the data of the update service"
	}
	return string(r.Kind)
}

func items(rec *record.Record) []item {
	all := imagesAndAttachments(rec.Images)
	all = append(all, chartsAndFiles(rec)...)
	for _, release := range rec.Releases {
		all = append(all, releaseSignatures(release)...)
	}
	return all
}

// imagesAndAttachments lists each attachment once, after the first image that has it.
func imagesAndAttachments(images []record.Image) []item {
	var all []item
	listed := map[string]bool{}
	for _, image := range images {
		all = append(all, imageItem(image))
		for _, attachment := range image.Attachments {
			attached := attachmentItem(image.Ref, attachment)
			if !listed[attached.name] {
				listed[attached.name] = true
				all = append(all, attached)
			}
		}
	}
	return all
}

func imageItem(image record.Image) item {
	var reasons []string
	for _, role := range image.Roles {
		reasons = append(reasons, Role(role))
	}
	for _, origin := range image.Origins {
		reasons = append(reasons, "needed by "+origin.String())
	}
	return item{
		kind:       kindImage,
		name:       image.Ref.String(),
		version:    image.Ref.Version(),
		digest:     image.Digest,
		size:       image.Size,
		platforms:  record.JoinPlatforms(image.Platforms),
		source:     image.Ref.Repository() + "@" + image.SourceDigest,
		reason:     strings.Join(reasons, "; "),
		packageURL: packageURL(image),
		signers:    image.Signers,
	}
}

// packageURL returns the purl by which scanners know an image.
func packageURL(image record.Image) string {
	repository := image.Ref.Repository()
	qualifiers := url.Values{"repository_url": {repository}}
	if image.Ref.Tag != "" {
		qualifiers.Set("tag", image.Ref.Tag)
	}
	return "pkg:oci/" + path.Base(repository) + "@" + url.QueryEscape(image.Digest) + "?" + qualifiers.Encode()
}

func attachmentItem(subject ref.Ref, attachment record.Attachment) item {
	source := subject.Repository() + "@" + attachment.Digest
	name := source
	if attachment.Tag != "" {
		name = subject.Repository() + ":" + attachment.Tag
	}
	// cosign's tags end in .sig, .att or .sbom.
	tagSuffix := strings.TrimPrefix(path.Ext(attachment.Tag), ".")
	return item{
		kind:   kindAttachment,
		name:   name,
		digest: attachment.Digest,
		size:   attachment.Size,
		source: source,
		reason: cmp.Or(attachment.ArtifactType, tagSuffix, "artifact") + " attached to " + subject.String(),
	}
}

func chartsAndFiles(rec *record.Record) []item {
	notes := map[string]string{} // by digest
	for _, blob := range rec.Omitted {
		notes[blob.Digest] = "; its bytes crossed in an earlier bundle"
	}
	var all []item
	for _, chart := range rec.Charts {
		all = append(all, item{
			kind:    kindChart,
			name:    chart.Name,
			version: chart.Version,
			digest:  chart.Digest,
			size:    chart.Size,
			source:  cmp.Or(chart.Source, "local"),
			reason:  "named as an input" + notes[chart.Digest],
			signers: chart.Signers,
		})
		for _, attachment := range chart.Attachments {
			all = append(all, attachmentItem(chart.Ref, attachment))
		}
	}
	for _, file := range rec.Files {
		all = append(all, item{
			kind:   kindFile,
			name:   file.Name,
			digest: file.Digest,
			size:   file.Size,
			source: cmp.Or(file.Source, "local"),
			reason: "named as a file to carry" + notes[file.Digest],
		})
	}
	return all
}

func releaseSignatures(release record.Release) []item {
	var all []item
	for i, signature := range release.Signatures {
		all = append(all, item{
			kind:   kindAttachment,
			name:   fmt.Sprintf("signature-%d of release %s", i+1, release.Version),
			digest: digest.FromBytes(signature).String(),
			size:   int64(len(signature)),
			source: "signature store",
			reason: "a cluster needs it to upgrade to " + release.Ref.String(),
		})
	}
	return all
}
