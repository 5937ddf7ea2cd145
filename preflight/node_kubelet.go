package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/record"
)

// kubeletSetting returns a setting of the kubelet's configuration file, or nil.
func (c *nodeChecker) kubeletSetting(key string) *yamldoc.Node {
	content, _, _ := c.node.Read("/var/lib/kubelet/config.yaml")
	documents, _ := yamldoc.Parse(content)
	if len(documents) == 0 {
		return nil
	}
	return documents[0].Get(key)
}

func (c *nodeChecker) staticPodFolder() string {
	return cmp.Or(c.kubeletSetting("staticPodPath").Text(), "/etc/kubernetes/manifests")
}

// checkStaticPods looks for copies. The kubelet reads every file that is not hidden, whatever its ending.
func (c *nodeChecker) checkStaticPods() {
	folder := c.staticPodFolder()
	names, _ := c.node.List(folder)
	// A copy's name is as a rule the original's with something added, so the shortest is taken for the original.
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	originals := map[string]string{} // the file of each pod
	for _, name := range names {
		content, isFile, _ := c.node.Read(folder + "/" + name)
		if !isFile || strings.HasPrefix(name, ".") {
			continue
		}
		pod := staticPodName(content)
		switch {
		case runtimes.IsBackup(name):
			c.addStrayPod(folder, name,
				"is a backup, and the kubelet reads it like any static pod, so it can bring an old image back")
		case originals[pod] != "":
			c.addStrayPod(folder, name,
				"defines the same static pod as "+originals[pod]+", so the kubelet may run either's image")
		case pod != "":
			originals[pod] = name
		}
	}
}

// staticPodName returns NAMESPACE/NAME, or "" if a file does not start with a Pod.
func staticPodName(content string) string {
	documents, _ := yamldoc.Parse(content)
	if len(documents) == 0 || documents[0].Text("kind") != "Pod" {
		return ""
	}
	return documents[0].Text("metadata", "namespace") + "/" + documents[0].Text("metadata", "name")
}

func (c *nodeChecker) addStrayPod(folder, name, fault string) {
	path := c.node.Path(folder + "/" + name)
	c.report.add(Problem{
		Code:    BackupFile,
		Message: path + " " + fault,
		Fix:     "move it out of " + folder,
		Origins: []record.Origin{{File: path, Rule: "static-pod"}},
	})
}
