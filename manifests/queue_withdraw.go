package manifests

// A file is read by itself before the scan knows what builds it, with which patches and which variables. This file
// withdraws such a reading when the build turns up.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// tentativeWork is the work that takes a file or a node by itself.
type tentativeWork struct {
	byFile map[string][]*work // by source.Identity
	// unindexed are those that byFile lacks. Most scans build nothing, and need no identities.
	unindexed []tentativeFile
	byNode    []tentativeNode
	// builders gives the work that has built a file, by the file's identity.
	builders map[string]*work
	// changed is set if the results of the scan have to be put together again.
	changed bool
}

type tentativeFile struct {
	*work
	path string
}

type tentativeNode struct {
	*work
	node *yamldoc.Node
}

func (t *tentativeWork) add(w *work, subject source.Subject) {
	if subject.Path != "" {
		w.withdrawn = t.isBuilt(subject.Path)
		t.unindexed = append(t.unindexed, tentativeFile{w, subject.Path})
	}
	if subject.Node != nil {
		t.byNode = append(t.byNode, tentativeNode{w, subject.Node})
	}
}

func (t *tentativeWork) isBuilt(path string) bool {
	if len(t.builders) == 0 {
		return false
	}
	builder := t.builders[source.Identity(path)]
	return builder != nil && !builder.withdrawn
}

// take returns the work on a file, which is then no longer tentative.
func (t *tentativeWork) take(path string) []*work {
	if t.byFile == nil {
		t.byFile = map[string][]*work{}
	}
	for _, file := range t.unindexed {
		identity := source.Identity(file.path)
		t.byFile[identity] = append(t.byFile[identity], file.work)
	}
	t.unindexed = nil
	identity := source.Identity(path)
	taken := t.byFile[identity]
	delete(t.byFile, identity)
	return taken
}

// confirm keeps the reading of a file for good. It reports whether there is one.
func (t *tentativeWork) confirm(path string) bool { return len(t.take(path)) > 0 }

// withdrawFor withdraws the work on the files that some work has built.
func (t *tentativeWork) withdrawFor(builder *work) {
	t.changed = t.changed || len(builder.found.Used) > 0
	if t.builders == nil {
		t.builders = map[string]*work{}
	}
	for _, file := range builder.found.Built {
		t.builders[source.Identity(file.Path)] = builder
		for _, w := range t.take(file.Path) {
			w.withdraw(builder)
			t.changed = true
		}
	}
}

// withdraw spares an installer that led to the builder. One that a bootstrap made lies in what it installs.
func (w *work) withdraw(builder *work) {
	if w == builder || w.isInstaller() && w.leadsTo(builder) {
		return
	}
	w.withdrawn = true
	for _, child := range w.children {
		child.withdraw(builder)
	}
}

func (w *work) isWithdrawn() bool { return w.withdrawn }

func (w *work) isInstaller() bool {
	tentative, ok := w.request.(source.Tentative)
	return ok && tentative.Subject().Node != nil
}

func (w *work) leadsTo(other *work) bool {
	for other != nil && other != w {
		other = other.parent
	}
	return other == w
}

// dropWithdrawn puts env.SoFar together again, without the withdrawn work and what was found in used parts.
func (q *queue) dropWithdrawn() {
	if !q.tentative.changed {
		return
	}
	used := q.usedParts()
	for _, tentative := range q.tentative.byNode {
		if !tentative.withdrawn && used.Has(tentative.node) {
			tentative.withdraw(nil)
		}
	}
	q.done = slices.DeleteFunc(q.done, (*work).isWithdrawn)
	var all source.Found
	for _, w := range q.done {
		all.Merge(&w.found)
	}
	all.Findings = slices.DeleteFunc(all.Findings, func(f *source.Finding) bool { return used.Has(f.Node) })
	all.Gaps = slices.DeleteFunc(all.Gaps, func(gap *source.Gap) bool { return used.Has(gap.Node) })
	all.Objects = slices.DeleteFunc(all.Objects, func(o *source.Object) bool { return used.Has(o.Node) })
	*q.env.SoFar = all
	q.tentative.changed = false
}

func (q *queue) usedParts() *yamldoc.Parts {
	used := &yamldoc.Parts{}
	for _, w := range q.done {
		if w.withdrawn {
			continue
		}
		for _, node := range w.found.Used {
			used.Add(node)
		}
	}
	return used
}
