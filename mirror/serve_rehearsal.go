package mirror

import (
	"errors"
	"net"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/mirror/internal/recorder"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Rehearsal makes a server find out what its bundles lack. The zero value records and fetches nothing.
type Rehearsal struct {
	// Record is a list that gets each such image at once, and that a scan takes as input. It may exist already.
	Record string
	// PullThrough are globs over the images to fetch with Client. The server uses Client's logins and client
	// certificates only if it listens on loopback or has an Htpasswd.
	PullThrough []string
	Client      *Client
	// OnMiss may be nil, and may be called from any goroutine.
	OnMiss func(Miss)
}

// Miss is an image that a client has asked for, and that the bundles lack.
type Miss struct {
	// Image has no Host if the request did not tell which registry is meant.
	Image ref.Ref
	// Allowed is set if one of the globs of PullThrough matches.
	Allowed bool
}

func (r Rehearsal) isOn() bool { return r.Record != "" || r.fetches() }

func (r Rehearsal) fetches() bool { return len(r.PullThrough) > 0 }

// start returns a recorder that has its list open.
func (r Rehearsal) start(lendsLogins bool) (*recorder.Recorder, error) {
	started := &recorder.Recorder{Allowed: glob.New(r.PullThrough...), OnMiss: r.report}
	switch {
	case !r.fetches():
	case r.Client == nil:
		return nil, optionsError{errors.New("PullThrough needs a Client")}
	case lendsLogins:
		started.Upstream = r.Client.source
	default:
		started.Upstream = remote.NewSource(r.Client.registry.Anonymous(), r.Client.mirrors)
	}
	if r.Record == "" {
		return started, nil
	}
	var err error
	started.List, err = recorder.OpenList(r.Record)
	return started, err
}

func (r Rehearsal) report(image ref.Ref, allowed bool) {
	if r.OnMiss != nil {
		r.OnMiss(Miss{Image: image, Allowed: allowed})
	}
}

// trustsClients reports whether every client is either on this host, or has a login.
func (o ServeOptions) trustsClients(listener net.Listener) bool {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	isLoopback := isTCP && address.IP.IsLoopback()
	return isLoopback || o.Htpasswd != ""
}
