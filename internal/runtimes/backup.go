package runtimes

import (
	"path/filepath"
	"regexp"
)

const (
	// backupWords come from editors, package managers, patch and people.
	backupWords = `bak|bkp|bk|backup|old|orig|save|saved|copy|sw[op]|tmp|disabled|` +
		`rpmsave|rpmnew|rpmorig|dpkg-\w+|ucf-\w+`
	numberOrDate = `\d[\d._:T-]*`
)

var backupPattern = regexp.MustCompile(`(?i)` + anyOf(
	`~$`,     // Ansible's copies, and those of several editors
	`^#.*#$`, // Emacs's unsaved changes
	`[._-](?:`+backupWords+`)(?:[._-]?`+numberOrDate+`)?$`, // crio.conf.bak, crio.conf.old-2
	`\.(?:conf|ya?ml|json)[._-]`+numberOrDate+`$`,          // crio.conf.2024-01-01
))

// IsBackup reports whether a file's name is that of a backup copy.
func IsBackup(path string) bool { return backupPattern.MatchString(filepath.Base(path)) }
