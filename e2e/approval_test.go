//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// TestVerifyKeyTakesWhatCosignSigns tries each kind of key in each format.
func TestVerifyKeyTakesWhatCosignSigns(t *testing.T) {
	t.Parallel()
	algorithms := map[string]string{
		"p256":    "EC -pkeyopt ec_paramgen_curve:P-256",
		"p384":    "EC -pkeyopt ec_paramgen_curve:P-384",
		"rsa":     "rsa",
		"ed25519": "ed25519",
	}
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	w.setenv("COSIGN_PASSWORD=")
	var images, rules []string
	for name, algorithm := range algorithms {
		w.run("openssl", strings.Fields("genpkey -out key.pem -algorithm "+algorithm)...)
		w.run("cosign", "import-key-pair", "--key", "key.pem", "--output-key-prefix", "cosign", "--yes")
		w.write(name+".pub", w.read("cosign.pub"))
		rules = append(rules, "--verify-key", "quay.io/"+name+"/*="+name+".pub")
		for _, format := range signatureFormats {
			repository := "quay.io/" + name + "/" + format.name
			w.signAndAttest(format, upstream.Host+"/"+repository+"@"+w.seed(upstream, repository+":v1", twoPlatforms))
			images = append(images, repository+":v1")
		}
	}
	w.write("list", strings.Join(images, "\n"))

	w.bundleFrom(upstream.Host, followedBy(rules, "list", "--platform", "linux/arm64", "-o", "site.tar")...)
	wantContains(t, w.run("airgap", followedBy([]string{"verify", "site.tar"}, rules...)...), "as demanded: 8")
	refusal := w.try("airgap", "verify", "site.tar", "--verify-key", "*=p256.pub")
	if got := strings.Count(refusal.stderr, "is not signed by"); got != 6 {
		t.Errorf("one key fails %d images, want 6:\n%s", got, refusal.stderr)
	}
}

var decryptingHint = regexp.MustCompile(`--sign-key <\(.*\)`)

// TestHintForAnEncryptedKey pastes the hint into a shell.
func TestHintForAnEncryptedKey(t *testing.T) {
	w := newWorkspace(t)
	w.write("notes.txt", "text")
	w.run("openssl", "genrsa", "-traditional", "-aes256", "-passout", "pass:secret", "-out", "my key.pem")
	w.run("openssl", "pkey", "-in", "my key.pem", "-passin", "pass:secret", "-pubout", "-out", "key.pub")
	w.searchFirst(folderOf(t, "airgap"))
	for _, command := range []string{"airgap bundle --file notes.txt -o site.tar ", "airgap sign site.tar "} {
		refusal := w.try("bash", "-c", command+"--sign-key 'my key.pem'")
		hinted := strings.Replace(decryptingHint.FindString(refusal.stderr), ")", " -passin pass:secret)", 1)
		w.run("bash", "-c", command+hinted)
		w.run("airgap", "verify", "site.tar", "--key", "key.pub")
	}
}

func TestCycloneDXPassesItsSchema(t *testing.T) {
	w := newWorkspace(t)
	w.run("openssl", "genpkey", "-algorithm", "ed25519", "-out", "key.pem")
	w.write("notes.txt", "text")
	w.run("airgap", "bundle", "--file", "notes.txt#name=old.txt", "-o", "old.tar")
	w.bundleSmallSiteWith([]string{"--file", "notes.txt", "--sign-key", "key.pem"})

	schema := w.cycloneDXSchema()
	for _, flags := range [][]string{nil, {"--since", "old.tar"}} {
		document := w.run("airgap", followedBy([]string{"inspect", "site.tar", "--format", "cyclonedx"}, flags...)...)
		parsed, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
		w.check(err)
		w.check(schema.Validate(parsed))
		wantContains(t, document, fmt.Sprintf("%x", sha256.Sum256([]byte(w.read("site.tar")))), "signer")
	}
}

func (w *workspace) cycloneDXSchema() *jsonschema.Schema {
	w.t.Helper()
	const published = "http://cyclonedx.org/schema/"
	files := map[string]string{
		"bom-1.6.schema.json":  "bom-1.6.schema.json",
		"spdx.schema.json":     "spdx.schema.json",
		"jsf-0.82.schema.json": "jsf-0.82.schemax.json",
	}
	compiler := jsonschema.NewCompiler()
	for name, file := range files {
		text := w.read(filepath.Join(toolsFolder(), "cyclonedx", file))
		schema, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		w.check(err)
		w.check(compiler.AddResource(published+name, schema))
	}
	schema, err := compiler.Compile(published + "bom-1.6.schema.json")
	w.check(err)
	return schema
}

func TestAnsibleDemandsSignatures(t *testing.T) {
	t.Parallel()
	p := newPlay(t)
	site := p.startRegistry(registryOptions{})
	for _, signer := range []string{"sender", "officer"} {
		p.run("openssl", "genpkey", "-algorithm", "ed25519", "-out", signer+".pem")
		p.run("openssl", "pkey", "-in", signer+".pem", "-pubout", "-out", signer+".pub")
	}
	p.variables["airgap_registry"] = site.host
	p.variables["airgap_plain_http"] = true
	p.variables["airgap_keys"] = []string{p.path("sender.pub")}
	p.variables["airgap_required_keys"] = []string{p.path("officer.pub")}

	p.run("airgap", "sign", "site.tar", "--sign-key", "sender.pem")
	refusal := p.tryPlaybook()
	wantContains(t, refusal.stdout, "failed:", "officer.pub: the signature of")
	p.requireUntouched(site)

	p.run("airgap", "sign", "site.tar", "--sign-key", "officer.pem")
	p.runChanging("--check")
}
