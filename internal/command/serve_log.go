package command

import (
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/airgap-tools/airgap/mirror"
)

// maxLoggedPath is above the path of any valid name and digest.
const maxLoggedPath = 1000

// accessLog writes one line for each request that serve answers. If it has a file, only misses go to stderr too.
type accessLog struct {
	terminal *terminal
	file     *os.File // stays open until the program ends
	warnOnce sync.Once
}

// openAccessLog returns a log with no file if path is empty.
func openAccessLog(t *terminal, path string) (*accessLog, error) {
	if path == "" {
		return &accessLog{terminal: t}, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, fmt.Errorf("cannot write the access log: %w", err)
	}
	return &accessLog{terminal: t, file: file}, nil
}

func (l *accessLog) record(access mirror.Access) {
	line := accessLine(access)
	if l.file == nil || access.Problem != "" {
		l.terminal.notef("%s", line)
	}
	if l.file == nil {
		return
	}
	if _, err := l.file.WriteString(printable(line) + "\n"); err != nil {
		l.warnOnce.Do(func() { l.terminal.warnf("cannot write the access log: %s", err) })
	}
}

// accessLine holds what a client has sent only escaped, as the path is, or quoted.
func accessLine(access mirror.Access) string {
	line := fmt.Sprintf("%s %s %s %.*s %d %d %s",
		access.Time.UTC().Format(time.RFC3339), access.Client,
		access.Method, maxLoggedPath, access.Path,
		access.Status, access.Bytes, access.Duration.Round(time.Millisecond))
	if access.Problem != "" {
		line += " MISS " + strconv.Quote(access.Problem)
	}
	return line
}
