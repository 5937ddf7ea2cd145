// Package hosts tells a host on the internet from one in a cluster or a site, by its name alone.
package hosts

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Of returns the host of a URL, of Git's USER@HOST:PATH or of HOST/PATH, in lower case and with no port; or "".
func Of(address string) string {
	parts := hostInAddress.FindStringSubmatch(strings.TrimSpace(address))
	if parts == nil {
		return ""
	}
	host := (&url.URL{Host: parts[1] + parts[2] + parts[3]}).Hostname()
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

var hostInAddress = regexp.MustCompile(
	`^(?:[\w+:]+://(?:[^/@\s]*@)?([^/?#\s]+)|[\w.-]+@([\w.-]+):|([\w-]+(?:\.[\w-]+)+)(?::\d+)?/)`)

// isExample matches the names that are kept for documentation, and those that people write in their place.
var isExample = regexp.MustCompile(
	`(?:^|\.)(?:example|(?:my|your)?-?(?:domain|company|site)|acme|foo)\.(?:com|net|org)$|\.arpa$`)

// commonEndings are those after which a name of two parts is hardly SERVICE.NAMESPACE.
var commonEndings = strings.Fields("com net org edu gov info io dev")

var isName = regexp.MustCompile(`^[a-z0-9.-]+$`)

// IsPublic reports whether a host is on the internet, and in none of the site's domains.
func IsPublic(host string, siteDomains ...string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsGlobalUnicast() && !address.IsPrivate() && !sharedAddresses.Contains(address)
	}
	isSites := func(domain string) bool {
		return strings.HasSuffix("."+host, "."+strings.ToLower(strings.TrimLeft(domain, "*.")))
	}
	if !isName.MatchString(host) || isExample.MatchString(host) || slices.ContainsFunc(siteDomains, isSites) {
		return false
	}
	parts := strings.Split(host, ".")
	ending := parts[len(parts)-1]
	if _, isKnown := publicsuffix.PublicSuffix("any." + ending); !isKnown || len(parts) == 1 {
		return false
	}
	isCountry := len(ending) == 2
	return len(parts) > 2 || isCountry || slices.Contains(commonEndings, ending)
}

// sharedAddresses are those of RFC 6598, which clusters and VPNs use as private ones.
var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10")
