package runtimes

import (
	"net"
	"net/url"
	"path"
	"strings"
)

// Source is a place where a runtime asks for an image.
type Source struct {
	Host string // with its port
	// Path is that of the repository's URL, such as /v2/library/nginx.
	Path string
	// PlainHTTP is for a URL that says so.
	PlainHTTP bool
	// Insecure skips the certificate check.
	Insecure bool
	// EitherScheme allows HTTP where the server turns out to have no TLS.
	EitherScheme bool
	Trust
	Login Login
	// File holds the rule that leads here; it is empty for the image's own registry.
	File string
}

// Repository returns the repository's name in the registry.
func (s Source) Repository() string {
	_, name, _ := strings.Cut(s.Path, APIPath+"/")
	return name
}

// Trust is the files and headers with which a node talks to a registry. The paths are the node's.
type Trust struct {
	CAs []string
	// Clients are pairs of certificate and key. The key is "" if it is in the certificate's file.
	Clients [][2]string
	Header  map[string][]string
}

// FolderTrust reads a folder in Docker's way: *.crt is a CA, and *.cert with *.key is a client's pair.
func (n Node) FolderTrust(folder string) Trust {
	var trust Trust
	names, _ := n.List(folder)
	for _, name := range names {
		file := folder + "/" + name
		switch path.Ext(name) {
		case ".crt":
			trust.CAs = append(trust.CAs, file)
		case ".cert":
			key := strings.TrimSuffix(file, ".cert") + ".key"
			trust.Clients = append(trust.Clients, [2]string{file, key})
		}
	}
	return trust
}

// trustFromFiles is the Trust of the settings ca_file, cert_file and key_file. Any may be empty.
func trustFromFiles(ca, cert, key string) Trust {
	var trust Trust
	if ca != "" {
		trust.CAs = []string{ca}
	}
	if cert != "" {
		trust.Clients = [][2]string{{cert, key}}
	}
	return trust
}

// publicDomains are where the well-known registries are. Any other host may be the site's own.
var publicDomains = []string{
	"aliyuncs.com", "azurecr.io", "docker.com", "docker.io", "ecr.aws", "elastic.co", "gcr.io", "ghcr.io",
	"gitlab.com", "icr.io", "k8s.io", "microsoft.com", "nvcr.io", "openshift.org", "pkg.dev", "quay.io",
	"rancher.com", "redhat.com", "redhat.io", "suse.com",
}

// OnInternet reports whether host is that of a well-known public registry.
func OnInternet(host string) bool {
	name := strings.TrimSuffix(host, ":443")
	for _, domain := range publicDomains {
		if name == domain || strings.HasSuffix(name, "."+domain) {
			return true
		}
	}
	return false
}

// Loopback reports whether HOST[:PORT] is the machine itself.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return name == "localhost" || net.ParseIP(name).IsLoopback()
}
