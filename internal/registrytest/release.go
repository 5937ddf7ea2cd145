package registrytest

import (
	"encoding/json"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Release describes a stand-in for an OpenShift release.
type Release struct {
	Version string
	// Content is the repository of the members, HOST/PATH, and Members are their names.
	Content string
	Members []string
	// Platforms are those of the payload and of each member. Several make indexes, as in a multi-architecture release.
	Platforms []string
}

// SeedRelease is Seed for a payload and its members; a name on this registry's own host is pushed as it is.
// It returns the payload's digest, and each member's reference by name.
func (r *Registry) SeedRelease(payload string, release Release) (digest string, members map[string]string, err error) {
	members, err = r.seedMembers(release)
	if err != nil {
		return "", nil, err
	}
	references, err := release.imageReferences(members)
	if err != nil {
		return "", nil, err
	}
	repository, tag, err := r.placeOf(payload)
	if err != nil {
		return "", nil, err
	}
	image := release.baseImage()
	image.Labels = map[string]string{"io.openshift.release": release.Version}
	image.Layers = []Layer{
		{Files: map[string]string{"usr/bin/cluster-version-operator": "stand-in\n"}},
		{Files: map[string]string{"release-manifests/image-references": string(references)}},
	}
	digest, err = r.Push(repository, tag, image)
	return digest, members, err
}

// seedMembers pushes the members with no tags, as Red Hat's payloads name them only by digest.
func (r *Registry) seedMembers(release Release) (map[string]string, error) {
	members := map[string]string{}
	for _, name := range release.Members {
		repository, _, err := r.placeOf(release.Content)
		if err != nil {
			return nil, err
		}
		image := release.baseImage()
		image.Salt = release.Version + " " + name
		digest, err := r.Push(repository, "", image)
		if err != nil {
			return nil, err
		}
		members[name] = release.Content + "@" + digest
	}
	return members, nil
}

// placeOf returns where in this registry a name of a release goes.
func (r *Registry) placeOf(name string) (repository, tag string, err error) {
	if path, isOwn := strings.CutPrefix(name, r.Host+"/"); isOwn {
		repository, tag, _ = strings.Cut(path, ":")
		return repository, tag, nil
	}
	source, err := ref.Parse(name)
	if err != nil {
		return "", "", err
	}
	return mirrorPath(source), source.Tag, nil
}

func (release Release) baseImage() Image {
	return Image{Platforms: release.Platforms, Single: len(release.Platforms) == 1, Docker: true}
}

// imageReferences returns the file in which a payload lists its members.
func (release Release) imageReferences(members map[string]string) ([]byte, error) {
	var tags []any
	for _, name := range release.Members {
		from := map[string]string{"kind": "DockerImage", "name": members[name]}
		tags = append(tags, map[string]any{"name": name, "from": from})
	}
	stream := map[string]any{
		"kind":       "ImageStream",
		"apiVersion": "image.openshift.io/v1",
		"metadata":   map[string]string{"name": release.Version},
		"spec":       map[string]any{"tags": tags},
	}
	return json.MarshalIndent(stream, "", "  ")
}
