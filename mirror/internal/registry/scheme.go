package registry

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// dial sends a request with the host's scheme, finding that out if it is not yet known. HTTP is tried only
// after HTTPS, only where it is allowed, and never because of a bad certificate.
func (c *Client) dial(ctx context.Context, r *request, authorization string) (*http.Response, error) {
	known := r.host.contact()
	if known.scheme != "" {
		return c.dialWith(ctx, r, known.scheme, authorization)
	}
	if known.down != nil && !known.answered {
		return nil, known.down
	}
	response, err := c.tryScheme(ctx, r, "https", authorization)
	if c.mayFallBackToHTTP(r, err) {
		return c.tryScheme(ctx, r, "http", authorization)
	}
	return response, err
}

// tryScheme makes a scheme the host's if the host answers in it, even with a redirect that leads nowhere.
func (c *Client) tryScheme(ctx context.Context, r *request, scheme, authorization string) (*http.Response, error) {
	response, err := c.dialWith(ctx, r, scheme, authorization)
	if err != nil && !isRedirected(err) {
		return nil, err
	}
	if r.forFile {
		scheme = "" // a file's URL has its own, which says nothing of a registry on that host
	}
	r.host.markAnswered(scheme)
	return response, err
}

func (c *Client) dialWith(ctx context.Context, r *request, scheme, authorization string) (*http.Response, error) {
	base := url.URL{Scheme: scheme, Host: r.host.address()}
	target, err := base.Parse(r.target)
	if err != nil {
		return nil, errorf("%s gave an address that is not a URL", r.host.name)
	}
	if target.Host != base.Host {
		return c.follow(ctx, r, target, "")
	}
	if scheme == "https" && !r.forFile {
		// A registry behind a TLS proxy often believes that it speaks HTTP, and gives addresses that say so.
		target.Scheme = scheme
	}
	return c.follow(ctx, r, target, authorization)
}

// mayFallBackToHTTP reports whether to try HTTP after HTTPS has ended with err, which may be nil.
func (c *Client) mayFallBackToHTTP(r *request, err error) bool {
	if r.forFile || isRedirected(err) {
		return false
	}
	if errors.Is(err, ErrPlainHTTP) {
		return c.opts.PlainHTTP || isLoopback(r.host.name)
	}
	return c.opts.PlainHTTP && errors.Is(err, ErrUnreachable)
}

func isLoopback(hostAndPort string) bool {
	name, _, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		name = hostAndPort
	}
	if name == "localhost" {
		return true
	}
	address, err := netip.ParseAddr(strings.Trim(name, "[]"))
	return err == nil && address.IsLoopback()
}
