package registry

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/authfile"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/text"
)

// readCertificates reads those that the options give for all hosts.
func (c *Client) readCertificates() error {
	for _, file := range c.opts.CAFiles {
		certs, err := readCA(file)
		if err != nil {
			return err
		}
		c.extraCAs = append(c.extraCAs, certs...)
	}
	if c.opts.CertFile == "" {
		return nil
	}
	pair, err := readPair(c.opts.CertFile, cmp.Or(c.opts.KeyFile, c.opts.CertFile))
	if err != nil {
		return err
	}
	c.clientCerts = append(c.clientCerts, pair)
	return nil
}

// Trusting returns the client for the servers that need further certificates. It has connections of its own, so that
// those certificates hold for no other request.
func (c *Client) Trusting(trust oci.Trust) (*Client, error) {
	if trust == (oci.Trust{}) {
		return c, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if client, ok := c.trusting[trust]; ok {
		return client, nil
	}
	client := &Client{opts: c.opts, logins: c.logins, hosts: map[string]*host{}}
	client.opts.Insecure = c.opts.Insecure || trust.Insecure
	if trust.CAFile != "" {
		client.opts.CAFiles = append(slices.Clone(c.opts.CAFiles), trust.CAFile)
	}
	if trust.CertFile != "" {
		client.opts.CertFile = trust.CertFile
		client.opts.KeyFile = trust.KeyFile
	}
	if err := client.readCertificates(); err != nil {
		return nil, err
	}
	c.trusting[trust] = client
	return client, nil
}

// tlsConfig adds the certificates in a host's own folders to those for all hosts. As in Docker, *.crt is a CA, and
// *.cert with *.key is a client's pair.
func (c *Client) tlsConfig(hostName string) (*tls.Config, error) {
	cas := slices.Clone(c.extraCAs)
	pairs := slices.Clone(c.clientCerts)
	for _, file := range c.certFiles(hostName) {
		switch filepath.Ext(file) {
		case ".crt":
			certs, err := readCA(file)
			if err != nil {
				return nil, err
			}
			cas = append(cas, certs...)
		case ".cert":
			pair, err := readPair(file, strings.TrimSuffix(file, ".cert")+".key")
			if err != nil {
				return nil, err
			}
			pairs = append(pairs, pair)
		}
	}
	if c.anonymous {
		pairs = nil
	}
	return &tls.Config{
		RootCAs:            systemPoolWith(cas),
		Certificates:       pairs,
		InsecureSkipVerify: c.opts.Insecure,
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}, nil
}

// certFiles lists the files in a host's folders of certificates.
func (c *Client) certFiles(hostName string) []string {
	var files []string
	for _, parent := range c.certDirs() {
		dir := filepath.Join(parent, filepath.Base(hostName))
		entries, _ := os.ReadDir(dir) // most hosts have no folder
		for _, entry := range entries {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// certDirs returns the folders that have a folder of certificates for each host.
func (c *Client) certDirs() []string {
	dirs := slices.Clone(c.opts.CertDirs)
	if c.opts.Isolated {
		return dirs
	}
	return append(dirs, authfile.UsualCertDirs()...)
}

// systemPoolWith returns nil if there is nothing to add, which crypto/tls takes for the system's pool.
func systemPoolWith(cas []*x509.Certificate) *x509.CertPool {
	if len(cas) == 0 {
		return nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, ca := range cas {
		pool.AddCert(ca)
	}
	return pool
}

// readCA reads PEM, or the DER that Windows exports by default.
func readCA(file string) ([]*x509.Certificate, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA file: %w", err)
	}
	certs, _ := x509.ParseCertificates(data) // fails unless the file is DER
	certs = append(certs, parsePEM(data)...)
	if len(certs) == 0 {
		return nil, hint.Errorf("%s holds no certificate", file).
			WithFix("give the CA's certificate, which begins with -----BEGIN CERTIFICATE-----")
	}
	return certs, nil
}

// parsePEM returns the certificates among the blocks of a text, in any of the encodings that editors save.
func parsePEM(data []byte) []*x509.Certificate {
	if decoded, err := text.UTF8(data); err == nil {
		data = decoded
	}
	var certs []*x509.Certificate
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil {
			certs = append(certs, cert)
		}
	}
	return certs
}

func readPair(certFile, keyFile string) (tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return pair, fmt.Errorf("cannot use the client certificate %s with the key %s: %w", certFile, keyFile, err)
	}
	return pair, nil
}
