package command

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	// defaultColumns is for a terminal that does not tell its size.
	defaultColumns = 80
	// columnsBesideBar has room for the percentage and the longest text, so that the bar keeps its length.
	columnsBesideBar = 68
	minBarCells      = 5
	maxBarCells      = 40
)

// barTheme is ASCII, which any console can show.
var barTheme = progressbar.Theme{BarStart: "[", Saucer: "=", SaucerPadding: " ", BarEnd: "]"}

// screen returns stderr if it is a terminal that can draw a line again.
func (t *terminal) screen() (*os.File, bool) {
	file, ok := t.err.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return nil, false
	}
	return file, term.IsTerminal(int(file.Fd()))
}

func columns(screen *os.File) int {
	width, _, err := term.GetSize(int(screen.Fd()))
	if err != nil || width <= 0 {
		return defaultColumns
	}
	return width
}

// barLine returns the status with a bar, if there is room for one. The line never wraps.
func barLine(current transferStatus, columns int) string {
	line := current.text
	if cells := min(columns-columnsBesideBar, maxBarCells); current.total > 0 && cells >= minBarCells {
		line = renderBar(current, cells)
	}
	return line[:min(len(line), columns-1)]
}

// renderBar makes a new bar for each line. One that has been full stays so, and a transfer can go back, or grow.
func renderBar(current transferStatus, cells int) string {
	bar := progressbar.NewOptions64(current.total,
		// drawStatus does the writing, since the bar's own Clear leaves the text on a Windows screen.
		progressbar.OptionSetWriter(io.Discard),
		progressbar.OptionSetTheme(barTheme),
		progressbar.OptionSetWidth(cells),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)
	_ = bar.Set64(min(max(current.done, 0), current.total)) // it fails only outside these bounds
	bar.Describe(current.text)
	return strings.TrimRight(strings.TrimPrefix(bar.String(), "\r"), " ")
}

// setStatus replaces the line that stands below all messages on a terminal. An empty line clears it.
func (t *terminal) setStatus(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drawStatus(line)
}

// drawStatus is setStatus for a caller that holds t.mu. It covers the old line with spaces and not with escape
// codes, which older Windows consoles print as they are.
func (t *terminal) drawStatus(line string) {
	if line != "" {
		_, _ = fmt.Fprintf(t.err, "\r%-*s", t.status, line)
	} else if t.status > 0 {
		_, _ = fmt.Fprintf(t.err, "\r%*s\r", t.status, "")
	}
	t.status = len(line)
}
