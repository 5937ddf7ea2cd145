package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

// unknown is a size or an offset that nobody has stated. net/http uses the same value.
const unknown = -1

// Source is a blob or a file on a server.
type Source struct {
	client  *Client
	request *request
	what    string // names it for messages
	accept  string
}

// URL returns a file on a web server. No registry login is ever sent for it.
func (c *Client) URL(address string) (Source, error) {
	parsed, err := redact.ParseURL(address)
	if err != nil {
		return Source{}, err
	}
	if !isWebAddress(parsed) {
		return Source{}, errors.New("the address is not an http or https URL")
	}
	get := &request{host: c.host(parsed.Host), method: http.MethodGet, target: address, forFile: true}
	return Source{client: c, request: get, what: redact.URL(address)}, nil
}

func isWebAddress(address *url.URL) bool { return hasWebScheme(address) && address.Host != "" }

// Accepting returns the source with an Accept header, unless mediaType is "".
func (s Source) Accepting(mediaType string) Source {
	s.accept = mediaType
	return s
}

// Host returns the HOST[:PORT] that is asked first.
func (s Source) Host() string { return s.request.host.name }

// Probe asks for the first byte. It returns the size, or -1, and whether the server honours ranges.
func (s Source) Probe(ctx context.Context) (size int64, ranges bool, err error) {
	var got extent
	err = s.newRetrier().run(ctx, func() error {
		response, err := s.client.send(ctx, s.requestFor("bytes=0-0"))
		if err != nil {
			return err
		}
		got = extentOf(response)
		if !got.partial {
			return response.Body.Close()
		}
		discard(response)
		return nil
	})
	return got.total, got.partial, err
}

// Open reads the bytes from one offset up to another, of a source with the given size. With a size of -1 it reads
// to the end. A read that breaks is taken up again where it stopped. The bytes are not checked against a digest.
func (s Source) Open(ctx context.Context, from, to, size int64) (io.ReadCloser, error) {
	if size < 0 {
		to = unknown
	}
	reader := &resumingReader{ctx: ctx, source: s, retrier: s.newRetrier(), offset: from, end: to, size: size}
	if err := reader.connect(); err != nil {
		return nil, err
	}
	return reader, nil
}

func (s Source) newRetrier() *retrier { return s.client.newRetrier(s.request.host, s.what) }

// requestFor returns the request with a Range header, or for the whole if byteRange is "".
func (s Source) requestFor(byteRange string) *request {
	ranged := *s.request
	ranged.header = http.Header{}
	if byteRange != "" {
		ranged.header.Set("Range", byteRange)
	}
	if s.accept != "" {
		ranged.header.Set("Accept", s.accept)
	}
	return &ranged
}

// extent is the part of a source that a response holds. Its numbers may be unknown.
type extent struct {
	partial bool
	start   int64
	total   int64 // the size of the whole source
}

func extentOf(response *http.Response) extent {
	if response.StatusCode != http.StatusPartialContent {
		return extent{total: response.ContentLength}
	}
	// Content-Range: bytes FIRST-LAST/TOTAL
	span, total, _ := strings.Cut(strings.TrimPrefix(response.Header.Get("Content-Range"), "bytes "), "/")
	first, _, _ := strings.Cut(span, "-")
	return extent{partial: true, start: numberOrUnknown(first), total: numberOrUnknown(total)}
}

func numberOrUnknown(s string) int64 {
	number, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		return unknown
	}
	return number
}
