package remote_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// waitingContext tells when its user has begun to wait.
type waitingContext struct {
	context.Context
	onWait func()
}

func (c waitingContext) Done() <-chan struct{} {
	c.onWait()
	return c.Context.Done()
}

func TestACallerThatGivesUpDoesNotFailAnother(t *testing.T) {
	asked := make(chan struct{})
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			close(asked)
			<-r.Context().Done()
			return
		}
		_, _ = w.Write(oci.NewIndex(nil))
	}))
	defer server.Close()
	client, err := registry.New(registry.Options{Isolated: true})
	if err != nil {
		t.Fatal(err)
	}
	repository := remote.NewSource(client, nil).Cached(ref.Ref{Host: server.Listener.Addr().String(), Path: "app"})

	first, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	go func() { _, _ = repository.Manifest(first, "v1") }()
	<-asked
	if _, err := repository.Manifest(waitingContext{t.Context(), giveUp}, "v1"); err != nil {
		t.Error(err)
	}
}
