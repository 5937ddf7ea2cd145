package registry

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// sniffLength leaves room for the comments that some pages begin with.
const sniffLength = 2048

var (
	// pageStart goes by the tags of a whole page. A Markdown or XML file may well begin with another.
	pageStart = regexp.MustCompile(
		`(?is)^\x{feff}?(?:\s|<!--.*?-->|<\?xml[^>]*>)*<(?:!doctype\s+html|html|head|body)[\s>]`)
	tagStart = regexp.MustCompile(`(?i)^\x{feff}?\s*<(?:meta|title|script|form|link|div|h1|p|a)[\s>]`)
	pageName = regexp.MustCompile(`(?i)\.(?:[sx]?html?|hta)$`)
)

// OpenFile reads all of a file that is to be called name. It refuses a web page that comes in the file's place, as
// from a proxy or a download site that wants a sign-in.
func (s Source) OpenFile(ctx context.Context, name string) (io.ReadCloser, error) {
	reader := &resumingReader{ctx: ctx, source: s, retrier: s.newRetrier(), end: unknown, size: unknown}
	content := bufio.NewReaderSize(reader, sniffLength)
	start, err := content.Peek(sniffLength)
	if err != nil && !errors.Is(err, io.EOF) {
		_ = reader.Close()
		return nil, err
	}
	if isPage(start, reader.contentType) && !s.asksForPage(name, reader.answered) {
		_ = reader.Close()
		return nil, errorf("%s answered with a web page, not the file", reader.answered.Host).
			withFix("if it wants a sign-in, download the file and give --file its path; " +
				"if the page is what you want, add its @sha256:HEX")
	}
	return struct {
		io.Reader
		io.Closer
	}{content, reader}, nil
}

// isPage does not trust the type alone, which some servers give every file.
func isPage(start []byte, contentType string) bool {
	isTyped := strings.HasPrefix(strings.ToLower(contentType), "text/html")
	return pageStart.Match(start) || isTyped && tagStart.Match(start)
}

// asksForPage reports whether the file is named as a page, and no redirect has led to a page of another name.
func (s Source) asksForPage(name string, answered *url.URL) bool {
	asked, _ := url.Parse(s.request.target) // Client.URL has parsed it
	last := path.Base("/" + asked.Path)
	if !pageName.MatchString(name) && !pageName.MatchString(last) {
		return false
	}
	stem := strings.TrimSuffix(last, path.Ext(last))
	return strings.Contains("/"+answered.Path, stem) || stem == "index"
}
