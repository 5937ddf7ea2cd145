//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// signatureFormat is a way in which cosign stores an image's signatures.
type signatureFormat struct {
	name string
	flag string
}

// cosign 2 keeps signatures under tags, and cosign 3 as referrers.
var signatureFormats = []signatureFormat{
	{name: "tags", flag: "--new-bundle-format=false"},
	{name: "referrers", flag: "--new-bundle-format=true"},
}

func TestCosignVerifiesAfterLoad(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	site := w.startRegistry(registryOptions{})
	w.setenv("COSIGN_PASSWORD=")
	w.run("cosign", "generate-key-pair")

	for _, format := range signatureFormats {
		repository := "quay.io/acme/" + format.name
		image := repository + ":v1"
		digest := w.seed(upstream, image, twoPlatforms)
		w.signAndAttest(format, upstream.Host+"/"+repository+"@"+digest)
		w.write("list", image+"\n")

		// Without its signatures the image must fail, or a pass would prove nothing.
		w.bundleFrom(upstream.Host, "list", "--no-signatures", "-o", "bare.tar")
		w.run("airgap", "load", "bare.tar", "--registry", site.host+"/bare")
		if w.askCosign("verify", format, site.host+"/bare/"+image).code == 0 {
			t.Errorf("%s: cosign passes an image that has no signature", format.name)
		}

		w.bundleFrom(upstream.Host, "list", "-o", format.name+".tar")
		w.run("airgap", "load", format.name+".tar", "--registry", site.host+"/signed")
		for _, verb := range []string{"verify", "verify-attestation"} {
			result := w.askCosign(verb, format, site.host+"/signed/"+image)
			if result.code != 0 {
				t.Errorf("%s: cosign %s: %s", format.name, verb, result.stderr)
			}
		}
	}
	wantContains(t, w.importWithCtr("tags.tar"), "quay.io/acme/tags:v1")
}

// signAndAttest uses the workspace's key, and none of Sigstore's services.
func (w *workspace) signAndAttest(format signatureFormat, image string) {
	w.t.Helper()
	w.write("predicate.json", `{"checked": true}`)
	args := []string{
		"--key", "cosign.key", "--yes", "--use-signing-config=false", "--tlog-upload=false", format.flag, image,
	}
	w.run("cosign", followedBy([]string{"sign"}, args...)...)
	w.run("cosign", followedBy([]string{"attest", "--predicate", "predicate.json"}, args...)...)
}

// askCosign runs one of cosign's verifying commands with the workspace's public key.
func (w *workspace) askCosign(verb string, format signatureFormat, image string) outcome {
	w.t.Helper()
	return w.try("cosign", verb, "--key", "cosign.pub", "--insecure-ignore-tlog", format.flag, image)
}

// TestOpenSSLRecipe runs the manual's way to verify a bundle without airgap, with each kind of key.
func TestOpenSSLRecipe(t *testing.T) {
	// The recipe offers two openssl lines, of which the key decides one.
	keys := []struct{ name, generate, unusedLine string }{
		{name: "Ed25519", generate: "genpkey -algorithm ed25519", unusedLine: "openssl dgst"},
		{name: "P-256", generate: "ecparam -name prime256v1 -genkey", unusedLine: "openssl pkeyutl"},
		{name: "RSA", generate: "genpkey -algorithm rsa", unusedLine: "openssl pkeyutl"},
		{
			name:       "P-384",
			generate:   "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-384",
			unusedLine: "openssl pkeyutl",
		},
	}
	for _, key := range keys {
		t.Run(key.name, func(t *testing.T) {
			w := newWorkspace(t)
			w.run("openssl", followedBy(strings.Fields(key.generate), "-out", "key.pem")...)
			w.run("openssl", "pkey", "-in", "key.pem", "-pubout", "-out", "key.pub")
			w.write("notes.txt", "the carried text")
			w.run("airgap", "bundle", "--file", "notes.txt", "--sign-key", "key.pem", "-o", "site.tar")
			w.run("airgap", "verify", "site.tar", "--key", "key.pub")

			recipe := w.openSSLRecipe(key.unusedLine)
			w.run("sh", "-ec", recipe)
			w.wantRecipeToRefuseChanges(recipe)
		})
	}
}

var recipeBlock = regexp.MustCompile("(?s)```sh\n(mkdir.*?)```")

// openSSLRecipe returns the manual's recipe as a script that can run many times, with one line commented out.
func (w *workspace) openSSLRecipe(unusedLine string) string {
	w.t.Helper()
	recipes := captures(recipeBlock, w.read(filepath.Join(checkout, "docs", "signing.md")))
	if len(recipes) == 0 {
		w.t.Fatal("docs/signing.md has no sh block that starts with mkdir")
	}
	return "rm -rf unpacked\n" + strings.Replace(recipes[0], unusedLine, "#", 1)
}

// wantRecipeToRefuseChanges alters site.tar in one place at a time: the carried file's text, name and size.
func (w *workspace) wantRecipeToRefuseChanges(recipe string) {
	w.t.Helper()
	changes := []struct{ from, to string }{
		{"the carried text", "the changed text"},
		{"notes.txt", "votes.txt"},
		{" 16 blobs/", " 17 blobs/"},
	}
	signed := w.read("site.tar")
	for _, change := range changes {
		w.write("site.tar", strings.Replace(signed, change.from, change.to, 1))
		if w.try("sh", "-ec", recipe).code == 0 {
			w.t.Errorf("the recipe passes a bundle in which %q has changed", change.from)
		}
	}
}
