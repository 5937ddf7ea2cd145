package ansible

import "github.com/airgap-tools/airgap/manifests/internal/source"

// Form is the kind of file that a part of an inventory is. Those that have hosts come first.
type Form int

// The forms.
const (
	NotInventory Form = iota
	INIInventory
	YAMLInventory
	ExtraVariables  // a map of variables, as for ansible-playbook -e
	FolderVariables // a file under group_vars or host_vars
)

// Part is a file that belongs to an inventory, which is read once all of its parts are known.
type Part struct {
	File *source.File
	Form Form
	// Base is the folder of the inventory.
	Base string
}

// AddTo reads the part into an inventory.
func (p Part) AddTo(inventory *Inventory, parser Parser) error {
	switch p.Form {
	case FolderVariables:
		return nil // ReadFolders adds it
	case INIInventory:
		return inventory.ReadINI(p.File)
	}
	root, err := parser.Parse(p.File)
	if err != nil {
		return err
	}
	if p.Form == ExtraVariables {
		inventory.AddExtra(p.File, root)
		return nil
	}
	return inventory.ReadYAML(p.File, root)
}
