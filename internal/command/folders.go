package command

import (
	"os"
)

// cleanUp is a function as an io.Closer.
type cleanUp func() error

func (c cleanUp) Close() error { return c() }

// newFolder returns a private folder that lasts until the command ends.
func (t *terminal) newFolder() (string, error) {
	folder, err := os.MkdirTemp("", "airgap-")
	if err == nil {
		t.opened = append(t.opened, cleanUp(func() error { return os.RemoveAll(folder) }))
	}
	return folder, err
}

// enter changes the working folder until the command ends.
func (t *terminal) enter(folder string) error {
	before, err := os.Getwd()
	if err != nil {
		return err
	}
	t.opened = append(t.opened, cleanUp(func() error { return os.Chdir(before) }))
	return os.Chdir(folder)
}
