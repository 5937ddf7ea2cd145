package runtimes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// UseAttachments is the key that makes CRI-O look for sigstore signatures beside an image.
const UseAttachments = "use-sigstore-attachments"

// SignatureStores is the folder registries.d, which says where CRI-O looks for an image's signatures. Unlike the
// policy, it goes by the name that is contacted, after any mirror rule.
type SignatureStores struct {
	// Folder is the node's path. It need not exist.
	Folder string
	scopes map[string]signatureStore // "" is the default
}

type signatureStore struct {
	Attachments *bool  `yaml:"use-sigstore-attachments"`
	Lookaside   string `yaml:"lookaside"`
	Sigstore    string `yaml:"sigstore"` // the older name of lookaside
	file        string
}

// SignatureStores reads the node's registries.d.
func (n Node) SignatureStores() (*SignatureStores, error) {
	stores := &SignatureStores{Folder: "/etc/containers/registries.d", scopes: map[string]signatureStore{}}
	if _, exists := n.List(rootContainers + "/registries.d"); exists {
		stores.Folder = rootContainers + "/registries.d"
	}
	for _, name := range n.dropIns(stores.Folder, ".yaml") {
		if err := stores.read(n, name); err != nil {
			return nil, FileError(n.Path(name), err, "correct it; CRI-O pulls nothing with this file")
		}
	}
	return stores, nil
}

func (s *SignatureStores) read(n Node, name string) error {
	var file struct {
		Default *signatureStore           `yaml:"default-docker"`
		Scopes  map[string]signatureStore `yaml:"docker"`
	}
	if err := n.readYAML(name, &file); err != nil {
		return err
	}
	scopes := map[string]signatureStore{}
	maps.Copy(scopes, file.Scopes)
	if file.Default != nil {
		scopes[""] = *file.Default
	}
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		if other := s.FileOf(scope); other != "" {
			return fmt.Errorf("%s has settings in %s too", cmp.Or(scope, "default-docker"), other)
		}
		store := scopes[scope]
		store.file = name
		s.scopes[scope] = store
	}
	return nil
}

// FileOf returns the node's path of the one file that may speak of a scope, or "" if none does yet.
func (s *SignatureStores) FileOf(scope string) string { return s.scopes[scope].file }

// UsesAttachments reports whether CRI-O looks for an image's signatures in its repository.
func (s *SignatureStores) UsesAttachments(image ref.Ref) bool {
	for _, scope := range scopesOf(image) {
		if setting := s.scopes[scope].Attachments; setting != nil {
			return *setting
		}
	}
	return false
}

// Lookaside returns the URL of the web server or folder that has an image's other signatures, or "".
func (s *SignatureStores) Lookaside(image ref.Ref) string {
	for _, scope := range scopesOf(image) {
		if url := cmp.Or(s.scopes[scope].Lookaside, s.scopes[scope].Sigstore); url != "" {
			return url
		}
	}
	return ""
}
