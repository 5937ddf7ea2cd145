// Package listen puts a handler on the network: TLS, passwords, timeouts and a graceful stop.
package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"log"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	// headerTimeout frees a connection that never sends a request.
	headerTimeout = 30 * time.Second
	// idleTimeout is above that of Go's clients, so that they close first and never race a close.
	idleTimeout = 2 * time.Minute
	// WriteTimeout bounds each write, and not the response: a large layer may take hours on a slow link.
	WriteTimeout = 2 * time.Minute
	// grace lets pulls in flight end, if they are nearly done. A node tries the others again.
	grace = 3 * time.Second
	// maxHeader is far above a request with a token.
	maxHeader = 64 << 10
)

// Serve answers requests until ctx ends, then lets those in flight finish. config and onError may be nil.
func Serve(
	ctx context.Context, listener net.Listener, handler http.Handler, config *tls.Config, onError func(string),
) error {
	server := &http.Server{
		Handler:           handler,
		ErrorLog:          log.New(errorLog(onError), "", 0),
		ReadHeaderTimeout: headerTimeout,
		WriteTimeout:      WriteTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeader,
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return stop(server)
	}
}

// stop cuts off the requests that have not ended within the grace.
func stop(server *http.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	err := server.Shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return err
}

// errorLog passes on what net/http logs, such as a node that refuses the certificate.
type errorLog func(string)

func (report errorLog) Write(line []byte) (int, error) {
	if report != nil {
		report(strings.TrimPrefix(strings.TrimSpace(string(line)), "http: "))
	}
	return len(line), nil
}
