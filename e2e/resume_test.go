//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

func TestAKilledBundleResumes(t *testing.T) {
	const (
		blobSize     = 90_000_000
		maxRefetched = 20_000_000
	)
	w := newWorkspace(t)
	link := &slowLink{}
	upstream := w.startUpstream(registrytest.Options{Wrap: link.wrap})
	w.seed(upstream, "quay.io/acme/big:v1", registrytest.Image{
		Layers: []registrytest.Layer{{Seed: "big", Size: blobSize}},
	})
	bundle := []string{"bundle", "--image", "quay.io/acme/big:v1", "--source-mirror", "*=" + upstream.Host}
	w.run("airgap", followedBy(bundle, "-o", "unbroken.tar")...)

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		link.sent.Store(0)
		output := fmt.Sprintf("signal-%d.tar", signal)
		args := followedBy(bundle, "-o", output)

		firstRun := w.start("airgap", args...)
		waitFor(t, 20*time.Second, "half of the blob", func() bool { return link.sent.Load() > blobSize/2 })
		w.check(syscall.Kill(firstRun.pid, signal))
		firstRun.stop()
		wantContains(t, w.try("airgap", "verify", output).stderr, "is not finished")

		w.run("airgap", args...)
		w.run("cmp", "unbroken.tar", output)
		refetched := link.sent.Load() - blobSize
		t.Logf("%s: %d bytes fetched twice", signal, refetched)
		if refetched > maxRefetched {
			t.Error("that is over 20 MB")
		}
	}
}

// timePerByte makes a link of about 10 MB a second.
const timePerByte = 100 * time.Nanosecond

// slowLink slows a server's responses, and counts their bytes.
type slowLink struct {
	sent atomic.Int64
}

func (l *slowLink) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		next.ServeHTTP(slowWriter{ResponseWriter: response, link: l}, request)
	})
}

type slowWriter struct {
	http.ResponseWriter
	link *slowLink
}

func (s slowWriter) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(len(data)) * timePerByte)
	written, err := s.ResponseWriter.Write(data)
	s.link.sent.Add(int64(written))
	return written, err
}
