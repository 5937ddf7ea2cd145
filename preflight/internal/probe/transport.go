package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

// newTransport connects as the node would. It fails if a file that the source names cannot be used.
func newTransport(node runtimes.Node, source runtimes.Source) (*http.Transport, error) {
	roots, err := trustedRoots(node, source.CAs)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: roots, InsecureSkipVerify: source.Insecure}
	for _, pair := range source.Clients {
		certificate, err := clientCertificate(node, pair[0], pair[1])
		if err != nil {
			return nil, err
		}
		config.Certificates = append(config.Certificates, certificate)
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addressOnNode(node, address))
	}
	return &http.Transport{TLSClientConfig: config, DialContext: dial}, nil
}

// trustedRoots returns the system's CAs with those in the node's files.
func trustedRoots(node runtimes.Node, files []string) (*x509.CertPool, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, file := range files {
		pem, err := readRequired(node, file)
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", node.Path(file))
		}
	}
	return roots, nil
}

// clientCertificate reads a certificate and its key. With no keyFile, the key is in the certificate's file.
func clientCertificate(node runtimes.Node, certFile, keyFile string) (tls.Certificate, error) {
	cert, certErr := readRequired(node, certFile)
	key, keyErr := readRequired(node, cmp.Or(keyFile, certFile))
	certificate, pairErr := tls.X509KeyPair(cert, key)
	// None of these has a fix, so wrapping them together loses nothing.
	if err := errors.Join(certErr, keyErr, pairErr); err != nil {
		return tls.Certificate{}, fmt.Errorf("the client certificate %s: %w", node.Path(certFile), err)
	}
	return certificate, nil
}

func readRequired(node runtimes.Node, file string) ([]byte, error) {
	text, exists, err := node.Read(file)
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, fmt.Errorf("%s does not exist", node.Path(file))
	}
	return []byte(text), nil
}

// addressOnNode applies the /etc/hosts in a copy of a node's files. On the node itself, the resolver does that.
func addressOnNode(node runtimes.Node, address string) string {
	if node.Live() {
		return address
	}
	host, port, _ := net.SplitHostPort(address)
	if entry := HostsEntry(node, host); entry != "" {
		return net.JoinHostPort(entry, port)
	}
	return address
}

// HostsEntry returns the address that the node's /etc/hosts gives a name, or "".
func HostsEntry(node runtimes.Node, host string) string {
	hosts, _, _ := node.Read("/etc/hosts")
	for line := range strings.Lines(hosts) {
		entry, _, _ := strings.Cut(line, "#")
		fields := strings.Fields(entry)
		if len(fields) > 1 && slices.Contains(fields[1:], host) {
			return fields[0]
		}
	}
	return ""
}
