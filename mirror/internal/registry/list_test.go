package registry

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestTheLackOfAReferrersAPIHoldsForOneRepository(t *testing.T) {
	var askedInVain atomic.Int32
	without := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/v2/signed/referrers/") {
			fmt.Fprintf(w, `{"manifests": [{"digest": %q}]}`, blobDigest)
			return
		}
		if strings.Contains(r.URL.Path, "/referrers/") {
			askedInVain.Add(1)
		}
		http.NotFound(w, r)
	})
	for range 2 {
		if found, err := without.SearchReferrers(t.Context(), blobDigest); err != nil || len(found) != 0 {
			t.Fatalf("with no API, it has found %v: %v", found, err)
		}
	}
	if got := askedInVain.Load(); got != 1 {
		t.Errorf("it has asked %d times for an API that is not there", got)
	}

	signed := without.client.Repository(without.Host(), "signed")
	if found, err := signed.SearchReferrers(t.Context(), blobDigest); err != nil || len(found) != 1 {
		t.Errorf("in another repository, it has found %v: %v", found, err)
	}
}
