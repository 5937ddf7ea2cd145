// Package cache is the folder in which airgap keeps, between runs, what it could also do without. So a failure to
// read or write it is never an error.
package cache

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

const (
	// keptFor outlasts the time between two monthly runs.
	keptFor = 35 * 24 * time.Hour
	// pruneEvery keeps a large cache from slowing each run.
	pruneEvery = 24 * time.Hour
	// prunedName is the file whose time says when the cache was last pruned.
	prunedName = "pruned"
)

// Dir is a cache, or a folder in one. The zero value keeps nothing.
type Dir string

// Default returns the user's cache. A service with no home has none.
func Default() Dir {
	base, _ := os.UserCacheDir()
	return Dir(base).Sub("airgap")
}

// Sub returns a folder in d. It need not exist.
func (d Dir) Sub(name string) Dir { return Dir(d.Path(name)) }

// Path returns that of an entry, or "" if d keeps nothing.
func (d Dir) Path(name string) string {
	if d == "" {
		return ""
	}
	return filepath.Join(string(d), name)
}

// Make creates the folder, for its owner alone. It reports whether the folder is there.
func (d Dir) Make() bool { return os.MkdirAll(string(d), 0o700) == nil }

// Use reports whether there is an entry, and keeps Prune from it for another while.
func (d Dir) Use(name string) bool {
	err := os.Chtimes(d.Path(name), time.Time{}, time.Now())
	return d != "" && !errors.Is(err, os.ErrNotExist)
}

// Read returns an entry, or nil. The caller must check it, since a power cut may have left it short.
func (d Dir) Read(name string) []byte {
	if !d.Use(name) {
		return nil
	}
	data, _ := os.ReadFile(d.Path(name))
	return data
}

// Write stores a small entry.
func (d Dir) Write(name string, data []byte) {
	if d.Make() {
		_ = os.WriteFile(d.Path(name), data, 0o600)
	}
}

// Prune removes the entries of d's folders that have not been used for long.
func (d Dir) Prune() {
	if last, err := os.Stat(d.Path(prunedName)); err == nil && time.Since(last.ModTime()) < pruneEvery {
		return
	}
	folders, _ := os.ReadDir(string(d))
	for _, folder := range folders {
		d.Sub(folder.Name()).RemoveOlderThan(keptFor)
	}
	if len(folders) > 0 {
		d.Write(prunedName, nil)
	}
}

// RemoveOlderThan removes the entries of d that have not been used for some time.
func (d Dir) RemoveOlderThan(age time.Duration) {
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.RemoveAll(d.Path(entry.Name()))
		}
	}
}
