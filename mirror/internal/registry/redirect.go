package registry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// maxRedirects is what browsers and Go allow; registries use one or two.
const maxRedirects = 10

// hop is one step of a request on its way through redirects.
type hop struct {
	first    *url.URL
	target   *url.URL
	redirect *http.Response // that led here; nil on the first hop
}

func (h hop) sameOrigin() bool {
	return h.target.Host == h.first.Host && h.target.Scheme == h.first.Scheme
}

// login returns the one in the hop's URL. That of the first URL holds for its whole server.
func (h hop) login() *url.Userinfo {
	if h.target.User == nil && h.sameOrigin() {
		return h.first.User
	}
	return h.target.User
}

// follow sends a request and follows redirects. The authorization goes only to the first URL's host and scheme.
func (c *Client) follow(ctx context.Context, r *request, first *url.URL, authorization string) (*http.Response, error) {
	step := hop{first: first, target: first}
	for range maxRedirects + 1 {
		response, err := c.takeHop(ctx, r, step, authorization)
		if err != nil {
			step.markRedirected(err, r.host)
			return nil, err
		}
		next, ok := redirectTarget(response)
		if !ok {
			return response, nil
		}
		discard(response)
		step = hop{first: first, target: next, redirect: response}
	}
	return nil, errorf("%s redirects in a loop (the limit is %d redirects)", r.host.name, maxRedirects).
		withFix("check the proxy in front of the registry")
}

func (c *Client) takeHop(ctx context.Context, r *request, step hop, authorization string) (*http.Response, error) {
	target := step.target
	leaksBody := r.secretBody && !step.sameOrigin()
	if !hasWebScheme(target) || leaksBody {
		return nil, errorf("%s redirects to %s://%s, which is not followed",
			step.first.Host, target.Scheme, target.Host)
	}
	if target.Scheme == "http" && !c.allowsPlainHTTP(r, step) {
		return nil, &Error{
			Kind:    ErrPlainHTTP,
			Message: fmt.Sprintf("the way to %s leads over plain HTTP, to %s", r.host.name, target.Host),
			Fix:     plainHTTPFix,
		}
	}
	if !step.sameOrigin() {
		authorization = ""
	}
	return c.exchange(ctx, r, step, authorization)
}

func (c *Client) allowsPlainHTTP(r *request, step hop) bool {
	// To give a file's address as http:// is to ask for that.
	askedFor := r.forFile && step.first.Scheme == "http"
	staysOnMachine := isLoopback(r.host.name) && isLoopback(step.target.Host)
	return c.opts.PlainHTTP || askedFor || staysOnMachine
}

// markRedirected notes in a failure that a redirect led to it, if one did.
func (h hop) markRedirected(err error, asked *host) {
	failure, ok := errors.AsType[*Error](err)
	if !ok || h.redirect == nil {
		return
	}
	failure.redirected = true
	if !h.sameOrigin() {
		failure.Message += fmt.Sprintf(" (%s redirects there)", asked.name)
	}
}

func hasWebScheme(address *url.URL) bool {
	return address.Scheme == "https" || address.Scheme == "http"
}

func redirectTarget(response *http.Response) (*url.URL, bool) {
	if response.StatusCode < http.StatusMultipleChoices || response.StatusCode >= http.StatusBadRequest {
		return nil, false
	}
	target, err := response.Location()
	return target, err == nil
}
