//go:build e2e

package e2e

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// A file that is a mount point, as in a container, cannot be replaced; nor can a copy be staged outside
// a crio.conf.d that is a file system of its own.
func TestInPlaceOnMounts(t *testing.T) {
	w := newWorkspace(t)
	w.write("real.conf", crioConfig)
	w.write("bound/crio.conf", "")
	w.write("own/crio.conf.d/.keep", "")

	const script = `
		airgap=$1
		mount -t tmpfs tmpfs own/crio.conf.d
		cp real.conf own/crio.conf.d/10-pause.conf
		mount --bind real.conf bound/crio.conf
		for input in bound/crio.conf own/crio.conf.d; do
			"$airgap" rewrite $input --registry reg.site --in-place >&2
		done
		find bound own -type f | sort
		cat own/crio.conf.d/10-pause.conf real.conf`
	got := w.run("unshare", "--mount", "sh", "-ec", script, "sh", tool(t, "airgap"))

	const files = "bound/crio.conf\nown/crio.conf.d/10-pause.conf\n"
	const rewritten = "[crio.image]\npause_image = \"reg.site/registry.k8s.io/pause:3.9\"\n"
	want := files + rewritten + rewritten
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestADiskThatFitsTheBundleOnce(t *testing.T) {
	needRoot(t)
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	w.seed(upstream, "quay.io/acme/app:v1", registrytest.Image{
		Layers: []registrytest.Layer{{Seed: "app", Size: 10 << 20}},
	})

	enough := w.bundleOnDisk("11m", upstream)
	if enough.stdout != "site.tar\n" {
		t.Errorf("a disk with room for the bundle has %q: %s", enough.stdout, enough.stderr)
	}

	tooSmall := w.bundleOnDisk("9m", upstream)
	wantContains(t, tooSmall.stderr, "not enough disk space", "needs 10.5 MB")
	if tooSmall.stdout != "" {
		t.Errorf("a refusal has left %q", tooSmall.stdout)
	}
}

// bundleOnDisk bundles onto a new file system of the given size, which must hold any temporary files too.
// The outcome's stdout lists the files that are left there, and its stderr is all that airgap printed.
func (w *workspace) bundleOnDisk(size string, upstream *registrytest.Registry) outcome {
	w.t.Helper()
	const script = `
		airgap=$1 size=$2 disk=$3 upstream=$4
		mount -t tmpfs -o size="$size" none "$disk" && cd "$disk" || exit
		TMPDIR=$disk "$airgap" bundle --image quay.io/acme/app:v1 --source-mirror "*=$upstream" -o site.tar >&2
		ls`
	return w.try("unshare", "--mount", "sh", "-c", script, "sh",
		tool(w.t, "airgap"), size, w.t.TempDir(), upstream.Host)
}
