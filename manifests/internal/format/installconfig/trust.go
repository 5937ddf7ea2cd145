package installconfig

import (
	"encoding/pem"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const trustKey = "additionalTrustBundle"

func (c config) addCertificates(site source.Site, edits *source.Edits) {
	old := c.root.Text(trustKey)
	if site.CA == "" && old == "" {
		edits.Notef(source.Info, "%s has no %s; if a private CA signed the certificate of %s, add --ca-file",
			c.Label(), trustKey, site.Registry)
	}
	added := missingCertificates(site.CA, old)
	if added == "" {
		return
	}
	// Spliced into the value, they keep its style and its way of ending.
	if end := len(strings.TrimRight(old, "\n")); end > 0 {
		edits.YAML(c.File).Splice(c.root.Get(trustKey), end, end, "\n"+strings.TrimSuffix(added, "\n"))
		return
	}
	// At the end of a file with no last line end, a block cannot end in one either.
	if !strings.HasSuffix(c.Text, "\n") {
		added = strings.TrimSuffix(added, "\n")
	}
	edits.YAML(c.File).Put(c.root, added, trustKey)
}

// missingCertificates returns the PEM blocks of wanted that present lacks, each once.
func missingCertificates(wanted, present string) string {
	known := certificates(present)
	var missing []string
	for _, certificate := range certificates(wanted) {
		if !slices.Contains(known, certificate) && !slices.Contains(missing, certificate) {
			missing = append(missing, certificate)
		}
	}
	return strings.Join(missing, "")
}

// certificates returns the PEM blocks of a text, each in one spelling.
func certificates(text string) []string {
	var blocks []string
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		blocks = append(blocks, string(pem.EncodeToMemory(block)))
	}
	return blocks
}
