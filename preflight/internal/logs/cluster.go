package logs

// This file finds the symptoms that are not failed pulls: kubeadm's complaints, and faults of node and network.

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// The patterns are for squeezed text.
var (
	storageFailure = regexp.MustCompile(
		`unabletocreatestoragebackend.*?(?:contextdeadlineexceeded|dialtcp|nosuchhost|i/otimeout)`)
	nameserverFailure = regexp.MustCompile(`(?:plugin/errors|unreachablebackend):` +
		`(?:.{0,400}?:53:(?:read:|connect:|write:)?(?:i/otimeout|noroutetohost|networkisunreachable)|noupstreamhost)`)
	// failedDial has one group, the address.
	failedDial = regexp.MustCompile(`dialtcp\[?([0-9a-f.:]+?)\]?:443:(?:connect:|getsockopt:)?` +
		`(?:noroutetohost|networkisunreachable|i/otimeout|connectionrefused)`)
	// skippedHostsFile has the whole path from containerd 2.3 on.
	skippedHostsFile = regexp.MustCompile(`failedtodecode[^"]{0,300}hosts\.toml`)
	// otherLimit tells where the kernel says "no space" of something else than a disk.
	otherLimit   = regexp.MustCompile(`inotify|watch|/sys/fs/cgroup|keyring|sessionkey|/dev/shm`)
	endsInMethod = regexp.MustCompile(`(?:get|head|post|put|patch|delete)"*$`)
	apiPath      = regexp.MustCompile(`:443/(?:api/v1/|apis/|apis?\?|version|healthz)`)
)

// otherSymptoms returns what a statement shows besides its failed pulls.
func (r *reader) otherSymptoms(s *statement, pulls []Symptom) []Symptom {
	found := slices.Concat(
		r.standaloneSymptoms(s, pulls),
		s.sandboxWarning(),
		s.failedWrite(pulls),
		s.matching(skippedHostsFile, BrokenConfig),
		s.matching(storageFailure, NoStorage),
		s.matching(nameserverFailure, NoNameserver),
	)
	slices.SortStableFunc(found, func(a, b Symptom) int { return cmp.Compare(a.Cause, b.Cause) })
	return append(found, s.serviceFailure()...)
}

// standaloneSymptoms returns one symptom for each cause that a sign shows, and that no failed pull has.
func (r *reader) standaloneSymptoms(s *statement, pulls []Symptom) []Symptom {
	var found []Symptom
	for _, sign := range standaloneSigns {
		start := strings.Index(s.text, sign.phrase)
		if start < 0 {
			continue
		}
		if hasCause(pulls, sign.cause) || hasCause(found, sign.cause) {
			continue
		}
		symptom := Symptom{Cause: sign.cause, Quote: s.quote(s.lineStart(start), start+len(sign.phrase))}
		// These errors name no image, but a described pod may have only one.
		blamesImage := sign.cause == WrongBinary || sign.cause == WrongWindows
		if blamesImage && len(r.objectImages) == 1 {
			symptom.Image = r.objectImages[0]
		}
		found = append(found, symptom)
	}
	return found
}

func hasCause(symptoms []Symptom, cause Cause) bool {
	for _, symptom := range symptoms {
		if symptom.Cause == cause {
			return true
		}
	}
	return false
}

// failedWrite finds a full disk that no failed pull has shown.
func (s *statement) failedWrite(pulls []Symptom) []Symptom {
	start := strings.Index(s.text, noSpace)
	if start < 0 || hasCause(pulls, DiskFull) || otherLimit.MatchString(s.text[max(0, start-reach):start]) {
		return nil
	}
	return []Symptom{{Cause: DiskFull, Quote: s.quote(s.lineStart(start), start+len(noSpace))}}
}

// sandboxWarning finds kubeadm's warning that the runtime's pause image is not its own.
func (s *statement) sandboxWarning() []Symptom {
	const warning = "detectedthatthesandboximage"
	start := strings.Index(s.text, warning)
	if start < 0 {
		return nil
	}
	name, end := s.nameAt(start + len(warning))
	image, err := ref.Parse(name)
	if err != nil {
		return nil
	}
	return []Symptom{{Cause: KubeadmSandbox, Image: image, Quote: s.quote(start, end)}}
}

// matching returns a symptom for the first match of a pattern, if there is one.
func (s *statement) matching(pattern *regexp.Regexp, cause Cause) []Symptom {
	match := pattern.FindStringIndex(s.text)
	if match == nil {
		return nil
	}
	return []Symptom{{Cause: cause, Quote: s.quote(match[0], match[1])}}
}

// serviceFailure finds the first failed connection to the API's service address.
func (s *statement) serviceFailure() []Symptom {
	for _, match := range failedDial.FindAllStringSubmatchIndex(s.text, -1) {
		start := match[0]
		end := match[1]
		address := s.text[match[2]:match[3]]
		if !isAPIService(address, s.text[max(0, start-reach/2):start]) {
			continue
		}
		cause := NoServiceRoute
		if strings.HasSuffix(s.text[:end], "refused") {
			cause = ServiceRefused
		}
		return []Symptom{{Cause: cause, Quote: s.quote(s.lineStart(start), end)}}
	}
	return nil
}

// isAPIService reports whether a failed connection was to the API's service address, the first of its range.
// before is the text that leads up to the failure.
func isAPIService(address, before string) bool {
	ip, err := netip.ParseAddr(address)
	if err != nil || ip.IsLoopback() {
		return false
	}
	isFirstOfRange := ip.As16()[15] == 1
	url, hasURL := requestedURL(before)
	if !hasURL {
		// The first address of a 192.168 network is a router far more often than a service.
		maybeService := ip.IsPrivate() && !strings.HasPrefix(address, "192.168.")
		return isFirstOfRange && maybeService
	}
	host, path, _ := strings.Cut(url, "/")
	if strings.HasPrefix(path, "v2/") || strings.HasPrefix(path, "v1/_ping") {
		return false // a registry
	}
	if strings.HasPrefix(host, "kubernetes.default") {
		return true
	}
	looksLikeAPI := isFirstOfRange || apiPath.MatchString(url)
	return strings.Contains(host, address) && looksLikeAPI
}

// requestedURL returns the text after the last "https://", if that starts the URL of a request. Go's client
// puts the method before the URL. Any other is part of the prose.
func requestedURL(text string) (string, bool) {
	const scheme = "https://"
	start := strings.LastIndex(text, scheme)
	if start < 0 || !endsInMethod.MatchString(text[:start]) {
		return "", false
	}
	return text[start+len(scheme):], true
}
