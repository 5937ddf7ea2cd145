package logs

// This file finds the downloads that failed in containers, as against the pulls that failed on nodes.

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/internal/redact"
)

// fetchFailures have the host in their one group.
var fetchFailures = compileWithHost(
	// curl, Git and apt
	`(?:Could not resolve|Couldn't resolve|Temporary failure resolving)(?: host:?)? '?HOST`,
	`(?:Failed to connect to|Could not connect to|Unable to connect to) HOST(?::\d+|:http| port)`,
	`Could not resolve hostname HOST`,
	// wget, also BusyBox's
	`wget: (?:bad address|unable to resolve host address) \W*HOST`,
	// apk
	`https?://HOST/\S*: (?:temporary error|DNS(?: lookup error|:)|network error|could not connect|operation timed out)`,
	// Python
	`ConnectionPool\(host='HOST', port=\d+\): (?:Max retries|Read timed out)`,
	// Node.js and Java
	`getaddrinfo (?:ENOTFOUND|EAI_AGAIN) HOST`,
	`UnknownHostException: HOST`,
	// Go
	`(?:Get|Head|Post) \\*"https?://HOST[^"]*": (?:dial tcp|context deadline|net/http: request canceled)`,
)

// hostName leaves out addresses, which seldom are on the internet.
const hostName = `((?:[\w-]+\.)+[A-Za-z]+)\b`

func compileWithHost(patterns ...string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		compiled = append(compiled, regexp.MustCompile(strings.Replace(pattern, "HOST", hostName, 1)))
	}
	return compiled
}

// fetchWords are in every line that fetchFailures match. Most lines have none, and they are quicker to look for.
var fetchWords = bytes.Fields([]byte("resolv onnect wget: http getaddrinfo UnknownHost"))

// maxFetchLine is more than any such message.
const maxFetchLine = 16 << 10

// Fetch is a host on the internet that something could not reach.
type Fetch struct {
	Host string
	// Line and Text are those of the first passage that shows it.
	Line  int
	Text  string
	Count int
}

// Fetches collects those in the log that is written to it. The zero value is ready to use.
type Fetches struct {
	found []Fetch
	line  []byte
	lines int
}

// Write implements io.Writer. It never fails.
func (f *Fetches) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		f.line = append(f.line, part[:min(len(part), maxFetchLine-len(f.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			f.endLine()
		}
	}
	return len(data), nil
}

// All returns them in the order of the log, which must have ended.
func (f *Fetches) All() []Fetch {
	f.endLine()
	return f.found
}

func (f *Fetches) endLine() {
	f.lines++
	line := f.line
	f.line = f.line[:0]
	if !slices.ContainsFunc(fetchWords, func(word []byte) bool { return bytes.Contains(line, word) }) {
		return
	}
	for _, failure := range fetchFailures {
		if match := failure.FindSubmatch(line); match != nil {
			f.add(strings.ToLower(string(match[1])), string(match[0]))
			return
		}
	}
}

func (f *Fetches) add(host, passage string) {
	if at := slices.IndexFunc(f.found, func(known Fetch) bool { return known.Host == host }); at >= 0 {
		f.found[at].Count++
	} else if hosts.IsPublic(host) {
		f.found = append(f.found, Fetch{Host: host, Line: f.lines, Text: redact.Message(passage), Count: 1})
	}
}
