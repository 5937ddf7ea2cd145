package source

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Finding is an image, the place that calls for it, and the way to point that place elsewhere.
type Finding struct {
	Ref ref.Ref
	// Source is the upstream image, where a format knows better than Env.Source.
	Source ref.Ref
	// Spelling is the name as written. It is empty for an image that is implied.
	Spelling string
	Origin   record.Origin
	Likely   bool
	Roles    []record.Role
	Tags     []string
	// Catalog and Recipe are those of a record.Need.
	Catalog *record.Catalog
	Recipe  *record.Recipe
	// Unconfirmed is set for a likely image that only its shape speaks for: no key, host or command.
	Unconfirmed bool
	// Prefixed is set where another value, such as a registry, goes before the one that has the name.
	Prefixed bool
	// Optional is set for an image that a chart renders only with other values.
	Optional bool
	// Default is set for a pause image that is a runtime's built-in one, rather than named in its config.
	Default bool
	// Observed is set for the digest that a pod was seen to run. Its repository follows that of the pod's spec.
	Observed bool
	// Archive is the path of the archive or layout that holds the image, if that is what calls for it.
	Archive string

	// Place is nil where there is nothing to edit. Findings that move together share one.
	Place Place
	// Owner is that of the file, if it was rendered. A move then goes to the owner, and not to Place.
	Owner Owner

	// Node is the value that names the image, where there is one; Object and Pod are what it is part of.
	Node   *yamldoc.Node
	Object *Object
	Pod    *Pod
}

// Editable reports whether the inputs hold something that can be changed to move the image.
func (f *Finding) Editable() bool { return f.Place != nil }

// Object is a Kubernetes object.
type Object struct {
	File *File
	Node *yamldoc.Node
	// These are kept beside Node, since a look into it parses its document again.
	APIVersion, Kind, Namespace, Name string
}

// NewObject returns the object that is at a node of a file.
func NewObject(file *File, node *yamldoc.Node) *Object {
	return &Object{
		File:       file,
		Node:       node,
		APIVersion: node.Text("apiVersion"),
		Kind:       node.Text("kind"),
		Namespace:  node.Text("metadata", "namespace"),
		Name:       node.Text("metadata", "name"),
	}
}

// Is reports whether the object is of a kind, in any version of an API group.
func (o *Object) Is(group, kind string) bool {
	return o.Kind == kind && strings.HasPrefix(o.APIVersion, group+"/")
}

// Origin returns where the object starts.
func (o *Object) Origin() record.Origin { return o.File.Origin(o.Node.Line(), "", "") }

// Pod is a pod spec, in an object of any kind.
type Pod struct {
	Object *Object // nil in a file that holds no object
	File   *File
	Spec   *yamldoc.Node
}

// Chart is a Helm chart that is among the inputs.
type Chart struct {
	Name, Version string
	Source        string // the path, relative to the input given, or the address that it came from
	Path          string // the same, as this host reaches it
	Archive       []byte // the chart as a .tgz
	// Indirect is set for a chart that an installer or another chart asks for, which takes no values from flags.
	Indirect bool
	// Fetched is nil for a chart that is among the inputs themselves.
	Fetched *fetch.Chart
}

// Attachment is a file that a list names.
type Attachment struct {
	Source string // a URL, or a path on this host
	Name   string // in a bundle
	SHA256 string // in hexadecimal, or ""
}

// Cluster says that the inputs install a version of Kubernetes with kubeadm.
type Cluster struct {
	Version string // such as 1.30.3
	Origin  record.Origin
	// Pause is the image that kubeadm lists.
	Pause ref.Ref
}

// Socket says that a kubelet talks to the runtime at this address.
type Socket struct {
	Address string
	Origin  record.Origin
}
