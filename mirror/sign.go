package mirror

// This file has the signatures that stand beside a bundle, one file for each signer.

import (
	"context"
	"crypto"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
)

const signatureFormat = 1

// signatureSuffix is what a signature's file adds to the bundle's name.
var signatureSuffix = regexp.MustCompile(`\.by-[0-9a-f]{12}\.sig$`)

// signedBundle returns the bundle's path for that of a signature, which a shell's site.tar* names too.
func signedBundle(path string) string { return signatureSuffix.ReplaceAllString(path, "") }

// signatureFile is the content of such a file.
type signatureFile struct {
	Format int `json:"signature"`
	archive.Signature
}

// SignOptions say how to sign a finished bundle.
type SignOptions struct {
	Key crypto.Signer
	// Output is by default beside the bundle, where OpenAll finds it.
	Output   string
	Progress Progress
}

// SignReport says what Sign has done.
type SignReport struct {
	Changed  bool   `json:"changed"`
	Output   string `json:"output"`
	Key      string `json:"key"`      // its fingerprint
	Contents string `json:"contents"` // see Bundle.ContentsDigest
}

// Sign checks that a bundle is whole, and writes a signature of it to a small file. The bundle is only read.
func Sign(ctx context.Context, bundle *Bundle, opts SignOptions) (*SignReport, error) {
	signature, err := bundle.archive.Sign(opts.Key)
	if err != nil {
		return nil, err
	}
	report := &SignReport{Key: signature.Key, Contents: signature.Contents.String()}
	if report.Output, err = bundle.signatureOutput(opts.Output, signature.Key); err != nil {
		return nil, optionsError{err}
	}

	// With its signature checked, the bundle is held to the very bytes that a site will demand.
	bundle.signatures = append(bundle.signatures, signature)
	if err := bundle.CheckSignature(opts.Key.Public()); err != nil {
		return nil, err
	}
	verdict, err := Verify(ctx, []*Bundle{bundle}, opts.Progress)
	if verdict == nil {
		return nil, err
	}
	if verdict.Damage != nil {
		return nil, verdict.Damage
	}

	report.Changed, err = saveJSON(report.Output, signatureFile{signatureFormat, signature}, false)
	if err != nil {
		return nil, hint.Errorf("cannot write %s: %w", report.Output, safefile.Cause(err)).
			WithFix("give -o a file in another folder")
	}
	return report, nil
}

// signatureOutput returns the file for a key's signature. It may replace only an earlier one by the same key.
func (b *Bundle) signatureOutput(path, key string) (string, error) {
	if path == "" && !b.archive.Seekable() {
		return "", hint.Errorf("%s has no folder for the signature", b.Name).WithFix("name a file with -o")
	}
	if path == "" {
		path = b.Name + ".by-" + strings.TrimPrefix(oci.Short(key), "sha256:") + ".sig"
	}
	isOwn := func(path string) bool {
		earlier, err := readSignature(path)
		return err == nil && earlier.Key == key
	}
	output := safefile.Output{Path: path, Flag: "-o", Kind: "a signature by this key", IsKind: isOwn}
	return path, output.Check(nil)
}

func readSignature(path string) (archive.Signature, error) {
	if _, err := os.Stat(path); err != nil {
		return archive.Signature{}, hint.Errorf("cannot read the signature: %w", err)
	}
	data, err := readJSON(path)
	if err != nil {
		return archive.Signature{}, err
	}
	var file signatureFile
	err = json.Unmarshal(data, &file)
	if err != nil || file.Format != signatureFormat || digest.Digest(file.Key).Validate() != nil {
		return archive.Signature{}, hint.Errorf("%s is not a signature that this airgap reads", path).
			WithFix("copy the file that 'airgap sign' wrote again")
	}
	file.File = path
	return file.Signature, nil
}

// findSignatures reads those beside the bundle. One that cannot be read matters only if a signature is then missed.
func (b *Bundle) findSignatures() {
	folder, name := filepath.Split(b.Name)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // where none can be listed, none is found
	for _, entry := range entries {
		if entry.Name() == name || signedBundle(entry.Name()) != name {
			continue
		}
		if signature, err := readSignature(folder + entry.Name()); err != nil {
			b.unreadSignatures = append(b.unreadSignatures, err)
		} else {
			b.signatures = append(b.signatures, signature)
		}
	}
}

// Signer is a key by which a bundle claims to be signed.
type Signer struct {
	Key  string `json:"key"`            // its fingerprint
	File string `json:"file,omitempty"` // of a signature that stands beside the bundle
	// Checked is set once CheckSignature has found the claim true.
	Checked bool `json:"checked"`
}

// Signers returns the sender, if the bundle has a signature in it, and then those who have signed it since.
func (b *Bundle) Signers() []Signer {
	var signers []Signer
	add := func(key, file string) {
		if !slices.ContainsFunc(signers, func(listed Signer) bool { return listed.Key == key }) {
			signers = append(signers, Signer{Key: key, File: file, Checked: slices.Contains(b.checkedKeys, key)})
		}
	}
	if b.Key != "" {
		add(b.Key, "")
	}
	for _, signature := range b.signatures {
		if signature.Contents.String() == b.ContentsDigest() {
			add(signature.Key, signature.File)
		}
	}
	return signers
}

// ContentsDigest returns the digest of the table of contents, which signatures are of. It decides every byte.
func (b *Bundle) ContentsDigest() string { return digest.FromBytes(b.archive.Contents).String() }
