package talos

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readManifests asks for the manifests that the control plane downloads and applies.
func (r reader) readManifests(root *yamldoc.Node) {
	urls := slices.Concat(
		get(root, "cluster.extraManifests").Items(),
		get(root, "cluster.network.cni.urls").Items(),
		get(root, "cluster.externalCloudProvider.manifests").Items(),
	)
	for _, url := range urls {
		installer := source.NewEntry(r.file, url, "the manifest", redact.Address(url.Value))
		r.out.Ask(&install.Manifest{Installer: installer, URL: url.Value})
		r.out.Addresses = append(r.out.Addresses, source.Address{At: installer.Origin, URL: url.Value})
	}
}
