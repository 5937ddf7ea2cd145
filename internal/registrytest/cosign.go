package registrytest

import (
	"crypto"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/internal/oci"
)

// SigstoreBundle is the media type of cosign 3's signatures.
const SigstoreBundle = oci.SigstoreBundle + ".v0.3+json"

// Cosigned is a signature with a key, as cosign makes it.
type Cosigned struct {
	Key crypto.Signer
	// Subject is the digest that it is attached to, and Of the one that it vouches for.
	Subject, Of string
	// Predicate, if it is set, makes it a Sigstore bundle of that type. Else it is under the tag .sig.
	Predicate string
}

// Cosign pushes a signature.
func (r *Registry) Cosign(repository string, signed Cosigned) error {
	if signed.Predicate != "" {
		return r.cosignAsBundle(repository, signed)
	}
	message := SimpleSigning(signed.Of)
	signature, err := keys.Sign(signed.Key, message)
	p := &pusher{registry: r, repository: repository, err: err}
	layer := p.pushBlob("application/vnd.dev.cosign.simplesigning.v1+json", message)
	layer.Annotations = map[string]string{
		"dev.cosignproject.cosign/signature": base64.StdEncoding.EncodeToString(signature),
	}
	p.pushManifest(strings.Replace(signed.Subject, ":", "-", 1)+".sig", v1.MediaTypeImageManifest, map[string]any{
		"config": p.pushBlob(v1.MediaTypeImageConfig, []byte("{}")),
		"layers": []v1.Descriptor{layer},
	})
	return p.err
}

func (r *Registry) cosignAsBundle(repository string, signed Cosigned) error {
	const inToto = "application/vnd.in-toto+json"
	statement := Statement(signed.Of, signed.Predicate)
	signature, err := keys.Sign(signed.Key, dsse.PAE(inToto, statement))
	if err != nil {
		return err
	}
	envelope := map[string]any{
		"payload":     statement,
		"payloadType": inToto,
		"signatures":  []any{map[string]any{"sig": signature}},
	}
	bundle, _ := json.Marshal(map[string]any{"mediaType": SigstoreBundle, "dsseEnvelope": envelope}) // plain data
	_, err = r.Attach(repository, signed.Subject, SigstoreBundle, string(bundle))
	return err
}

// SimpleSigning returns the message that cosign 2 signs for a digest.
func SimpleSigning(image string) []byte {
	const format = `{"critical":{"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"}}`
	return fmt.Appendf(nil, format, image)
}

// Statement returns an in-toto statement about a digest.
func Statement(image, predicateType string) []byte {
	const format = `{"_type":"https://in-toto.io/Statement/v1","subject":[{"digest":{"sha256":%q}}],` +
		`"predicateType":%q,"predicate":{}}`
	return fmt.Appendf(nil, format, strings.TrimPrefix(image, "sha256:"), predicateType)
}
