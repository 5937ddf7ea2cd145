package main

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"flag"
	"net/http"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/sigstore/sigstore/pkg/cryptoutils"

	"github.com/airgap-tools/airgap/internal/keys"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
)

// keypair NAME... writes NAME.pem and NAME.pub. They are ECDSA keys, unless NAME is rsa.
func writeKeyPairs(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		var key crypto.Signer
		var err error
		if name == "rsa" {
			key, err = rsa.GenerateKey(rand.Reader, 2048)
		} else {
			key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		}
		ts.Check(err)
		private, err := cryptoutils.MarshalPrivateKeyToPEM(key)
		ts.Check(err)
		public, err := cryptoutils.MarshalPublicKeyToPEM(key.Public())
		ts.Check(err)
		writeFile(ts, name+".pem", string(private))
		writeFile(ts, name+".pub", string(public))
	}
}

// cosign NAME [-bundle] [-attest] [-of DIGEST] KEY REPOSITORY DIGEST signs an image with KEY.pem.
func cosignImage(ts *testscript.TestScript, _ bool, args []string) {
	flags := flag.NewFlagSet("cosign", flag.ContinueOnError)
	asBundle := flags.Bool("bundle", false, "cosign 3's format")
	attests := flags.Bool("attest", false, "an attestation, and no signature")
	of := flags.String("of", "", "vouch for another digest")
	ts.Check(flags.Parse(args[1:]))
	key, err := keys.ReadPrivate(ts.MkAbs(flags.Arg(0) + ".pem"))
	ts.Check(err)

	signed := registrytest.Cosigned{Key: key, Subject: flags.Arg(2), Of: cmp.Or(*of, flags.Arg(2))}
	if *asBundle {
		signed.Predicate = oci.CosignPredicate
	}
	if *attests {
		signed.Predicate = "https://spdx.dev/Document"
	}
	ts.Check(registryNamed(ts, args[0]).Cosign(flags.Arg(1), signed))
}

// attach NAME REPOSITORY DIGEST TYPE TEXT pushes a referrer. $REFERRER is its digest.
func attachArtifact(ts *testscript.TestScript, _ bool, args []string) {
	referrer, err := registryNamed(ts, args[0]).Attach(args[1], args[2], args[3], args[4])
	ts.Check(err)
	ts.Setenv("REFERRER", referrer)
}

// tag NAME REPOSITORY FROM TO gives a manifest another tag.
func addTag(ts *testscript.TestScript, _ bool, args []string) {
	registry := registryNamed(ts, args[0])
	raw, mediaType := registry.Manifest(args[1], args[2])
	registry.Do(http.MethodPut, "/v2/"+args[1]+"/manifests/"+args[3], mediaType, raw)
}
