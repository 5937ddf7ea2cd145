package remote

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// anyHost stands for every host that has no mirror of its own.
const anyHost = "*"

// Mirrors gives, for a source host, the REGISTRY[/PREFIX] that its images are fetched from.
type Mirrors map[string]string

// ParseMirrors reads HOST=R, to fetch HOST's images from R/PATH, and *=R, to fetch any from R/HOST/PATH.
func ParseMirrors(specs []string) (Mirrors, error) {
	mirrors := Mirrors{}
	for _, spec := range specs {
		host, mirror, _ := strings.Cut(spec, "=")
		mapping, err := ref.NewMapping(mirror, "")
		if err != nil || !canBeMirrored(host) {
			return nil, hint.Errorf("--source-mirror %q is not HOST=REGISTRY", withoutLogins(spec)).
				WithFix("write docker.io=cache.corp:5000/hub, or '*=cache.corp:5000' for every host, " +
					"with no URL scheme")
		}
		if host == "index.docker.io" {
			host = "docker.io"
		}
		mirrors[host] = mapping.Registry()
	}
	return mirrors, nil
}

func withoutLogins(spec string) string {
	host, mirror, isPair := strings.Cut(spec, "=")
	// A password may hold "=" too.
	if !isPair || !canBeMirrored(host) && redact.HasLogin(spec) {
		return redact.Address(spec)
	}
	return redact.Address(host) + "=" + redact.Address(mirror)
}

func canBeMirrored(host string) bool {
	if host == anyHost {
		return true
	}
	return ref.IsHost(host) && !strings.Contains(host, "/")
}

// Cover reports whether a mirror stands in for a host.
func (m Mirrors) Cover(host string) bool {
	return m[host] != "" || m[anyHost] != ""
}

// locate returns the host and the path that name's content is fetched from.
func (m Mirrors) locate(name ref.Ref) (host, path string) {
	host, path, _ = strings.Cut(m.redirect(name), "/")
	return host, path
}

func (m Mirrors) redirect(name ref.Ref) string {
	if mirror, ok := m[name.Host]; ok {
		return mirror + "/" + name.Path
	}
	mirror, ok := m[anyHost]
	if !ok || strings.HasPrefix(name.Repository(), mirror+"/") {
		return name.Repository()
	}
	return mirror + "/" + ref.HostPath(name.Host) + "/" + name.Path
}
