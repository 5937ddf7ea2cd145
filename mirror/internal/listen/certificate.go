package listen

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"os"
	"slices"
)

// Issue returns a server certificate for the given names and for this host's own, signed by the CA in dir.
// It makes the CA on first use, and keeps it, so that nodes go on trusting the server after a restart.
func Issue(dir string, names []string) (tls.Certificate, error) {
	ca, err := openCA(dir)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := newKey()
	if err != nil {
		return tls.Certificate{}, err
	}
	template := serverTemplate(ca.Leaf, append(ownNames(), names...))
	der, err := x509.CreateCertificate(rand.Reader, template, ca.Leaf, key.Public(), ca.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

// serverTemplate describes a certificate that is valid for as long as its CA.
func serverTemplate(ca *x509.Certificate, names []string) *x509.Certificate {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "airgap serve"},
		NotBefore:   ca.NotBefore,
		NotAfter:    ca.NotAfter,
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else if name != "" {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return template
}

// ownNames returns the names and addresses by which this host may be reached, as far as it can tell.
func ownNames() []string {
	hostname, _ := os.Hostname()
	names := []string{"localhost", "127.0.0.1", "::1", hostname}
	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && !network.IP.IsLinkLocalUnicast() {
			names = append(names, network.IP.String())
		}
	}
	return names
}
