package archive

import (
	"errors"
	"os"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
)

// lockJournal opens the journal of the bundle at path, and takes the lock that lets one run at a time write it.
func lockJournal(path string) (*os.File, error) {
	journal, err := safefile.OpenLocked(path+journalSuffix, 0o666)
	if errors.Is(err, safefile.ErrLocked) {
		return nil, hint.Errorf("another airgap is writing %s", path).
			WithFix("wait for it to finish, or choose another name")
	}
	if err != nil {
		return nil, hint.Errorf("cannot write %s: %w", path, safefile.Cause(err)).
			WithFix("give -o a file in a folder that exists and that you may write to")
	}
	return journal, nil
}
