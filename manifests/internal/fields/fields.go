// Package fields finds images in any YAML or JSON, by the shapes of values and the names of keys.
//
// Each decision is made by a list of named rules. In the order in which a search meets them:
//
//	rules.yaml             what is known of one product; package operators adds its own in the same format
//	declaredFieldRules     fields that an API defines as images, such as a container's
//	wholeMapRules          maps that an API defines in full, such as an entry of Kustomize's "images"
//	lineRules              what a line of a script or of settings holds
//	argumentRules          the name under which a word of a command line stands
//	keyRules               what a key says about its value
//	shapeRules             how much a value alone looks like an image
//	valueRules             what a value is, given its key, its shape and its neighbours
//
// A value that is only part of an image goes on to these:
//
//	repositoryRules        whether a "repository" starts an image
//	prefixRules            where the path before a name is written
//	registryRules          where the registry is written
//	tagRules               where the tag is written
//	nameResultRules        what becomes of an image that was put together around an "image"
//	repositoryResultRules  the same, around a "repository"
//
// evidence.go keeps passwords from these rules, and marks the images that only their shape speaks for.
//
// To change what counts as an image, add a rule to one of the lists, most often to valueRules. Give it a name, a
// reason and an example. TestRules runs every example, and fails unless that very rule decides it. So it also tells
// you if the new rule takes away the example of an older one.
package fields

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Finder searches documents. It is safe for concurrent use.
type Finder struct {
	// Object is shown each document and each Kubernetes object first. What it takes is not searched.
	Object func(*source.File, *yamldoc.Node, *source.Found) bool

	// Halves returns the values of an object that are part of a name which is put together later. They are not read.
	Halves func(*source.Object) []*yamldoc.Node
	// Users are the rules from the user's files.
	Users Rules

	products Rules
}

// New returns a finder with its own product rules, those of operators, and those in the user's files.
// A user's rule replaces any other of its name.
func New(operators Rules, files ...*source.File) (*Finder, error) {
	builtIn, err := builtInRules()
	if err != nil {
		return nil, err
	}
	users, err := loadUsersRules(files)
	if err != nil {
		return nil, err
	}
	return &Finder{products: overlay(users, slices.Concat(operators, builtIn)), Users: users}, nil
}

// Search adds the images in some documents of a file to out.
func (f *Finder) Search(file *source.File, roots []*yamldoc.Node, out *source.Found) {
	w := newWalker(f, file, out)
	for _, root := range roots {
		if root.Kind == yamldoc.Scalar {
			w.searchText(entry{piece: piece{text: root.Value, node: root}, kind: fileEntry})
		} else {
			w.searchDocument(root)
		}
	}
	out.Findings = slices.DeleteFunc(out.Findings, w.isPartOfAnother)
}

// LooksLikeImage reports whether s is more likely an image than a path, an address or a word.
func LooksLikeImage(s string) bool {
	if imageLikelihood(s) < plausible || isAddress(s) {
		return false
	}
	return source.HasVersion(s) || onRegistry(s)
}
