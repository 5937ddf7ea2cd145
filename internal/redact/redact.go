// Package redact takes the secrets out of addresses and text, so that they can be printed and recorded.
//
// URL and Address are for one address, Message for airgap's own sentences, and Text for what others wrote.
package redact

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// Hidden stands in text where a secret was.
const Hidden = "(hidden)"

// sureHost is a host that cannot be taken for a version, as in CHART@1.0.
const sureHost = `(?:[\w.-]+\.[a-zA-Z]{2,}|\d+\.\d+\.\d+\.\d+|\[[\da-fA-F:.]+\]|localhost)`

var (
	scheme = regexp.MustCompile(`^(?:[\w+.-]+::)?[a-zA-Z][\w+.-]*://`)
	// Logins are typed without escapes, so a password may hold any character, "/" and "@" too.
	startsWithSureHost = regexp.MustCompile(`^` + sureHost + `(?::\d+)?(?:[/?#]|$)`)
	startsWithAnyHost  = regexp.MustCompile(`^[\w.-]+(?::\d+)?(?:[/?#]|$)`)
	startsWithUser     = regexp.MustCompile(`^[^/:]*:`)
	hostAfterLogin     = regexp.MustCompile(`^(?:` + sureHost + `(?:[^\w.-]|\.?$)|[\w-]+:\d+\b|[a-zA-Z][\w-]*/|` +
		`(?:tcp|unix)\()`) // as in MySQL's USER:PASSWORD@tcp(HOST)
	digest = regexp.MustCompile(`^sha\d+:`)
)

// URL returns only the scheme, host and path of a URL, since any other part may hold a login or a signature.
// The URL need not parse.
func URL(address string) string {
	public := Address(address)
	if end := strings.IndexAny(public, "?#"); end >= 0 {
		return public[:end]
	}
	return public
}

// Address is for a name that may or may not be a URL, such as a chart's or a registry's. It loses its login and,
// if it starts with a scheme or a host, its query and fragment. A path or ALIAS/NAME stays as the user wrote it.
func Address(address string) string {
	prefix, _, rest := split(address)
	isRemote := prefix != "" || startsWithSureHost.MatchString(rest)
	if end := strings.IndexAny(rest, "?#"); end >= 0 && isRemote {
		rest = rest[:end]
	}
	return prefix + rest
}

// HasLogin reports whether an address has a login before its host.
func HasLogin(address string) bool {
	_, login, _ := split(address)
	return login != ""
}

// ParseURL is url.Parse with errors that quote no secret. It also refuses a URL whose password would be taken for
// a port and a path, and so be sent to the wrong host.
func ParseURL(address string) (*url.URL, error) {
	public, err := url.Parse(Address(address))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("the URL is not valid: %w", failure.Err)
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host != public.Host {
		return nil, errors.New("the URL's login or query has a character that must be escaped, such as / as %2F")
	}
	return parsed, nil
}

// split cuts an address into its scheme, its login with the "@", and the rest. The first two may be empty.
func split(address string) (prefix, login, rest string) {
	prefix = scheme.FindString(address)
	rest = address[len(prefix):]
	length := passwordLoginLength(rest)
	if prefix != "" {
		length = max(length, urlLoginLength(rest))
	}
	return prefix, rest[:length], rest[length:]
}

// passwordLoginLength finds USER:PASSWORD@ before a host. It must tell that from IMAGE:TAG@DIGEST.
func passwordLoginLength(address string) int {
	if !startsWithUser.MatchString(address) || startsWithSureHost.MatchString(address) {
		return 0
	}
	colon := strings.Index(address, ":")
	for at := strings.LastIndex(address, "@"); at > colon; at = strings.LastIndex(address[:at], "@") {
		after := address[at+1:]
		if hostAfterLogin.MatchString(after) && !digest.MatchString(after) {
			return at + 1
		}
	}
	return 0
}

// urlLoginLength finds the login in what follows a scheme. There it may be a token alone, before any host.
func urlLoginLength(address string) int {
	authority, _, _ := strings.Cut(address, "/")
	isOnlyHost := startsWithSureHost.MatchString(address) || startsWithAnyHost.MatchString(address)
	if isOnlyHost || authority == "" {
		return 0
	}
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		return at + 1
	}
	if strings.Contains(authority, ":") {
		return strings.Index(address, "@") + 1
	}
	return 0
}
