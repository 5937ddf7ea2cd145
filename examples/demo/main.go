// Command demo takes examples/site across an air gap. Both registries are real distribution registries
// on loopback; the images in them are small stand-ins.
//
// Usage, from the top of the source tree: go run ./examples/demo bin/airgap
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

const (
	release = "quay.io/openshift-release-dev/ocp-release:4.7.0-x86_64"
	inputs  = "kubeadm.yaml crio.conf manifests/"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./examples/demo bin/airgap")
	}
	if err := run(os.Args[1]); err != nil {
		log.Fatal("demo: ", err)
	}
}

// demo runs a binary in a copy of the example.
type demo struct {
	airgap string
	folder string
}

func run(binary string) error {
	airgap, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "airgap-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, os.DirFS(filepath.Join("examples", "site"))); err != nil {
		return err
	}
	fmt.Println("The images in this demo are small stand-ins under the real names, and the")
	fmt.Println("release payload is synthetic, so bundle will warn that it has no signature.")
	fmt.Println("Two registries on loopback play the internet and the site.")

	d := demo{airgap: airgap, folder: folder}
	if err := d.onConnectedHost(); err != nil {
		return err
	}
	if err := d.insideSite(); err != nil {
		return err
	}
	printHeading("Every image that these files now name is in the site's registry, pause included.")
	return nil
}

func (d demo) onConnectedHost() error {
	internet, err := registrytest.Start(registrytest.Options{})
	if err != nil {
		return err
	}
	defer internet.Close()
	if err := d.seed(internet); err != nil {
		return err
	}
	printHeading("On the connected host")
	return d.show(
		"scan "+inputs+" --why",
		"bundle "+inputs+" --release "+release+" -o site.tar --source-mirror *="+internet.Host,
		"verify site.tar",
	)
}

func (d demo) insideSite() error {
	site, err := registrytest.Start(registrytest.Options{})
	if err != nil {
		return err
	}
	defer site.Close()
	registry := " --registry " + site.Host + "/k8s"
	printHeading("Inside the site: the other registry has stopped")
	return d.show(
		"load site.tar"+registry,
		"rewrite "+inputs+registry+" --bundle site.tar --diff",
		"rewrite "+inputs+registry+" --in-place",
		"check "+inputs+registry+" --deep",
	)
}

// seed fills a registry with a stand-in for each image of the example, and a payload of three members.
func (d demo) seed(internet *registrytest.Registry) error {
	names, err := d.command("scan " + inputs).Output()
	if err != nil {
		return err
	}
	image := registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}
	for name := range strings.FieldsSeq(string(names)) {
		if _, err := internet.Seed(name, image); err != nil {
			return err
		}
	}
	_, _, err = internet.SeedRelease(release, registrytest.Release{
		Version: "4.7.0",
		Content: "quay.io/openshift-release-dev/ocp-v4.0-art-dev",
		Members: []string{"cli", "etcd", "pod"},
	})
	return err
}

func (d demo) command(line string) *exec.Cmd {
	cmd := exec.Command(d.airgap, strings.Fields(line)...)
	cmd.Dir = d.folder
	return cmd
}

// show prints and runs each command line, until one fails.
func (d demo) show(lines ...string) error {
	for _, line := range lines {
		fmt.Printf("\n$ airgap %s\n", asTyped(line))
		cmd := d.command(line)
		cmd.Stdout = os.Stdout
		cmd.Stderr = os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("airgap %s: %w", cmd.Args[1], err)
		}
	}
	return nil
}

// asTyped quotes the words that a shell would expand.
func asTyped(line string) string {
	words := strings.Fields(line)
	for i, word := range words {
		if strings.Contains(word, "*") {
			words[i] = "'" + word + "'"
		}
	}
	return strings.Join(words, " ")
}

func printHeading(heading string) {
	fmt.Printf("\n# %s\n", heading)
}
