package mirror

import (
	"cmp"
	"regexp"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Chart is a packaged Helm chart to carry.
type Chart struct {
	Name, Version string
	Source        string
	Archive       []byte // the .tgz
	// Ref is the source's name of a chart that was fetched, under which it loads. Artifact names by digest the
	// manifest of one from a registry, which then crosses as it is there, with its signatures.
	Ref, Artifact ref.Ref
	Provenance    []byte // the .prov file of any other, if it has one
}

// File is a file, a folder or a URL to carry.
type File struct {
	Source string
	Name   string // in the bundle; by default the last part of the source
	SHA256 string // what it must hash to, in hexadecimal; optional
	CopyOf string // the address that a file on this host was fetched from, for the record; optional
}

// lastFileOption splits a file's spec into what comes before its last option, and that option's name or checksum.
var lastFileOption = regexp.MustCompile(`^(.+)(?:#name=(.+)|[@#,](?i:sha256)[:=](\w*))$`)

// ParseFile reads PATH or URL, which #name=NAME and @sha256:HEX may follow.
func ParseFile(spec string) File {
	file := File{Source: spec}
	for {
		match := lastFileOption.FindStringSubmatch(file.Source)
		if match == nil {
			return file
		}
		file.Source = match[1]
		if name := match[2]; name != "" {
			file.Name = name
			continue
		}
		// An empty checksum, as from an unset variable, must fail and not pass for none.
		file.SHA256 = cmp.Or(match[3], "empty")
	}
}
