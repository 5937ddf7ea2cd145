package record

import (
	"net/url"
	"strings"
)

// ServedAt returns the path at which 'airgap serve' has a download, or "" for any other file.
func (f File) ServedAt() string {
	if strings.HasPrefix(f.Name, "git/") {
		return ""
	}
	return ServedAt(f.Source)
}

// ServedAt returns /files/HOST/PATH for a web address, or "" for any other text.
func ServedAt(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return ""
	}
	return "/files/" + parsed.Host + parsed.Path
}
