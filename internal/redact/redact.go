// Package redact takes the secrets out of addresses, so that they can be printed and recorded.
package redact

import (
	"net/url"
	"strings"
)

// URL returns only the scheme, host and path of a URL, since any other part may hold a login or a signature.
// Nothing is shown of a URL that does not parse.
func URL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "the URL"
	}
	public := url.URL{Scheme: parsed.Scheme, Host: parsed.Host, Path: parsed.Path}
	return public.String()
}

// Address is for a name that may or may not be a URL, such as a chart's. A URL loses its login and its query.
// Anything else stays as the user wrote it: a path, ALIAS/NAME, or an oci:// reference.
func Address(address string) string {
	if strings.HasPrefix(address, "oci://") {
		return address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return address
	}
	parsed.User = nil
	parsed.RawQuery = ""
	return parsed.String()
}
