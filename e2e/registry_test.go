//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"path/filepath"

	"golang.org/x/crypto/bcrypt"
)

// siteName is a name that every test certificate covers, besides the loopback address.
const siteName = "registry.site.test"

// The login of every registry that asks for one. The password breaks whatever fails to quote it.
const (
	siteUser     = "site"
	sitePassword = `pa"ss\word`
)

// baseRegistryConfig takes a folder and an address. It ends inside http, so that the TLS settings can follow.
const baseRegistryConfig = `version: 0.1
log: {level: error}
storage: {filesystem: {rootdirectory: %q}, delete: {enabled: true}}
http:
  addr: %q
`

// registryOptions choose what startRegistry asks of its clients.
type registryOptions struct {
	tls   bool
	login bool
}

// registry is a running docker-registry, the distribution project's server as Debian builds it.
type registry struct {
	*daemon
	host     string // HOST:PORT on loopback
	caFile   string // with TLS
	authFile string // with a login
}

func (w *workspace) startRegistry(options registryOptions) *registry {
	w.t.Helper()
	server := &registry{host: freeAddress(w.t)}
	config := w.configureRegistry(server, server.host, options)
	server.daemon = w.start("docker-registry", "serve", config)
	waitForPort(w.t, server.host)
	return server
}

// configureRegistry writes the files of a registry that listens on address, and returns its configuration's path.
// It sets the server's caFile and authFile.
func (w *workspace) configureRegistry(server *registry, address string, options registryOptions) string {
	w.t.Helper()
	dir := w.t.TempDir()
	config := fmt.Sprintf(baseRegistryConfig, dir+"/data", address)
	if options.tls {
		files := w.makeCertificates()
		server.caFile = files.ca
		config += fmt.Sprintf("  tls: {certificate: %q, key: %q}\n", files.certificate, files.key)
	}
	if options.login {
		hash, err := bcrypt.GenerateFromPassword([]byte(sitePassword), bcrypt.MinCost)
		w.check(err)
		passwords := w.write(dir+"/htpasswd", siteUser+":"+string(hash)+"\n")
		config += fmt.Sprintf("auth: {htpasswd: {realm: site, path: %q}}\n", passwords)

		logins := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, server.host, encodedSiteLogin())
		server.authFile = w.write(dir+"/auth.json", logins)
	}
	return w.write(dir+"/registry.yml", config)
}

// encodedSiteLogin is the login as an auth file holds it.
func encodedSiteLogin() string {
	return base64.StdEncoding.EncodeToString([]byte(siteUser + ":" + sitePassword))
}

// tlsFiles are the paths of a server's certificate and key, and of the CA that signed the certificate.
type tlsFiles struct {
	ca          string
	certificate string
	key         string
}

// makeCertificates has openssl make a CA, and a certificate for loopback and siteName.
func (w *workspace) makeCertificates() tlsFiles {
	w.t.Helper()
	dir := w.t.TempDir()
	files := tlsFiles{ca: dir + "/ca.crt", certificate: dir + "/server.crt", key: dir + "/server.key"}
	caKey := dir + "/ca.key"

	request := []string{"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"}
	w.run("openssl", followedBy(request, "-subj", "/CN=ca", "-keyout", caKey, "-out", files.ca)...)
	w.run("openssl", followedBy(request, "-subj", "/CN=server", "-keyout", files.key, "-out", files.certificate,
		"-CA", files.ca, "-CAkey", caKey,
		"-addext", "basicConstraints=CA:FALSE",
		"-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost,DNS:"+siteName)...)
	return files
}

// trustFolder returns a folder with the registry's CA, as skopeo's --cert-dir takes it.
func (w *workspace) trustFolder(server *registry) string {
	w.t.Helper()
	folder := w.t.TempDir()
	w.write(filepath.Join(folder, "ca.crt"), w.read(server.caFile))
	return folder
}
