package listen

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
)

const (
	// CAName is the file that nodes are to trust.
	CAName    = "ca.crt"
	caKeyName = "ca.key"
	// caLife is long because nothing inside a gap renews a certificate.
	caLife = 10 * 365 * 24 * time.Hour
	// backdate allows for nodes with no time server.
	backdate = 30 * 24 * time.Hour
	// caIDLength is enough random letters for a node that trusts several of these CAs to tell them apart.
	caIDLength = 8
)

// openCA returns the CA in dir, which it makes if there is none.
func openCA(dir string) (tls.Certificate, error) {
	if _, err := os.Stat(filepath.Join(dir, CAName)); errors.Is(err, fs.ErrNotExist) {
		if err := createCA(dir); err != nil {
			return tls.Certificate{}, fmt.Errorf("cannot make a CA in %s: %w", dir, err)
		}
	}
	ca, err := readCA(dir)
	if err != nil {
		return tls.Certificate{}, hint.Errorf("cannot use the CA in %s: %w", dir, err).
			WithFix("restore its files, or give another folder and have the nodes trust the new CA")
	}
	return ca, nil
}

func readCA(dir string) (tls.Certificate, error) {
	ca, err := tls.LoadX509KeyPair(filepath.Join(dir, CAName), filepath.Join(dir, caKeyName))
	if err != nil {
		return tls.Certificate{}, err
	}
	if !ca.Leaf.IsCA {
		return tls.Certificate{}, errors.New(CAName + " is not a CA's certificate")
	}
	return ca, nil
}

func createCA(dir string) error {
	key, err := newKey()
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "airgap serve CA " + rand.Text()[:caIDLength]},
		NotBefore:             time.Now().Add(-backdate),
		NotAfter:              time.Now().Add(caLife),
		IsCA:                  true,
		BasicConstraintsValid: true,
		MaxPathLenZero:        true,
		KeyUsage:              x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Clean(dir), 0o755); err != nil {
		return err
	}
	if err := writeNewKey(filepath.Join(dir, caKeyName), key); err != nil {
		return err
	}
	// Whoever waits for the certificate must not find half of it.
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return safefile.Write(filepath.Join(dir, CAName), certificate, 0o644)
}

func newKey() (*ecdsa.PrivateKey, error) { return ecdsa.GenerateKey(elliptic.P256(), rand.Reader) }

// writeNewKey fails if the file exists: a key that is there already is someone's.
func writeNewKey(path string, key *ecdsa.PrivateKey) error {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close() // after Sync, it has nothing more to report
	if err := pem.Encode(file, &pem.Block{Type: "PRIVATE KEY", Bytes: der}); err != nil {
		return err
	}
	return file.Sync()
}
