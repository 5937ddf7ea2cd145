package fields

// This file reads the maps that Kubernetes, OpenShift, OLM and Kustomize define, wherever they stand.

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// visitedMap is a map that the search has come to.
type visitedMap struct {
	*walker
	node *yamldoc.Node
	kind string
}

// readDefinedMap records the images that an API defines in a map, and reports whether that leaves nothing to search.
func (w *walker) readDefinedMap(n *yamldoc.Node) bool {
	m := visitedMap{walker: w, node: n, kind: n.Text("kind")}
	applyAll(declaredFieldRules, m)
	return applyFirst(wholeMapRules, m)
}

// declaredFieldRules read single fields. All that apply do so, and the rest of the map is searched as usual.
var declaredFieldRules = []searchRule[visitedMap]{
	{
		name:   "pod-spec",
		reason: "Resources of every kind embed a pod's spec, and the kubelet pulls whatever its containers name.",
		when:   func(m visitedMap) bool { return hasAnyField(m.node, containerLists...) },
		then:   visitedMap.readContainers,
		example: example{
			input:   `containers: [{name: shop, image: shop}]`,
			image:   "docker.io/library/shop:latest",
			certain: true,
		},
	},
	{
		name:   "image-volume",
		reason: "The kubelet pulls the image of a volume too.",
		when:   func(m visitedMap) bool { return m.node.Get("volumes") != nil },
		then:   visitedMap.readVolumes,
		example: example{
			input:   `volumes: [{name: model, image: {reference: acme/model}}]`,
			image:   "docker.io/acme/model:latest",
			certain: true,
		},
	},
	{
		name:   "related-images",
		reason: "OLM has an operator list every image that it may pull.",
		when:   func(m visitedMap) bool { return m.parentName() == "relatedImages" && !m.isOpenShiftReference() },
		then: func(m visitedMap) {
			m.addDeclared(m.node.Get("image"), origin{rule: "related-images", detail: m.node.Text("name")}, lenient)
			if m.node.Get("image") != nil {
				m.done[m.node.Get("name")] = true // a label, however much it looks like an image
			}
		},
		example: example{
			input:   `relatedImages: [{name: "quay.io/acme/proxy:old", image: acme/proxy}]`,
			image:   "docker.io/acme/proxy:latest",
			certain: true,
		},
	},
}

// wholeMapRules read a map in full. The first that applies decides, and nothing else in the map is searched.
var wholeMapRules = []searchRule[visitedMap]{
	{
		name:    "build-target",
		reason:  "An OpenShift build pushes to this image.",
		when:    func(m visitedMap) bool { return m.kind == dockerImageKind && m.parentName() == "to" },
		then:    ignore[visitedMap],
		example: example{input: `to: {kind: DockerImage, name: "quay.io/acme/shop:1.2"}`},
	},
	{
		name:   "docker-image",
		reason: "OpenShift's streams and builds name an image in a registry in this way.",
		when:   func(m visitedMap) bool { return m.kind == dockerImageKind },
		then:   func(m visitedMap) { m.addDeclared(m.node.Get("name"), origin{rule: "docker-image"}, lenient) },
		example: example{
			input:   `from: {kind: DockerImage, name: acme/shop}`,
			image:   "docker.io/acme/shop:latest",
			certain: true,
		},
	},
	{
		name:    "image-stream",
		reason:  "This names a stream in the cluster. Its parameters are filled in so that none is taken for an image.",
		when:    func(m visitedMap) bool { return m.isStreamReference() && m.node.Get("name") != nil },
		then:    func(m visitedMap) { m.fillParameters(wholeValue(m.node.Get("name"))) },
		example: example{input: `from: {kind: ImageStreamTag, name: "ruby:3.1"}`},
	},
	{
		name:   "image-override",
		reason: "Flux and Argo CD embed Kustomize's list of images, in which the name is a key to match by.",
		when:   visitedMap.isImageOverride,
		then:   visitedMap.readImageOverride,
		example: example{
			input: `images: [{name: acme/shop, newName: quay.io/acme/shop, newTag: "1.2"}]`,
			image: "quay.io/acme/shop:1.2",
		},
	},
}

const dockerImageKind = "DockerImage"

func (m visitedMap) isStreamReference() bool {
	return m.kind == "ImageStreamTag" || m.kind == "ImageStreamImage"
}

func (m visitedMap) isOpenShiftReference() bool {
	return m.kind == dockerImageKind || m.isStreamReference()
}

var (
	containerLists = []string{"containers", "initContainers", "ephemeralContainers"}
	workloadKinds  = newWordSet(`Pod PodTemplate Deployment StatefulSet DaemonSet ReplicaSet ReplicationController
		Job CronJob`)
)

// strictness is strict in the kinds from which the kubelet gets an image as it is written.
func (m visitedMap) strictness() strictness {
	if m.object == nil || m.nesting > 0 {
		return lenient
	}
	if !workloadKinds[m.object.Node.Text("kind")] {
		return lenient
	}
	return strict
}

func (m visitedMap) readContainers() {
	var pod *source.Pod
	if m.node.Get("containers").Is(yamldoc.List) {
		pod = &source.Pod{Object: m.object, File: m.file, Spec: m.node}
	}
	if pod != nil && m.nesting == 0 {
		m.out.Pods = append(m.out.Pods, pod)
	}
	for _, list := range containerLists {
		for _, container := range m.node.Get(list).Items() {
			m.readContainer(container, pod)
		}
	}
}

func (m visitedMap) readContainer(container *yamldoc.Node, pod *source.Pod) {
	level := m.strictness()
	// A custom resource may split a container's image over several fields, which valueRules put together.
	if level == lenient && hasAnyField(container, "tag", "imageTag", "version") {
		return
	}
	image := container.Get("image")
	m.addDeclared(image, origin{rule: "pod-spec", detail: describe("container", container), pod: pod}, level)
	if level == lenient {
		return
	}
	if image.Is(yamldoc.List) {
		m.failImageIsList(image)
	}
	if strings.HasPrefix(container.Value, "image:") {
		m.failContainerIsText(container)
	}
}

func (m visitedMap) readVolumes() {
	var pod *source.Pod
	// The rule for pod specs has just read the same map.
	if last := len(m.out.Pods) - 1; last >= 0 && m.out.Pods[last].Spec == m.node {
		pod = m.out.Pods[last]
	}
	for _, volume := range m.node.Get("volumes").Items() {
		from := origin{rule: "image-volume", detail: describe("volume", volume), pod: pod}
		m.addDeclared(volume.Get("image", "reference"), from, m.strictness())
	}
}

// describe returns such as `container "api"`, or "" for a thing with no name.
func describe(what string, n *yamldoc.Node) string {
	name := n.Text("name")
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%s %q", what, name)
}

func (m visitedMap) isImageOverride() bool {
	if m.parentName() != "images" || m.node.Get("name") == nil {
		return false
	}
	return hasAnyField(m.node, "newName", "newTag")
}

func (m visitedMap) readImageOverride() {
	r := &reference{}
	nameNode := m.node.Get("newName")
	if nameNode.Empty() {
		nameNode = m.node.Get("name")
		r.override = &overrideField{parent: m.node, path: keyPath{"newName"}}
	}
	name := wholeValue(nameNode)
	r.pieces = []piece{name}
	if tag := m.node.Get("newTag"); !tag.Empty() {
		r.pieces = append(r.pieces, afterSeparator(":", wholeValue(tag))...)
	}
	if digest := m.node.Get("digest"); !digest.Empty() {
		r.pieces = append(r.pieces, afterSeparator("@", wholeValue(digest))...)
	}
	if spelling := spell(r.pieces); !source.HasVersion(spelling) {
		m.gapNoTag(name, spelling)
		return
	}
	m.addUnlessPlaceholder(r, origin{at: name, rule: "image-override"})
}

// skipTriggeredContainers passes over the containers of a DeploymentConfig whose image comes from an image stream.
func (w *walker) skipTriggeredContainers(object *yamldoc.Node) {
	podSpec := object.Get("spec", "template", "spec")
	for _, trigger := range object.Get("spec", "triggers").Items() {
		for _, name := range trigger.Get("imageChangeParams", "containerNames").Items() {
			w.skipStreamImage(podSpec, name.Value)
		}
	}
}

func (w *walker) skipStreamImage(podSpec *yamldoc.Node, containerName string) {
	for _, list := range containerLists {
		for _, container := range podSpec.Get(list).Items() {
			if container.Text("name") == containerName && !hasHost(container.Text("image")) {
				w.done[container.Get("image")] = true
			}
		}
	}
}
