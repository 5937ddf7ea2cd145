package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Installer is an object, or an entry in a file, that has Flux, Argo CD or their like install something.
// Embedded in a request, it gives that its Key and makes it Tentative.
type Installer struct {
	Kind, Namespace, Name string
	File                  *File
	Node                  *yamldoc.Node
	// Origin is kept beside Node, which only one goroutine may look into.
	Origin record.Origin
	// OnlyLists is set for an entry in another mirroring tool's list. A rewrite changes nothing for its sake.
	OnlyLists bool
}

// NewInstaller returns the installer that a Kubernetes object is.
func NewInstaller(file *File, object *yamldoc.Node) *Installer {
	installer := NewEntry(file, object, object.Text("kind"), object.Text("metadata", "name"))
	installer.Namespace = object.Text("metadata", "namespace")
	return installer
}

// NewEntry returns an installer that is no Kubernetes object, such as a "release" in a helmfile.
func NewEntry(file *File, node *yamldoc.Node, kind, name string) *Installer {
	return &Installer{Kind: kind, Name: name, File: file, Node: node, Origin: file.Origin(node.Line(), "", "")}
}

// NewListing is NewEntry for an installer that OnlyLists.
func NewListing(file *File, node *yamldoc.Node, kind, name string) *Installer {
	installer := NewEntry(file, node, kind, name)
	installer.OnlyLists = true
	return installer
}

// String returns the installer as messages name it.
func (i *Installer) String() string { return strings.TrimSpace(i.Kind + " " + i.Name) }

// Key implements Request. Two installers that read alike are still edited in two places.
func (i *Installer) Key() string { return fmt.Sprintf("installer %p", i) }

// Subject implements Tentative.
func (i *Installer) Subject() Subject { return Subject{Node: i.Node} }

// Is reports whether two installers are the same object of a cluster.
func (i *Installer) Is(other *Installer) bool {
	return i.Kind == other.Kind && i.Namespace == other.Namespace && i.Name == other.Name
}

// InstallsItself reports whether the installer has come out of what it installs, as one that a bootstrap made does.
func (i *Installer) InstallsItself() bool {
	for _, above := range i.File.Installers() {
		if above.Is(i) {
			return true
		}
	}
	return false
}

// Installers returns those that led to a file, the outermost first.
func (f *File) Installers() []*Installer {
	switch {
	case f.DecodedFrom != nil:
		return f.DecodedFrom.Installers()
	case f.InstalledBy != nil:
		return append(f.InstalledBy.File.Installers(), f.InstalledBy)
	default:
		return nil
	}
}

// IsOnlyListed reports whether a file has come from an installer that OnlyLists.
func (f *File) IsOnlyListed() bool {
	return slices.ContainsFunc(f.Installers(), func(i *Installer) bool { return i.OnlyLists })
}
