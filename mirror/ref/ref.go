// Package ref parses image references and maps them to their names in a site's registry.
package ref

import (
	// The reference grammar accepts only the digest algorithms that are linked in.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/distribution/reference"

	"github.com/airgap-tools/airgap/internal/redact"
)

// Ref is an image reference in the runtimes' normal form. It has a tag, a digest or both.
type Ref struct {
	Host   string // with its port, if any
	Path   string
	Tag    string
	Digest string
}

// Parse reads a reference as a container runtime does: "nginx" is "docker.io/library/nginx:latest".
func Parse(s string) (Ref, error) {
	named, err := reference.ParseNormalizedNamed(s)
	if err != nil {
		return Ref{}, &parseError{text: s, cause: err}
	}
	r := Ref{Host: reference.Domain(named), Path: reference.Path(named)}
	if tagged, ok := named.(reference.Tagged); ok {
		r.Tag = tagged.Tag()
	}
	if digested, ok := named.(reference.Digested); ok {
		r.Digest = digested.Digest().String()
	}
	if r.Tag == "" && r.Digest == "" {
		r.Tag = "latest"
	}
	return r, nil
}

// parseError is worded only on demand, since a scan tries many values that are no images.
type parseError struct {
	text  string
	cause error
}

func (e *parseError) Error() string {
	return fmt.Sprintf("%q is not an image reference: %s", redact.Text(e.text), whyInvalid(e.text, e.cause))
}

// whyInvalid says more than the parser does, which has one message for most mistakes.
func whyInvalid(s string, err error) string {
	switch {
	case s == "":
		return "it is empty"
	case strings.Contains(s, "://"):
		return "a reference has no URL scheme"
	case redact.HasLogin(s):
		return "a reference has no login"
	case strings.ContainsAny(s, " \t\r\n"):
		return "it contains white space"
	case strings.Contains(err.Error(), "lowercase"): // the parser tells this only in its message
		return "the repository must be in lower case"
	case strings.Contains(s, "@"):
		return "expected [HOST/]PATH[:TAG]@sha256: and 64 hexadecimal digits"
	case errors.Is(err, reference.ErrReferenceInvalidFormat):
		return "expected [HOST/]PATH[:TAG][@DIGEST]"
	}
	return err.Error()
}

// String returns the normal form.
func (r Ref) String() string {
	if r == (Ref{}) {
		return ""
	}
	s := r.Repository()
	if r.Tag != "" {
		s += ":" + r.Tag
	}
	if r.Digest != "" {
		s += "@" + r.Digest
	}
	return s
}

// Repository returns HOST/PATH.
func (r Ref) Repository() string { return r.Host + "/" + r.Path }

// Version returns what a runtime asks the registry for: the digest if there is one, else the tag.
func (r Ref) Version() string {
	if r.Digest != "" {
		return r.Digest
	}
	return r.Tag
}

// Internal reports whether the name exists only inside a node or a cluster, where no mirror can help.
func (r Ref) Internal() bool {
	// Podman files local builds under localhost. With a port, that is a real registry.
	if r.Host == "localhost" {
		return true
	}
	name, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		name = r.Host
	}
	return strings.HasSuffix(name, ".svc") || strings.HasSuffix(name, ".cluster.local")
}

// Compare orders references by their normal form.
func Compare(a, b Ref) int { return strings.Compare(a.String(), b.String()) }

// MarshalText returns the normal form.
func (r Ref) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText parses a reference.
func (r *Ref) UnmarshalText(text []byte) error {
	parsed, err := Parse(string(text))
	*r = parsed
	return err
}

// IsHost reports whether a runtime takes the first part of a name for a registry host.
func IsHost(part string) bool { return part == "localhost" || strings.ContainsAny(part, ".:") }

// DigestTag returns the tag for an image known only by digest, which a registry might otherwise collect.
// It is not "sha256-<hex>", since that tag holds the image's referrers.
func DigestTag(digest string) string {
	const maxDigits = 64 // all of a SHA-256; a whole SHA-512 would be too long for a tag
	_, hex, _ := strings.Cut(digest, ":")
	return "digest-" + hex[:min(len(hex), maxDigits)]
}
