package logs

import (
	"maps"
	"slices"
	"strings"
)

// A sign is a phrase that tells a cause.
type sign struct {
	phrase string // squeezed
	cause  Cause
}

// reasons count only after a lead. The first in the text decides: where CRI-O lists its mirrors' answers
// before the upstream's, the mirror's is the one to act on.
var reasons = signsOf(map[Cause][]string{
	Unreachable: {
		"dial tcp", "dial udp", "no such host", "i/o timeout", "no route to host", "network is unreachable",
		"connection refused", "connection reset", "request canceled", "client.timeout", "handshake timeout",
		"context deadline exceeded", "server misbehaving", "failure in name resolution", "proxyconnect",
		"is blocked in", "all endpoints blocked", "toomanyrequests", "too many requests", "service unavailable",
		"bad gateway", "gateway timeout", `/v2/": forbidden`, "/v2/: forbidden", ": eof", "network timed out",
	},
	Missing: {
		"manifest unknown", "manifest_unknown", "name unknown", "name_unknown", "not found", "not known to registry",
		"blob unknown", "unknown blob", "was deleted or has expired", "status code 404", "statuscode: 404", "http 404",
	},
	NeverPulled: {"is not present with pull policy"},
	RefusedOrMissing: {
		"repository does not exist or may require",
		"does not exist or no pull access",
		"requested access to the resource is denied",
	},
	Refused: {
		"unauthorized", "authentication required", "no basic auth credentials", "authorization failed",
		"insufficient_scope", "403 forbidden", "403 (forbidden)", "invalid username/password", "denied: ",
		"access forbidden", "please login",
	},
	UnknownAuthority: {
		"x509: certificate signed by unknown",
		"x509: failed to load system roots",
		"certificate is not trusted",
	},
	WrongCertificateName: {
		"x509: certificate is valid for",
		"x509: certificate is not valid for",
		"x509: cannot validate certificate for",
		"x509: certificate relies on legacy",
	},
	CertificateDates: {"x509: certificate has expired"},
	PlainHTTP: {
		"server gave http response",
		"does not look like a tls handshake",
		"oversized record received",
	},
	ShortName:        shortNamePhrases,
	NoPlatform:       noPlatformPhrases,
	RejectedByPolicy: policyPhrases,
	WebPage:          slices.Concat(notJSONPhrases, webPagePhrases),
	DiskFull:         {noSpace, "disk quota exceeded"},
	BrokenConfig:     brokenConfigPhrases,
})

// standaloneSigns need no lead.
var standaloneSigns = signsOf(map[Cause][]string{
	ShortName:        shortNamePhrases,
	NoPlatform:       noPlatformPhrases,
	RejectedByPolicy: policyPhrases,
	WebPage:          webPagePhrases,
	BrokenConfig:     brokenConfigPhrases,
	DiskFull: {
		"failed to garbage collect required amount of images",
		"insufficient free disk space",
		"status is now: nodehasdiskpressure",
		"kubelet has disk pressure",
		"the node had condition: [diskpressure",
		"the node was low on resource: ephemeral-storage",
		"attempting to reclaim ephemeral-storage",
		"taint {node.kubernetes.io/disk-pressure",
	},
	WrongBinary: {"exec format error"},
	WrongWindows: {
		"operating system does not match the host",
		"operating system of the container does not match",
		"-based image is incompatible with a",
	},
	NoNameserver: {
		"plugin/forward: no nameservers found",
		"plugin/loop: loop (",
		"plugin/loop: seen",
		"plugin/loop: forwarding loop",
	},
	NoDefaultRoute: {"no default routes found in", "unable to select an ip from default routes"},
	KubeadmTimeout: {"error execution phase wait-control-plane", "couldn't initialize a kubernetes cluster"},
	KubeadmVersion: {"could not fetch a kubernetes version from the internet"},
	BackOff:        {"imagepullbackoff", "errimagepull", "initializing source docker://"},
})

var shortNamePhrases = []string{
	"did not resolve to an alias",
	"returns ambiguous list",
	"short-name resolution enforced",
	"short name mode is enforcing",
	"trying to pull an unqualified image",
}

var noPlatformPhrases = []string{
	"no matching manifest for",
	"no match for platform",
	"no image found in manifest list",
	"no image found in image index",
	"cannot be used on this platform",
	"does not match the specified platform",
}

var policyPhrases = []string{
	"source image rejected",
	"is rejected by policy",
	"signature validation failed",
	"a signature was required, but no signature exists",
	"image verifier bindir blocked pull",
}

var webPagePhrases = []string{
	"media type text/html",
	"media type: text/html",
	`media type: "text/html`,
	"encountered unknown type text/html",
	`unsupported manifest mime type "text/html`,
}

// notJSONPhrases are how a page fails as a manifest. Quoted in JSON, the bracket is an escape, which is dropped.
var notJSONPhrases = []string{
	"invalid character '<' looking for beginning",
	"invalid character '' looking for beginning",
}

var noSpace = squeezed("no space left on device")

var brokenConfigPhrases = []string{
	// containerd
	"failed to load toml",
	"failed to unmarshal toml",
	"invalid plugin config",
	"invalid cri image config",
	"higher than root config version",
	"expected containerd config version",
	"invalid disabled plugin uri",
	"invalid plugin key uri",
	// The kubelet and kubeadm, if the CRI plugin is off or has not loaded
	"unknown service runtime.v1.",
	// CRI-O
	"unable to decode configuration",
	"loading registries configuration",
	"loading drop-in registries configuration",
	"invalid registries:",
	"invalid pause image",
	"invalid policy in",
	"policy.json: no such file",
	"no policy.json file found",
	// k3s and RKE2
	`level=fatal msg="yaml: `,
	`level=fatal msg="error: yaml: `,
}

// signsOf lists the phrases in the order of their causes.
func signsOf(phrases map[Cause][]string) []sign {
	var signs []sign
	for _, cause := range slices.Sorted(maps.Keys(phrases)) {
		for _, phrase := range phrases[cause] {
			signs = append(signs, sign{squeezed(phrase), cause})
		}
	}
	return signs
}

// firstReason returns the cause of the reason that occurs first in text, and where that ends; or Unstated.
func firstReason(text string) (cause Cause, end int) {
	first := len(text)
	for _, reason := range reasons {
		// Only a match that starts before the best so far matters.
		searched := text[:min(len(text), first+len(reason.phrase))]
		start := strings.Index(searched, reason.phrase)
		if start >= 0 && start < first {
			first = start
			cause = reason.cause
			end = start + len(reason.phrase)
		}
	}
	return cause, end
}
