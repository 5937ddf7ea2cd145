package kubeadm

import (
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const group = "kubeadm.k8s.io"

// api is a version of kubeadm's config.
type api struct {
	// refusedFrom is the first kubeadm that no longer reads it, or nil.
	refusedFrom version.Version
	// ignoresDisabled is set if it has no dns.disabled and proxy.disabled.
	ignoresDisabled bool
}

var knownAPIs = map[string]api{
	group + "/v1beta1": {refusedFrom: version.Version{1, 22}, ignoresDisabled: true},
	group + "/v1beta2": {refusedFrom: version.Version{1, 27}, ignoresDisabled: true},
	group + "/v1beta3": {refusedFrom: version.Version{1, 37}, ignoresDisabled: true},
	group + "/v1beta4": {},
}

func (c config) api() api { return knownAPIs[c.node.Text("apiVersion")] }

// warnIfRefused says so now, since the older kubeadm that can convert the config may not be in the site.
func (c config) warnIfRefused(v kubeVersion, out *source.Found) {
	refusedFrom := c.api().refusedFrom
	if refusedFrom == nil || v.before(refusedFrom...) {
		return
	}
	out.Notef(source.Warning, "%s: kubeadm %s refuses a config of %s", c.origin(""), v, c.node.Text("apiVersion")).
		WithFix("convert it with 'kubeadm config migrate', of a kubeadm before %s", refusedFrom)
}
