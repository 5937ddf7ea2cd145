package mirror_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
)

const signInPage = "<!-- portal -->\n<!DOCTYPE html><html><body>Please sign in</body></html>"

// newTripWith returns a trip whose source leaves each path that has one of the keys to that key's handler.
func newTripWith(t *testing.T, handlers map[string]http.Handler) *trip {
	return newTrip(t, registrytest.Options{Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			for part, handler := range handlers {
				if strings.Contains(r.URL.Path, part) {
					handler.ServeHTTP(w, r)
					return
				}
			}
			next.ServeHTTP(w, r)
		})
	}})
}

func answerAsHTML(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func TestASignInPageIsNoFile(t *testing.T) {
	toSignIn := http.RedirectHandler("/sign-in", http.StatusFound)
	tr := newTripWith(t, map[string]http.Handler{
		"/sign-in":      answerAsHTML(http.StatusOK, signInPage),
		"/kubeadm":      toSignIn,
		"/private.html": toSignIn,
		"/manual.html":  answerAsHTML(http.StatusOK, signInPage),
		"/mistyped":     answerAsHTML(http.StatusOK, "\x7fELF"),
	})
	tr.seed("quay.io/a/b:v1")
	// The files come from the registry's own host.
	write := func(name string) error {
		files := []mirror.File{{Source: "http://" + tr.source.Host + "/" + name}}
		_, err := tr.write("b.tar", mirror.WriteOptions{Files: files}, "quay.io/a/b:v1")
		return err
	}
	fails(t, write("kubeadm"), "answered with a web page, not the file")
	fails(t, write("private.html"), "answered with a web page, not the file")
	check(t, write("manual.html"))
	check(t, write("mistyped"))
}

func TestAFailedLookUpDoesNotMeanUnsigned(t *testing.T) {
	for name, c := range map[string]struct {
		path    string
		answer  http.Handler
		problem string
	}{
		"no API":              {"/referrers/", answerAsHTML(http.StatusMethodNotAllowed, ""), ""},
		"Artifactory's no":    {".sig", answerAsHTML(http.StatusForbidden, ""), ""},
		"a page for the API":  {"/referrers/", answerAsHTML(http.StatusOK, signInPage), "cannot look for"},
		"a login for the API": {"/referrers/", answerAsHTML(http.StatusUnauthorized, ""), "SBOMs may be missing"},
		"a proxy's refusal":   {".sig", answerAsHTML(http.StatusProxyAuthRequired, ""), "cannot look for"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTripWith(t, map[string]http.Handler{c.path: c.answer})
			tr.seed("quay.io/a/b:v1")
			_, err := tr.write("b.tar", mirror.WriteOptions{Strict: true, DryRun: true}, "quay.io/a/b:v1")
			if c.problem == "" {
				check(t, err)
			} else {
				fails(t, err, c.problem)
			}
		})
	}
}

func TestAnSBOMAloneIsNoSignature(t *testing.T) {
	tr := newTrip(t)
	index := must(tr.source.Seed("quay.io/a/b:v1", registrytest.Image{Platforms: twoPlatforms}))
	sbom := must(tr.source.Attach("quay.io/a/b", index, "application/spdx+json", "{}"))
	trimmed := must(tr.write("b.tar", only("amd64"), "quay.io/a/b:v1")).Images[0]
	equal(t, "the attachment", trimmed.Attachments[0].Digest, sbom)
	equal(t, "warnings of a signature", count(tr.warnings, "is signed"), 0)
}

func TestADeniedSignatureThatIsListedIsNotDropped(t *testing.T) {
	answers := map[string]http.Handler{".sig": answerAsHTML(http.StatusForbidden, "")}
	tr := newTripWith(t, answers)
	signatureTag := strings.Replace(tr.seed("quay.io/a/b:v1"), ":", "-", 1) + ".sig"
	answers["/tags/list"] = answerAsHTML(http.StatusOK, `{"tags": ["v1", "`+signatureTag+`"]}`)

	_, err := tr.write("b.tar", mirror.WriteOptions{DryRun: true}, "quay.io/a/b:v1")
	fails(t, err, "cannot look for its signatures")
}
