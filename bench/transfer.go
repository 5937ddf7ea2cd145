//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

const (
	// oc looks for no signatures, so neither does airgap beside it.
	bundleCommand = "$AIRGAP bundle list --no-signatures -o b.tar"
	loadCommand   = "$AIRGAP load b.tar --layout path --registry %s"
	ocCommand     = "oc image mirror --max-per-registry=16 --insecure --keep-manifest-list -f map"
)

func measureTransfer() {
	for _, w := range []workload{cluster, many} {
		w.with(func(u *upstream) {
			for _, d := range distances {
				u.measureTrip(d, *withOC)
			}
		})
	}
}

func measureScale() {
	manyTimesTen.with(func(u *upstream) { u.measureTrip(near, false) })
}

// measureTrip measures a bundle, its load and a second load, and the same work by oc if that is wanted.
func (u *upstream) measureTrip(d distance, compareOC bool) {
	source := newLink(u.server, d)
	defer source.close()
	u.writeList(source.host)
	results := newTable()
	for i := range *runs {
		results.add("bundle", source.measure(bundleCommand))
		withSite(os.TempDir(), d, func(site *link) {
			results.add("load", site.measure(loadCommand, site.host))
			results.add("load again", site.measure(loadCommand, site.host))
		})
		run("rm b.tar")
		if compareOC && i == 0 {
			u.measureOC(source, d, results)
		}
	}
	results.print(u.name + " " + string(d))
}

func (u *upstream) measureOC(source *link, d distance, results *table) {
	u.writeLines("map", source.host+"/{path}:v1=file://{path}:v1")
	results.add("oc, tar, sync", source.measure("%s --dir s; tar -cf b.tar -C s .; sync b.tar", ocCommand))
	run("rm -r s; mkdir s")
	withSite(os.TempDir(), d, func(site *link) {
		u.writeLines("map", "file://{path}:v1="+site.host+"/{path}:v1")
		results.add("untar, oc", site.measure("tar -xf b.tar -C s; %s --from-dir s", ocCommand))
	})
	run("rm -r s b.tar")
}

// withSite runs use with an empty registry, whose data is under the parent folder.
func withSite(parent string, d distance, use func(site *link)) {
	dir := must(os.MkdirTemp(parent, "site"))
	defer os.RemoveAll(dir)
	registry := startDockerRegistry(dir)
	defer registry.stop()
	site := newLink(registry, d)
	defer site.close()
	use(site)
}

// measureResume kills a bundle at each tenth of its way, and counts what the next run fetches again.
func measureResume() {
	cluster.with(func(u *upstream) {
		source := newLink(u.server, far)
		defer source.close()
		u.writeList(source.host)
		run(bundleCommand + "; mv b.tar unbroken.tar")
		whole := source.bytes.Swap(0)
		for percent := int64(10); percent < 100; percent += 10 {
			killBundleAfter(source, whole*percent/100)
			run(bundleCommand + "; cmp b.tar unbroken.tar; rm b.tar")
			twice := source.bytes.Swap(0) - whole
			fmt.Printf("  cluster far    killed at %d%%  %5.1f MB fetched twice\n", percent, float64(twice)/mb)
		}
		run("rm unbroken.tar")
	})
}

// killBundleAfter starts a bundle, and kills it once so many bytes have crossed the link, or a minute has passed.
func killBundleAfter(source *link, bytes int64) {
	cmd := exec.Command("sh", "-c", "exec "+bundleCommand)
	cmd.Env = environment()
	check(cmd.Start())
	deadline := time.Now().Add(time.Minute)
	for source.bytes.Load() < bytes && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
	check(cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
}

// measureSignatures shows what it costs to look for signatures where there are none.
func measureSignatures() {
	many.with(func(u *upstream) {
		for _, d := range distances {
			source := newLink(u.server, d)
			u.writeList(source.host)
			results := newTable()
			for range *runs {
				results.add("bundle --no-signatures", source.measure(bundleCommand))
				results.add("bundle", source.measure("rm b.tar; $AIRGAP bundle list -o b.tar"))
				run("rm b.tar")
			}
			results.print(u.name + " " + string(d))
			source.close()
		}
	})
}
