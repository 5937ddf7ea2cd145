package mirror

import (
	"errors"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Bundle is an open bundle.
type Bundle struct {
	Name   string
	Record *record.Record
	Size   int64 // of the whole tar
	// Key is the fingerprint of the key that the bundle claims to be signed with. CheckSignature tests the claim.
	Key     string
	Volumes []string

	archive *archive.Reader
	pipe    io.Closer // that the archive reads from, if it is the bundle's to close

	signatures       []archive.Signature // that stand beside it
	unreadSignatures []error
	checkedKeys      []string
}

func newBundle(reader *archive.Reader) *Bundle {
	return &Bundle{
		Name:    reader.Name,
		Record:  reader.Record,
		Size:    reader.Size,
		Key:     reader.Key,
		Volumes: reader.Volumes(),
		archive: reader,
	}
}

// Open reads the head of a bundle. A set of volumes goes by the name that it was written to, or by any of its files.
func Open(path string) (*Bundle, error) {
	reader, err := archive.Open(signedBundle(path))
	if err != nil {
		return nil, err
	}
	bundle := newBundle(reader)
	bundle.findSignatures()
	return bundle, nil
}

// OpenStream reads the head of a bundle from a pipe. The bundle can then be verified, loaded or extracted, once.
func OpenStream(name string, in io.Reader) (*Bundle, error) {
	reader, err := archive.OpenStream(name, in)
	if err != nil {
		return nil, err
	}
	return newBundle(reader), nil
}

// Close closes the bundle's files.
func (b *Bundle) Close() error {
	if b.pipe != nil {
		return b.pipe.Close()
	}
	return b.archive.Close()
}

// Files returns the paths of all that the bundle consists of: itself, or its volumes and their checksum file.
func (b *Bundle) Files() []string {
	if len(b.Volumes) == 0 {
		return []string{b.Name}
	}
	return append(slices.Clone(b.Volumes), b.Name+".sha256")
}

// Digest hashes the whole tar, as sha256sum would. It returns "" for a pipe, and for a bundle with a Fault.
func (b *Bundle) Digest() (string, error) {
	tar, isAtHand := b.archive.Tar()
	if !isAtHand {
		return "", nil
	}
	sum, err := digest.FromReader(tar)
	return sum.String(), err
}

// Fault returns what is wrong with the bundle as far as shows without hashing: a short file or a wrong volume.
func (b *Bundle) Fault() error { return store.Fault(b.archive) }

// OpenOptions say how OpenAll finds bundles, and which it trusts.
type OpenOptions struct {
	// KeyFiles hold public keys. If there are any, one of the keys must have signed each bundle.
	KeyFiles []string
	// RequiredKeyFiles each hold the public keys of one signer. All of those must have signed each bundle.
	RequiredKeyFiles []string
	// SignatureFiles are what Sign has written, if that does not stand beside the bundle.
	SignatureFiles []string
	// Stdin, if it is set, is the bundle with the path "-".
	Stdin io.Reader
}

// OpenAll opens each bundle once, although a shell's site.tar.* names one many times. If any cannot be opened or
// is not trusted, it reports them all, and leaves none open. They come in the order of record.Order.
func OpenAll(paths []string, opts OpenOptions) ([]*Bundle, error) {
	trust, err := opts.readTrust()
	if err != nil {
		return nil, err
	}

	var bundles []*Bundle
	var errs []error
	for _, path := range paths {
		if isAmong(path, bundles) {
			continue
		}
		bundle, err := opts.open(path)
		if err != nil {
			errs = appendDistinct(errs, err)
			continue
		}
		bundles = append(bundles, bundle)
		errs = appendDistinct(errs, trust.check(bundle))
	}
	if len(errs) == 0 {
		return inOrder(bundles), nil
	}
	for _, bundle := range bundles {
		_ = bundle.Close() // it was only read
	}
	return nil, errors.Join(errs...)
}

func (o OpenOptions) open(path string) (*Bundle, error) {
	if path == "-" && o.Stdin != nil {
		return OpenStream("standard input", o.Stdin)
	}
	return Open(path)
}

// isAmong reports whether a path is that of one of the bundles, or of a file that belongs to it.
func isAmong(path string, bundles []*Bundle) bool {
	path = signedBundle(path)
	for _, bundle := range bundles {
		if path == bundle.Name || slices.Contains(bundle.Files(), path) {
			return true
		}
	}
	return false
}

// appendDistinct leaves out nil, and an error that would read as an earlier one does. Each volume of a set
// that cannot be opened gives the same.
func appendDistinct(errs []error, err error) []error {
	if err == nil {
		return errs
	}
	for _, earlier := range errs {
		if hint.Text(earlier) == hint.Text(err) {
			return errs
		}
	}
	return append(errs, err)
}

// ReadRecord returns the record of a bundle, or reads it from the output of `inspect --json`.
func ReadRecord(path string) (*record.Record, error) {
	rec, bundle, err := OpenRecord(path)
	if bundle == nil {
		return rec, err
	}
	return rec, bundle.Close()
}

// OpenRecord is ReadRecord that also returns the bundle, open. That is nil for the output of `inspect --json`.
func OpenRecord(path string) (*record.Record, *Bundle, error) {
	bundle, data, err := openBundleOrJSON(path)
	if err != nil {
		return nil, nil, err
	}
	if bundle != nil {
		return bundle.Record, bundle, nil
	}
	rec, err := parseRecord(path, data)
	return rec, nil, err
}

func parseRecord(path string, data []byte) (*record.Record, error) {
	rec, err := record.Parse(data)
	if err != nil {
		return nil, hint.Wrap(failure.About(path, err)).
			WithDefaultFix("give a bundle, or the output of 'airgap inspect --json'")
	}
	return rec, nil
}

func inOrder(bundles []*Bundle) []*Bundle {
	return record.Order(bundles, func(b *Bundle) *record.Record { return b.Record })
}

// setOf returns the bundles as one store.
func setOf(bundles []*Bundle) store.Set {
	var set store.Set
	for _, bundle := range inOrder(bundles) {
		set = append(set, bundle.archive)
	}
	return set
}
