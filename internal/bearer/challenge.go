// Package bearer reads a registry's demand for a login, and gets the token that meets it.
//
// It makes no connections of its own. The caller's HTTP client decides which certificates are trusted, which
// redirects are followed and whether plain HTTP will do.
package bearer

import (
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

// Scheme is a way to log in.
type Scheme string

// The schemes that registries use.
const (
	None   Scheme = ""
	Basic  Scheme = "basic"
	Bearer Scheme = "bearer"
)

// Challenge is what a 401 asks for. Only the Bearer scheme has the other fields.
type Challenge struct {
	Scheme Scheme
	// Realm is the URL of the token service.
	Realm   string
	Service string
	// Scope holds the rights that the request needs, with spaces between them.
	Scope string
	// Expired means that the token was good once, as against lacking a right.
	Expired bool
}

// ParseChallenge reads the WWW-Authenticate headers of a response. It prefers Bearer, where a host offers several
// schemes.
func ParseChallenge(header http.Header) Challenge {
	offers := parseOffers(strings.Join(header.Values("WWW-Authenticate"), ", "))
	if parameters := offers[Bearer]; parameters["realm"] != "" {
		return Challenge{
			Scheme:  Bearer,
			Realm:   parameters["realm"],
			Service: parameters["service"],
			Scope:   parameters["scope"],
			Expired: parameters["error"] == "invalid_token",
		}
	}
	if _, offered := offers[Basic]; offered {
		return Challenge{Scheme: Basic}
	}
	return Challenge{}
}

// headerPart matches NAME, NAME="QUOTED" or NAME=BARE.
var headerPart = regexp.MustCompile(`([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)

// parseOffers returns the parameters of each scheme. A name with no value starts a scheme.
func parseOffers(header string) map[Scheme]map[string]string {
	offers := map[Scheme]map[string]string{}
	var parameters map[string]string
	for _, match := range headerPart.FindAllStringSubmatch(header, -1) {
		name := strings.ToLower(match[1])
		hasValue := match[0] != match[1]
		if !hasValue {
			parameters = map[string]string{}
			offers[Scheme(name)] = parameters
		} else if parameters != nil {
			quotedOrBare := match[2] + match[3]
			parameters[name] = strings.ReplaceAll(quotedOrBare, `\`, "")
		}
	}
	return offers
}

// BasicHeader returns the Authorization header for a user and password, or "" if the login has neither.
func BasicHeader(login authn.AuthConfig) string {
	if login.Username == "" && login.Password == "" {
		return ""
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password))
}
