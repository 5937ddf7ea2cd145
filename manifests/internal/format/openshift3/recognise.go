package openshift3

// This file tells the files of an OpenShift inventory from all others.

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const (
	// clusterGroup holds every host of a cluster, by openshift-ansible's convention.
	clusterGroup = "OSEv3"
	// mastersGroup is a name that other installers use too, so it needs a second sign.
	mastersGroup = "masters"
)

var (
	// Every inventory has one of these. Most files have none, and a regular expression over each would slow every scan.
	telltales = []string{clusterGroup, "[masters", "masters:", `masters"`, typeVariable}

	iniClusterHeading = regexp.MustCompile(`(?m)(?:^|\r)[ \t]*\[OSEv3(?::\w+)?\]`)
	iniMastersHeading = regexp.MustCompile(`(?m)(?:^|\r)[ \t]*\[masters(?::\w+)?\]`)
	yamlGroupKey      = regexp.MustCompile(`(?m)(?:^|[{,])[ \t]*["']?(?:OSEv3|masters)["']?[ \t]*:`)
	clusterGroupWord  = regexp.MustCompile(`\bOSEv3\b`)
	openShiftSetting  = regexp.MustCompile(`(?m)^[^#;\n]*\b(?:openshift_deployment_type|oreg_url)["']?[ \t]*[=:]`)
)

// recognise tells what a text is, in a folder whose group_vars may be all that mentions OpenShift.
func recognise(content, folder string) ansible.Form {
	if !hasTelltale(content) {
		return ansible.NotInventory
	}
	roots, _ := yamldoc.Parse(content) // INI and broken YAML give no roots
	if len(roots) > 1 {
		return ansible.NotInventory
	}
	if len(roots) == 1 && roots[0].Is(yamldoc.Map) {
		return recogniseMap(roots[0], content, folder)
	}
	switch {
	case iniClusterHeading.MatchString(content):
		return ansible.INIInventory
	case iniMastersHeading.MatchString(content) && isForOpenShift(content, folder):
		return ansible.INIInventory
	case yamlGroupKey.MatchString(content) && clusterGroupWord.MatchString(content):
		return ansible.YAMLInventory // with a fault, which reading it reports
	}
	return ansible.NotInventory
}

func recogniseMap(root *yamldoc.Node, content, folder string) ansible.Form {
	switch {
	case root.Get(typeVariable) != nil:
		return ansible.ExtraVariables
	case hasGroup(root, clusterGroup):
		return ansible.YAMLInventory
	case hasGroup(root, mastersGroup) && isForOpenShift(content, folder):
		return ansible.YAMLInventory
	}
	return ansible.NotInventory
}

func hasTelltale(content string) bool {
	for _, telltale := range telltales {
		if strings.Contains(content, telltale) {
			return true
		}
	}
	return false
}

// hasGroup reports whether a map of groups has one of this name, at any depth.
func hasGroup(groups *yamldoc.Node, name string) bool {
	for key, group := range groups.Entries() {
		if key.Value == name && isGroup(group) {
			return true
		}
		if hasGroup(group.Get("children"), name) {
			return true
		}
	}
	return false
}

func isGroup(n *yamldoc.Node) bool {
	return n.Get("hosts") != nil || n.Get("children") != nil || n.Get("vars") != nil
}

func isForOpenShift(content, folder string) bool {
	return openShiftSetting.MatchString(content) || hasOpenShiftGroupVars(folder)
}

func hasOpenShiftGroupVars(folder string) bool {
	if len(ansible.GroupFiles(folder, clusterGroup)) > 0 {
		return true
	}
	for _, path := range ansible.GroupFiles(folder, ansible.All) {
		if openShiftSetting.MatchString(source.Peek(path).Text) {
			return true
		}
	}
	return false
}

// isOpenShiftFolder reports whether a folder's group_vars and host_vars are for OpenShift, and not for Kubespray, say.
func isOpenShiftFolder(folder string) bool {
	if hasOpenShiftGroupVars(folder) {
		return true
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed shows no inventory
	for _, entry := range entries {
		content := source.Peek(filepath.Join(folder, entry.Name())).Text
		if form := recognise(content, folder); form == ansible.INIInventory || form == ansible.YAMLInventory {
			return true
		}
	}
	return false
}
