package preflight_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/preflight"
)

func TestDoctorNamesTheHostOfAFailedDownload(t *testing.T) {
	for text, host := range map[string]string{
		"curl: (6) Could not resolve host: github.com":                                  "github.com",
		"curl: (28) Failed to connect to dl.k8s.io port 443 after 130 ms":               "dl.k8s.io",
		"wget: bad address 'get.helm.sh'":                                               "get.helm.sh",
		"W: Temporary failure resolving 'deb.debian.org'":                               "deb.debian.org",
		"WARNING: fetching https://dl-cdn.alpinelinux.org/alpine/main: temporary error": "dl-cdn.alpinelinux.org",
		"HTTPSConnectionPool(host='huggingface.co', port=443): Max retries exceeded":    "huggingface.co",
		"java.net.UnknownHostException: updates.jenkins.io":                             "updates.jenkins.io",
		`err="Get \"https://acme.zerossl.com/directory\": dial tcp: i/o timeout"`:       "acme.zerossl.com",
	} {
		problems := preflight.Doctor(preflight.Log{Name: "log", Text: "starting\r\n" + text}).Problems
		if len(problems) != 1 || problems[0].Code != preflight.NeedsInternet || problems[0].Evidence[0].Line != 2 ||
			!strings.Contains(problems[0].Message, " "+host+",") {
			t.Errorf("%s: got %+v", text, problems)
		}
	}
}

func TestDoctorPassesOverHostsInTheSite(t *testing.T) {
	log := preflight.Log{Text: "curl: (6) Could not resolve host: db.shop.svc\nFailed to connect to 10.0.0.5 port 80"}
	if problems := preflight.Doctor(log).Problems; len(problems) > 0 {
		t.Errorf("got %+v", problems)
	}
}
