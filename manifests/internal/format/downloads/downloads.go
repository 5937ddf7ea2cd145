// Package downloads reads a list of URLs to carry, one a line, such as the files.list that kubespray generates.
package downloads

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format takes a list in a folder only by its name, since most lists of links are for people.
func Format() source.Format { return source.Format{File: read} }

var (
	usualName = regexp.MustCompile(`(?i)(?:^|[._-])files\.list$`)
	// start has comments, and then a line with only an address.
	start = regexp.MustCompile(`^(?:\s|#.*\n)*https?://\S+[ \t\r]*(?:\n|$)`)
)

func read(file *source.File, out *source.Found) bool {
	if !file.Given && !usualName.MatchString(file.Base()) || !start.MatchString(file.Text) {
		return false
	}
	for i, line := range strings.Split(file.Text, "\n") {
		address := strings.TrimSpace(line)
		at := file.Origin(i+1, "", "")
		switch {
		case address == "" || strings.HasPrefix(address, "#"):
		case fetch.IsWebAddress(address) && !strings.ContainsAny(address, " \t{"):
			wanted.Download(address, "", at, out)
		default:
			out.Errorf("%s: this line is not a URL", at).
				WithFix("write one on each line, and start any other line with #")
		}
	}
	return true
}
