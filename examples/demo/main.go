// Command demo takes examples/platform and a chart across an air gap. Both registries are real distribution registries
// on loopback; the images in them are small stand-ins.
//
// Usage, from the top of the source tree: go run ./examples/demo bin/airgap
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

const (
	inputs = "kubeadm.yaml config.toml manifests/ shop/"
	// exitGaps is the exit code of a command that has done its work, and has found a gap.
	exitGaps = 3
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
	for _, example := range []string{"platform", "helm"} {
		if err := os.CopyFS(folder, os.DirFS(filepath.Join("examples", example))); err != nil {
			return err
		}
	}
	fmt.Println("The images in this demo are small stand-ins under the real names.")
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
	if err := d.show("scan " + inputs + " --why"); !hasGaps(err) {
		return errors.Join(errors.New("the scan should have found a gap"), err)
	}
	printHeading("That gap would have cost a second trip. The issuer now gets the site's own server.")
	if err := d.replace("manifests/issuer.yaml", "acme-v02.api.letsencrypt.org", "ca.site.internal/acme"); err != nil {
		return err
	}
	return d.show("bundle " + inputs + " -o site.tar --source-mirror *=" + internet.Host)
}

func hasGaps(err error) bool {
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	return hasExited && exit.ExitCode() == exitGaps
}

func (d demo) replace(file, old, replacement string) error {
	path := filepath.Join(d.folder, file)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(content, []byte(old), []byte(replacement)), 0o644)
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
		"rewrite kubeadm.yaml config.toml"+registry+" --diff",
		"rewrite "+inputs+registry+" --bundle site.tar --in-place",
		"check "+inputs+registry+" --deep",
	)
}

// seed fills a registry with a stand-in for each image of the example.
func (d demo) seed(internet *registrytest.Registry) error {
	names, err := d.command("scan --keep-going " + inputs).Output()
	if err != nil {
		return err
	}
	image := registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}
	for name := range strings.FieldsSeq(string(names)) {
		if _, err := internet.Seed(name, image); err != nil {
			return err
		}
	}
	return nil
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
