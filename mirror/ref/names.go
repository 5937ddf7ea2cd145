package ref

import (
	"regexp"
	"strings"
)

// An IPv6 address stands between these in a path, whose parts may neither start nor end with "-".
const (
	ipv6Prefix = "ipv6-"
	ipv6Suffix = "-ip"
)

// hostInPath matches a result of HostPath, and not a version or a word.
var hostInPath = regexp.MustCompile(`^(?:.+\.[a-z]{2,}|\d+(?:\.\d+){3})(?:_\d+)?$|^[a-z0-9-]+_(?:443|[58]\d{3})$`)

// HostPath returns a source host as one part of a repository path: lower case, with "_" before its port.
func HostPath(host string) string {
	host = strings.ToLower(host)
	if address, port, isIPv6 := strings.Cut(strings.TrimPrefix(host, "["), "]"); isIPv6 {
		host = ipv6Prefix + strings.ReplaceAll(address, ":", "-") + ipv6Suffix + port
	}
	return strings.ReplaceAll(host, ":", "_")
}

// hostFromPath undoes HostPath.
func hostFromPath(part string) string {
	host, port, hasPort := strings.Cut(part, "_")
	address, hasPrefix := strings.CutPrefix(host, ipv6Prefix)
	address, hasSuffix := strings.CutSuffix(address, ipv6Suffix)
	isIPv6 := hasPrefix && hasSuffix && address != ""
	if isIPv6 {
		host = "[" + strings.ReplaceAll(address, "-", ":") + "]"
	}
	if hasPort {
		return host + ":" + port
	}
	return host
}

func hostOf(name string) string {
	host, _, _ := strings.Cut(name, "/")
	return host
}

// below returns what follows prefix in name, with its leading slash, if prefix ends at a slash or at the end.
func below(name, prefix string) (string, bool) {
	rest, ok := strings.CutPrefix(name, prefix)
	endsAtBoundary := rest == "" || rest[0] == '/'
	return rest, ok && endsAtBoundary
}

func isBelow(name, prefix string) bool {
	_, ok := below(name, prefix)
	return ok
}

// isPrefix reports whether HOST[/PATH] can start a name in normal form.
func isPrefix(prefix string) bool {
	// With two more parts, Docker Hub's "library/" is not put in.
	_, ok := parseRepository(prefix + "/a/b")
	return ok && IsHost(hostOf(prefix))
}

// parseRepository takes only a valid HOST/PATH that is in normal form already.
func parseRepository(name string) (Ref, bool) {
	parsed, err := Parse(name)
	return parsed, err == nil && parsed.Repository() == name
}

// inRepository returns r's tag and digest in another repository, if that has a valid name.
func (r Ref) inRepository(name string) (Ref, bool) {
	repository, ok := parseRepository(name)
	if !ok {
		return Ref{}, false
	}
	return Ref{Host: repository.Host, Path: repository.Path, Tag: r.Tag, Digest: r.Digest}, true
}
