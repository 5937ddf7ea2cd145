package mirror_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/mirror"
)

const signatureType = "application/vnd.dev.sigstore.bundle.v0.3+json"

func referrersTag(image string) string { return strings.Replace(image, ":", "-", 1) }

func denying(tag string) fault {
	return answering(http.MethodGet, tag, func(w http.ResponseWriter) {
		refuse(w, http.StatusForbidden, "DENIED", "by a policy")
	})
}

func TestAWithheldListOfReferrersIsNotDropped(t *testing.T) {
	var l link
	tr := newTrip(t, l.options())
	image := tr.seed(appImage)
	l.set(denying(referrersTag(image)))
	must(tr.write("b.tar", mirror.WriteOptions{Strict: true}, appImage))

	l.set(nil)
	must(tr.source.Attach(appRepository, image, signatureType, "vendor"))
	l.set(denying(referrersTag(image)))
	_, err := tr.write("b.tar", mirror.WriteOptions{}, appImage)
	fails(t, err, "cannot look for its signatures", "403")
}

func TestLoadKeepsAListOfReferrersThatItCannotRead(t *testing.T) {
	tr := newTrip(t)
	image := tr.seed(appImage)
	tag := referrersTag(image)
	var l, proxy link
	site := tr.site(l.options())
	store := start(t, proxy.options())
	cross := func(signer string, f fault) error {
		must(tr.source.Attach(appRepository, image, signatureType, signer))
		must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
		l.set(f)
		defer l.set(nil)
		_, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
		return err
	}
	// A 403 for a tag that the site lacks is Artifactory's way to say so.
	check(t, cross("first", denying(tag)))
	before := site.Digest(appRepository, tag)
	equal(t, "the new list is there", before != "", true)

	fails(t, cross("second", denying(tag)), "cannot read the site's list of referrers")
	toStore := answering(http.MethodGet, tag, func(w http.ResponseWriter) {
		w.Header().Set("Location", "http://"+store.Host+"/list")
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		proxy.set(everyNth(1, status))
		fails(t, cross(http.StatusText(status), toStore), "cannot read the site's list of referrers")
	}
	equal(t, "the list", site.Digest(appRepository, tag), before)
}
