package zarf

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// checksumSuffix may follow an address.
var checksumSuffix = regexp.MustCompile(`@[0-9a-f]{64}$`)

func (d definition) readManifest(manifest *yamldoc.Node) {
	for _, file := range manifest.Get("files").Items() {
		installer := source.NewListing(d.File, file, "the manifest", manifest.Text("name"))
		if fetch.IsWebAddress(file.Value) {
			d.Out.Ask(&install.Manifest{Installer: installer, URL: checksumSuffix.ReplaceAllString(file.Value, "")})
		} else {
			d.readInput(file.Value, installer)
		}
	}
	for _, folder := range cmp.Or(manifest.Get("kustomizations"), manifest.Get("kustomize", "files")).Items() {
		d.readKustomization(folder)
	}
}

func (d definition) readKustomization(entry *yamldoc.Node) {
	installer := source.NewListing(d.File, entry, "the kustomization", redact.Address(entry.Value))
	tree, path, err := d.findKustomization(entry.Value)
	if err != nil {
		install.Missing(installer, err, d.Out)
		return
	}
	d.Out.Ask(&kustomize.Install{Installer: installer, Tree: tree, Path: path})
}

// findKustomization gives a remote one a folder, whose kustomization has it as the only resource.
func (d definition) findKustomization(address string) (tree install.Tree, path string, err error) {
	in, err := d.Find(address)
	host, _, _ := strings.Cut(address, "/")
	if err == nil || !ref.IsHost(host) || strings.HasPrefix(host, ".") {
		return d.Tree(), d.Tree().NameOf(in), err
	}
	folder, err := d.Env.Fetcher.NewFolder()
	if err != nil {
		return tree, "", err
	}
	content := fmt.Appendf(nil, "resources: [%q]\n", address)
	err = os.WriteFile(filepath.Join(folder, "kustomization.yaml"), content, 0o600)
	return install.Fetched(d.Env, folder, d.File.FullName()), ".", err
}
