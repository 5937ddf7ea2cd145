package rewrite

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/safefile"
)

// readCertificates returns the certificates in PEM files, and nothing else that they hold, such as a key.
func readCertificates(paths []string) (string, error) {
	var all []byte
	for _, path := range paths {
		content, err := runtimes.Disk{}.ReadText(path)
		if err != nil {
			return "", hint.Errorf("cannot read the CA file %s: %w", path, safefile.Cause(err)).
				WithDefaultFix("--ca-file takes the certificate of the authority that signed the registry's")
		}
		certificates := onlyCertificates([]byte(content))
		if len(certificates) == 0 {
			return "", hint.Errorf("%s holds no PEM certificate", path).
				WithFix("convert a binary one with: openssl x509 -inform der -in %s -out ca.pem", path)
		}
		all = append(all, certificates...)
	}
	return string(all), nil
}

// onlyCertificates returns the blocks of a PEM text that are valid certificates.
func onlyCertificates(content []byte) []byte {
	var certificates []byte
	for {
		block, rest := pem.Decode(content)
		if block == nil {
			return certificates
		}
		if _, err := x509.ParseCertificate(block.Bytes); err == nil && block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
		content = rest
	}
}

// readLogin returns the login that an auth file has for the registry. Without a path there is none.
func readLogin(path, registry string) (runtimes.Login, error) {
	if path == "" {
		return runtimes.Login{}, nil
	}
	unusable := func(cause error) error {
		return hint.Errorf("cannot use %s: %w", path, cause).WithDefaultFix(
			"make the file for an account that can only pull: skopeo login --authfile %s %s", path, registry)
	}
	content, err := runtimes.Disk{}.ReadText(path)
	if err != nil {
		return runtimes.Login{}, unusable(safefile.Cause(err))
	}
	login, err := runtimes.FindLogin(content, registry)
	if err != nil {
		return runtimes.Login{}, unusable(err)
	}
	if login.IsZero() {
		return login, unusable(fmt.Errorf("it has no login for %s (a credential helper does not count)", registry))
	}
	// `echo user:password | base64` leaves a line end, which a runtime would send.
	login.Password = strings.TrimRight(login.Password, "\r\n")
	return login, nil
}
