package fields

// This file reads the status of a pod that was dumped from a cluster. It tells which digest each tag stood for.

import (
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// statusLists gives the status of each list of containers.
var statusLists = []struct{ spec, status string }{
	{"containers", "containerStatuses"},
	{"initContainers", "initContainerStatuses"},
	{"ephemeralContainers", "ephemeralContainerStatuses"},
}

// addRunningImages adds the digests that an object's containers run. declared are the object's findings so far.
func (w *walker) addRunningImages(object *yamldoc.Node, declared []*source.Finding) {
	for _, list := range statusLists {
		for _, status := range object.Get("status", list.status).Items() {
			container := containerNamed(object.Get("spec", list.spec), status.Text("name"))
			if finding := findingAt(container.Get("image"), declared); finding != nil {
				w.addRunningImage(finding, status)
			}
		}
	}
}

func containerNamed(containers *yamldoc.Node, name string) *yamldoc.Node {
	for _, container := range containers.Items() {
		if container.Text("name") == name {
			return container
		}
	}
	return nil
}

func findingAt(value *yamldoc.Node, findings []*source.Finding) *source.Finding {
	for _, finding := range findings {
		if value != nil && finding.Node == value {
			return finding
		}
	}
	return nil
}

// addRunningImage passes over a bare ID, which is that of an image that was loaded onto the node.
func (w *walker) addRunningImage(declared *source.Finding, status *yamldoc.Node) {
	running, err := ref.Parse(strings.TrimPrefix(status.Text("imageID"), "docker-pullable://"))
	if err != nil || running.Digest == "" || declared.Ref.Digest != "" {
		return
	}
	// The ID names whichever registry the node first had the image from. A mirror keeps the end of a name.
	if !strings.HasSuffix(running.Path, path.Base(declared.Ref.Path)) {
		return
	}
	w.out.Add(&source.Finding{
		Ref:      ref.Ref{Host: declared.Ref.Host, Path: declared.Ref.Path, Digest: running.Digest},
		Origin:   w.file.Origin(status.Get("imageID").Line(), "running", describe("container", status)),
		Likely:   declared.Likely || running.Repository() != declared.Ref.Repository(),
		Observed: true,
		Object:   declared.Object,
		Pod:      declared.Pod,
	})
}
