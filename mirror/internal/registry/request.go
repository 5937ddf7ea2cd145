package registry

import (
	"bytes"
	"context"
	"io"
	"net/http"
)

// maxLogins is how often one request answers a challenge before the refusal is final.
const maxLogins = 3

// request is an HTTP request that can be sent any number of times.
type request struct {
	host       *host
	method     string
	target     string // a path on the host, or a whole URL
	repository string // chooses the login
	scopes     []string
	forFile    bool // for a file by its URL, and not for a registry: challenges go unanswered
	header     http.Header
	body       func() io.Reader
	size       int64
	secretBody bool // no redirect may take the body to another host

	takesNoToken bool // it is for an API of the registry's own, which wants the password
}

func (r *request) setBody(contentType string, data []byte) {
	r.header = http.Header{"Content-Type": {contentType}}
	r.body = func() io.Reader { return bytes.NewReader(data) }
	r.size = int64(len(data))
}

// send makes one attempt at a request, which includes finding the scheme, logging in and following redirects.
// Any status but 2xx is an error.
func (c *Client) send(ctx context.Context, r *request) (*http.Response, error) {
	letOthersGo := r.host.awaitFirstExchange(ctx)
	defer letOthersGo()
	if err := r.host.acquire(ctx); err != nil {
		return nil, err
	}
	defer r.host.release()

	last := rejection{wantsPassword: r.takesNoToken}
	for logins := 0; ; logins++ {
		login, err := c.authorize(ctx, r, last)
		if err != nil {
			return nil, err
		}
		response, err := c.dial(ctx, r, login.header)
		if err != nil {
			return nil, err
		}
		if response.StatusCode < http.StatusMultipleChoices {
			r.host.markUp()
			return response, nil
		}

		failure := c.refusal(ctx, r, response)
		if !failure.transient {
			r.host.markUp()
		}
		challenge, challenged := r.challengeIn(response)
		if !challenged {
			return nil, failure
		}
		next, mayHelp := c.heed(ctx, r, challenge, login, last)
		letOthersGo()
		if logins == maxLogins || !mayHelp {
			return nil, failure
		}
		last = next
	}
}

// sendForHeaders is send for a response whose body does not matter. The body is closed.
func (c *Client) sendForHeaders(ctx context.Context, r *request) (*http.Response, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	discard(response)
	return response, nil
}

// discard reads a little of a body before closing it, so that the connection can be used again.
func discard(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, maxErrorBody)
	_ = response.Body.Close()
}

// answer is a response that has been read to its end, and closed.
type answer struct {
	*http.Response
	data []byte
}

// fetch sends a request, with retries, and reads an answer of at most limit bytes. what names it for messages.
func (c *Client) fetch(ctx context.Context, r *request, what string, limit int64) (answer, error) {
	var got answer
	err := c.newRetrier(r.host, what).run(ctx, func() error {
		var err error
		got, err = c.fetchOnce(ctx, r, what, limit)
		return err
	})
	return got, err
}

func (c *Client) fetchOnce(ctx context.Context, r *request, what string, limit int64) (answer, error) {
	response, err := c.send(ctx, r)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	if r.method != http.MethodHead && response.ContentLength > limit {
		return answer{}, tooLarge(what, limit)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	if int64(len(data)) > limit {
		return answer{}, tooLarge(what, limit)
	}
	if err != nil {
		return answer{}, err
	}
	return answer{Response: response, data: data}, nil
}

func tooLarge(what string, limit int64) error {
	const mebibyte = 1 << 20
	return errorf("%s is too large (the limit is %d MiB)", what, max(limit/mebibyte, 1))
}
