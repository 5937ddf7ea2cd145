package archive

import (
	"errors"
	"os"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
)

// lockJournal opens the journal of the bundle at path, and takes the lock that lets one run at a time write it.
func lockJournal(path string) (*os.File, error) {
	for {
		journal, err := os.OpenFile(path+journalSuffix, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, hint.Errorf("cannot write %s: %w", path, safefile.Cause(err)).
				WithFix("give -o a file in a folder that exists and that you may write to")
		}
		if !tryLock(journal) {
			_ = journal.Close()
			return nil, hint.Errorf("another airgap is writing %s", path).
				WithFix("wait for it to finish, or choose another name")
		}
		// The run that held the lock may have removed the file meanwhile.
		named, err := stillHasName(journal)
		if err != nil {
			return nil, errors.Join(err, journal.Close())
		}
		if named {
			return journal, nil
		}
		_ = journal.Close()
	}
}

func stillHasName(file *os.File) (bool, error) {
	held, err := file.Stat()
	if err != nil {
		return false, err
	}
	named, err := os.Stat(file.Name())
	return err == nil && os.SameFile(held, named), nil
}

// removeJournal holds the lock until the name is gone, except on Windows, which removes no open file.
func removeJournal(journal *os.File) {
	err := os.Remove(journal.Name())
	_ = journal.Close()
	if err != nil {
		_ = os.Remove(journal.Name())
	}
}
