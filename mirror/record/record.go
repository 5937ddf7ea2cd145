// Package record describes what a bundle holds, as plain data. It is all that a site knows of the inputs.
package record

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format is the version of the bundle format that this release writes.
const Format = 1

// Record is the table of contents of a bundle. `airgap inspect --json` prints it.
// Once a Set has searched it, its images may be added to, and must not be renamed or moved.
type Record struct {
	Format int `json:"format"`
	// Requires names the features that a reader must have; one that lacks any of them refuses the bundle.
	Requires []string  `json:"requires,omitempty"`
	Images   []Image   `json:"images"`
	Absent   []Absent  `json:"absent,omitempty"`
	Releases []Release `json:"releases,omitempty"`
	Charts   []Chart   `json:"charts,omitempty"`
	Files    []File    `json:"files,omitempty"`
	// AbsentFiles were to be carried, and could not be downloaded.
	AbsentFiles []AbsentFile `json:"absentFiles,omitempty"`
	// Gaps are what the install needs and the bundle may lack. Inputs name what was scanned, as an Origin's
	// File would, which tells whether this bundle supersedes the gaps of an earlier one.
	Gaps   Gaps     `json:"gaps,omitempty"`
	Inputs []string `json:"inputs,omitempty"`
	// Delta is set if the bundle was made against a base. One that repairs a registry may omit nothing.
	Delta bool `json:"delta,omitempty"`
	// Follows is what a delta comes after: the ID of each bundle in its chain, and the Version of each image that
	// an inventory had and that the delta replaces. Order goes by it.
	Follows []string `json:"follows,omitempty"`
	// Omitted are the blobs that a delta leaves out because its base has them.
	Omitted []Omitted `json:"omitted,omitempty"`
	// Patches stand in for further blobs. Their bases are among the Omitted.
	Patches []Patch `json:"patches,omitempty"`

	builtIndex atomic.Value // an *index
}

// Carried returns the files and the charts, as the files that extract writes.
func (r *Record) Carried() []File {
	return slices.Concat(r.Files, ChartFiles(r.Charts))
}

// Attachments returns those of the images and of the charts. One may be there several times.
func (r *Record) Attachments() []Attachment {
	var all []Attachment
	for _, image := range r.Images {
		all = append(all, image.Attachments...)
	}
	for _, chart := range r.Charts {
		all = append(all, chart.Attachments...)
	}
	return all
}

// Image is a need that the bundle meets.
type Image struct {
	Need
	// Digest is that of the manifest in the bundle. It differs from SourceDigest only where an
	// index was trimmed, foreign layers were made ordinary, or the image was built on another.
	Digest       string     `json:"digest"`
	SourceDigest string     `json:"sourceDigest"`
	MediaType    string     `json:"mediaType"`
	Size         int64      `json:"size"`                // of the manifests and blobs that the image is made of
	Platforms    []Platform `json:"platforms,omitempty"` // those that can be pulled; none for an artifact
	// Saved is by how many bytes its patches are smaller than their blobs.
	Saved int64 `json:"saved,omitempty"`
	// Sparse are the children of the index whose manifests are in the bundle and whose blobs are not.
	Sparse      []Sparse     `json:"sparse,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Signers are those whose signatures of SourceDigest were demanded, and found good, when it was bundled.
	Signers []Signer `json:"signers,omitempty"`
	// SourceIndex is the index that they signed, if it has been trimmed. It lets the site check that again.
	SourceIndex []byte `json:"sourceIndex,omitempty"`
}

// IsSparseByChoice reports whether the image lacks platforms that a later bundle may bring under the same digest.
// Those with foreign layers never come that way.
func (i Image) IsSparseByChoice() bool {
	return slices.ContainsFunc(i.Sparse, func(child Sparse) bool { return !child.Foreign })
}

// Sparse is a child of an index that crosses without its blobs.
type Sparse struct {
	Digest   string   `json:"digest"`
	Platform Platform `json:"platform,omitzero"`
	// Foreign is set where the cause is a foreign layer, and not the choice of platforms.
	Foreign bool `json:"foreign,omitempty"`
}

// File is a carried file.
type File struct {
	Name       string `json:"name"`             // a relative path with forward slashes
	Source     string `json:"source,omitempty"` // the URL, if it came from one
	Digest     string `json:"digest"`
	Size       int64  `json:"size"`
	Executable bool   `json:"executable,omitempty"`
	// Private is set if not everyone could read the file. Only its owner can once it is extracted.
	Private bool `json:"private,omitempty"`
}

// Omitted is a blob that the site should have already, and a place where it should be.
type Omitted struct {
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	Source string `json:"source,omitempty"` // a source repository, HOST/PATH, of the base bundle
	Path   string `json:"path,omitempty"`   // a repository in the site's registry, from an inventory
}

// Patch is a blob that makes a layer out of an older one.
type Patch struct {
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	// Base is the digest of the older layer.
	Base      string `json:"base"`
	Layer     string `json:"layer"`
	LayerSize int64  `json:"layerSize"`
}

// Absent is a need that the bundle does not meet.
type Absent struct {
	Need
	Reason string `json:"reason"`
}

// AbsentFile is a file that the bundle was to carry.
type AbsentFile struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Reason string `json:"reason"`
}

// Release is an OpenShift or OKD release whose payload and members are among the images.
type Release struct {
	Version string  `json:"version"`
	Ref     ref.Ref `json:"ref"`
	Digest  string  `json:"digest"`
	// Signatures come from the product's signature store. A cluster needs one to upgrade.
	Signatures [][]byte `json:"signatures,omitempty"`
	// ChosenBy are the questions to the update service that it is an answer to. The site cannot ask them again.
	ChosenBy []string `json:"chosenBy,omitempty"`
}

// Before reports whether the release is older than MAJOR.MINOR. A version with no numbers is taken for a new one.
func (r Release) Before(major, minor int) bool {
	var ownMajor, ownMinor int
	if _, err := fmt.Sscanf(strings.TrimPrefix(r.Version, "v"), "%d.%d", &ownMajor, &ownMinor); err != nil {
		return false
	}
	if ownMajor != major {
		return ownMajor < major
	}
	return ownMinor < minor
}
