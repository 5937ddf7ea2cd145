package runtimes

import (
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// CRIOSources returns where CRI-O asks for an image, in order, with no logins.
func (n Node) CRIOSources(registries *Registries, image ref.Ref) []Source {
	byDigest := image.Digest != ""
	name := asStored(image).String()
	rule, rest, _ := registries.Match(name)
	if rule.Location == "" {
		// With no rule, or one that has only mirrors, the name stays as it is.
		rule.Location = strings.TrimSuffix(name, rest)
	}

	var sources []Source
	for _, place := range rule.placesToAsk(byDigest) {
		target, err := ref.Parse(place.Location + rest)
		if err != nil || registries.blocks(target) {
			continue
		}
		source := Source{
			Host:     target.Host,
			Path:     APIPath + "/" + target.Path,
			Insecure: place.Insecure,
			Trust:    n.crioTrust(target.Host),
		}
		if target.Repository() != image.Repository() {
			source.File = rule.File
		}
		sources = append(sources, source)
	}
	return sources
}

// placesToAsk returns the mirrors that serve this kind of pull, and then the rule's own location.
func (r Rule) placesToAsk(byDigest bool) []Mirror {
	var places []Mirror
	for _, mirror := range r.Mirrors {
		if r.mirrorServes(mirror, byDigest) {
			places = append(places, mirror)
		}
	}
	return append(places, Mirror{Location: r.Location, Insecure: r.Insecure})
}

// blocks goes by the name that is contacted, after any rule has changed it.
func (r *Registries) blocks(contacted ref.Ref) bool {
	rule, _, _ := r.Match(contacted.Repository())
	return rule.Blocked
}

func (r Rule) mirrorServes(mirror Mirror, byDigest bool) bool {
	if byDigest {
		return mirror.PullFrom != PullTagOnly
	}
	return !r.DigestOnly && mirror.PullFrom != PullDigestOnly
}

// crioTrust returns the certificates for a host. CRI-O takes Docker's folder if it has none of its own.
func (n Node) crioTrust(host string) Trust {
	for _, certs := range []string{RegistriesCerts, "/etc/docker/certs.d"} {
		if folder := certs + "/" + host; n.Has(folder) {
			return n.FolderTrust(folder)
		}
	}
	return Trust{}
}
