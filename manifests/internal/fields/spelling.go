package fields

// This file answers simple questions about a name as it is written.

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// wellKnown are Docker's official images that manifests use with no tag, or in places where only the name can tell.
var wellKnown = newWordSet(`alpine amazonlinux bash buildpack-deps busybox caddy cassandra centos consul couchdb debian
	docker eclipse-temurin elasticsearch fedora golang gradle haproxy httpd influxdb mariadb maven memcached mongo mysql
	nats nginx node openjdk perl php postgres python rabbitmq redis registry rockylinux ruby rust solr telegraf tomcat
	traefik ubuntu vault wordpress zookeeper`)

var (
	registryHost = anyOf(
		`registry|docker|harbor|quay|jfrog|artifactory|nexus`,
		`ecr\.|cr\.io$|(?:^|\.)[a-z]?cr\.|pkg\.dev$`, // the clouds' registries
		`^xpkg\.|^reg\.|^images?\.|^containers?\.|^oci\.`,
	)
	codeHost = anyOf(
		`^(?:github\.com|gitlab\.com|bitbucket\.org)$`,
		`^(?:golang\.org|gopkg\.in|k8s\.io|sigs\.k8s\.io)$`, // Go modules
		`^(?:.*\.)?kubernetes\.io$`,                         // labels and annotations
	)
	// placeholder matches a value for something else to fill in.
	placeholder = anyOf(
		`[$%{<]|\(\(`,          // ${X}, $(X), %X%, {{ x }}, <image>, ((x))
		`^ko://`,               // ko builds the image and writes its name here
		`(?:^|[/:])_+[A-Za-z]`, // __X__
		`^\S*(?:[A-Z]{2}_[A-Z]{2}|IMAGE|REGISTRY|REPO|REPLACE|PLACEHOLDER|PROJECT|CHANGE|YOUR)\S*$`,
	)

	// ownerOnly matches a project, an owner or a repository of images, on the registries that demand a name after it.
	ownerOnly = anyOf(
		`^(?:(?:us\.|eu\.|asia\.)?gcr\.io|ghcr\.io|public\.ecr\.aws)/[^/]+/?$`,
		`^[a-z0-9-]+-docker\.pkg\.dev(?:/[^/]+){1,2}/?$`,
	)

	portLike    = regexp.MustCompile(`^(?:\d{4,5}|80|443)$`)
	validTag    = regexp.MustCompile(`^\w[\w.-]{0,127}(?:@sha256:[0-9a-f]{64})?$`)
	validDigest = regexp.MustCompile(`^(?:sha256:)?[0-9a-f]{64}$`)
)

const digestPrefix = "sha256:"

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

func isPlaceholder(s string) bool { return placeholder.MatchString(s) }

func isOwnerOnly(s string) bool { return ownerOnly.MatchString(s) }

// isText reports whether a value is more than one word.
func isText(s string) bool { return strings.ContainsAny(s, " \t\n,=;\"[<") }

func hasSlash(s string) bool { return strings.Contains(s, "/") }

func hasHost(s string) bool {
	first, _, hasPath := strings.Cut(s, "/")
	return hasPath && ref.IsHost(first)
}

// onRegistry reports whether a name's host, or the source host in a mirrored name, is evidently a registry.
func onRegistry(s string) bool {
	if !hasHost(s) {
		return false
	}
	parts := strings.Split(s, "/")
	if hasPort := strings.Contains(parts[0], ":"); hasPort {
		return true
	}
	for _, part := range parts[:len(parts)-1] {
		if ref.IsHost(part) && registryHost.MatchString(part) {
			return true
		}
	}
	return false
}

// isAddress reports whether s may as well be HOST:PORT, as redis:6379 is.
func isAddress(s string) bool {
	_, port, _ := strings.Cut(s, ":")
	return !hasSlash(s) && portLike.MatchString(port)
}

// isPrefix reports whether s can stand before an image's name: a host, a Docker Hub user, or either with a path.
func isPrefix(s string) bool {
	if s == "true" || s == "false" {
		return false
	}
	image, err := ref.Parse(strings.TrimSuffix(s, "/") + "/x")
	return err == nil && !codeHost.MatchString(image.Host)
}

// isHostPrefix reports whether s is a prefix that starts with a host.
func isHostPrefix(s string) bool {
	first, _, _ := strings.Cut(s, "/")
	return ref.IsHost(first) && isPrefix(s)
}

// canPrefix reports whether prefix can stand before this very name.
// A Docker Hub user cannot stand before a name that has one already.
func canPrefix(prefix, name string) bool {
	if hasSlash(name) {
		return isHostPrefix(prefix)
	}
	return isPrefix(prefix)
}

// meantAsImage tells a mistyped reference from a word, a URL, a path or a pattern.
func meantAsImage(s string) bool {
	isWord := !strings.ContainsAny(s, "/:")
	isURL := strings.Contains(s, "//")
	isPath := strings.IndexAny(s, "/.") == 0
	isPattern := strings.Contains(s, "*") || strings.IndexAny(s, "!?") == 0
	return !isWord && !isURL && !isPath && !isPattern
}
