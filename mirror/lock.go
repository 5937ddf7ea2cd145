package mirror

import (
	"encoding/json"
	"os"
	"regexp"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
)

// Lock records the digest of everything in a bundle, so that the same bytes can be built after tags have moved.
type Lock struct {
	file pack.Lock
}

const lockFix = "write it with 'airgap bundle --lock', without --locked"

// ReadLock reads what Save wrote.
func ReadLock(path string) (*Lock, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, hint.Errorf("cannot read the lock: %w", err).WithFix(lockFix)
	}
	lock := &Lock{}
	data, err := readJSON(path)
	if err == nil {
		err = lock.parse(data)
	}
	if err != nil {
		return nil, unreadLock(path, err)
	}
	return lock, nil
}

func (l *Lock) parse(data []byte) error {
	if err := json.Unmarshal(data, &l.file); err != nil {
		return err
	}
	return l.file.Validate()
}

func unreadLock(path string, cause error) error {
	return hint.Errorf("%s is not a lock that this airgap reads: %w", path, cause).WithFix(lockFix)
}

// lockKey finds the key that marks a lock. It is not parsed, since one with a merge's conflicts is there to be renewed.
var lockKey = regexp.MustCompile(`(?s)^\s*\{.*"lock"\s*:\s*\d`)

func isLock(path string) bool {
	data, err := readJSON(path)
	return err == nil && lockKey.Match(data)
}

// Save writes the lock, unless the file holds it already or dryRun is set. It reports whether the file differed.
func (l *Lock) Save(path string, dryRun bool) (changed bool, err error) {
	return saveJSON(path, l.file, dryRun)
}

// Resolved returns what WriteOptions.Resolved was.
func (l *Lock) Resolved() map[string]string { return l.file.Resolved }

// Pin makes every tag in the lock resolve as it did then. Call it before anything is read with the client.
func (c *Client) Pin(lock *Lock) {
	c.source.Pin(lock.file.Tags)
}
