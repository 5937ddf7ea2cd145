package mirror

// This file names the SBOMs and attestations in bundles as files.

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const attestationsFolder = "attestations"

// statementKinds name a file by a part of its predicate type or its media type. The first that matches counts.
var statementKinds = []struct{ part, kind string }{
	{"spdx", "spdx"},
	{"cyclonedx", "cyclonedx"},
	{"syft", "syft"},
	{"provenance", "provenance"},
	{"vex", "vex"},
	{"vuln", "vulnerabilities"},
}

// attestationFiles returns one for each layer of the attachments that are no signatures, and of the attestations that
// BuildKit puts in an index.
func attestationFiles(ctx context.Context, set store.Set) ([]record.File, error) {
	var files []record.File
	for _, bundle := range set {
		folder := "" // attachments follow their image or chart
		for _, item := range store.Items(bundle) {
			if err := item.Read(ctx); err != nil {
				return nil, store.Damaged(item.Name, err)
			}
			if item.Attachment == nil {
				version := cmp.Or(item.Source.Tag, ref.DigestTag(item.Digest.String()))
				folder = path.Join(attestationsFolder, ref.HostPath(item.Source.Host), item.Source.Path, version)
			}
			files = append(files, attestationsOf(item, folder)...)
		}
	}
	return files, nil
}

func attestationsOf(item *store.Item, folder string) []record.File {
	var files []record.File
	for _, manifest := range item.Manifests {
		platform, isInIndex := attestedPlatform(item, manifest)
		isAttached := item.Attachment != nil && path.Ext(item.Attachment.Tag) != ".sig" && !manifest.IsSignature()
		if !isInIndex && !isAttached {
			continue
		}
		for _, layer := range manifest.Layers() {
			name := path.Join(folder, platform, attestationName(manifest, layer))
			files = append(files, record.File{Name: name, Digest: layer.Digest.String(), Size: layer.Size})
		}
	}
	return files
}

// attestedPlatform returns OS-ARCH if a manifest is an index's attestation of one of its platforms.
func attestedPlatform(item *store.Item, manifest *oci.Manifest) (string, bool) {
	children := item.Root().Children
	for _, child := range children {
		if child.Digest != manifest.Digest || oci.Attests(child) == "" {
			continue
		}
		for _, subject := range children {
			if subject.Digest == oci.Attests(child) {
				return unsafeInName.ReplaceAllString(oci.PlatformOf(subject).String(), "-"), true
			}
		}
		return "", true
	}
	return "", false
}

var unsafeInName = regexp.MustCompile(`\W`)

func attestationName(manifest *oci.Manifest, layer v1.Descriptor) string {
	types := strings.ToLower(strings.Join([]string{
		layer.Annotations["predicateType"],
		layer.Annotations["in-toto.io/predicate-type"],
		manifest.Annotations[oci.SigstorePredicate],
		manifest.ArtifactType,
		layer.MediaType,
	}, " "))
	kind := "attachment"
	for _, known := range slices.Backward(statementKinds) {
		if strings.Contains(types, known.part) {
			kind = known.kind
		}
	}
	_, hex, _ := strings.Cut(oci.Short(layer.Digest), ":")
	name := kind + "-" + hex
	for _, syntax := range []string{"json", "xml"} {
		if strings.Contains(layer.MediaType, syntax) {
			return name + "." + syntax
		}
	}
	return name
}
