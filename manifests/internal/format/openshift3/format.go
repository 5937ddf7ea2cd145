// Package openshift3 works out the images that openshift-ansible pulls for an inventory of OKD or OpenShift
// 3.11, and points the inventory at the site's registry.
//
// What the playbooks install, and how they name each image, is data in components.yaml.
package openshift3

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format reads inventories with their group_vars and host_vars.
// The version is that of the playbooks, and Patch must have accepted it.
func Format(env *source.Env, version string) source.Format {
	r := &reader{env: env, version: version}
	return source.Format{File: r.take}
}

type reader struct {
	env     *source.Env
	version string
	// folders holds a func() bool for each folder, which looks once whether that has an inventory.
	folders sync.Map
}

func (r *reader) take(file *source.File, out *source.Found) bool {
	p := r.classify(file)
	if p.Form == ansible.NotInventory {
		return false
	}
	out.Ask(&request{reader: r, parts: []ansible.Part{p}})
	return true
}

func (r *reader) classify(file *source.File) ansible.Part {
	base, inVarsFolder := ansible.Base(file.Path)
	if inVarsFolder && r.hasInventory(base) {
		return ansible.Part{File: file, Form: ansible.FolderVariables, Base: base}
	}
	if file.Binary {
		return ansible.Part{Form: ansible.NotInventory}
	}
	folder := filepath.Dir(file.Path)
	return ansible.Part{File: file, Form: recognise(file.Text, folder), Base: folder}
}

// hasInventory is isOpenShiftFolder, asked once for all the files in a folder's group_vars and host_vars.
func (r *reader) hasInventory(folder string) bool {
	look := sync.OnceValue(func() bool { return isOpenShiftFolder(folder) })
	first, _ := r.folders.LoadOrStore(folder, look)
	return first.(func() bool)()
}

// request reads inventories. It is a batch, since one inventory may be spread over many files.
type request struct {
	*reader
	parts []ansible.Part
}

func (r *request) Key() string { return "openshift-ansible" }

func (r *request) Stage() source.Stage { return source.Clusters }

func (r *request) Join(later source.Request) { r.parts = append(r.parts, later.(*request).parts...) }

func (r *request) Resolve(_ context.Context, _ *source.Env, out *source.Found) error {
	r.readParts(r.parts, out)
	return nil
}
