package record

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Gap is something that the install will pull, or may well pull, and that airgap could not list, carry or repoint.
type Gap struct {
	Code GapCode `json:"code"`
	// File is relative to the input given, as in an Origin. Line is 0 for a whole file.
	File string `json:"file"`
	Line int    `json:"line"`
	// Message names the thing, and does not repeat the place.
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Accepted is set if the user has said that the install can do without.
	Accepted bool `json:"accepted,omitempty"`
	// ClosedBy holds globs of images. The gap is closed once there is an image for each of them.
	ClosedBy []string `json:"closedBy,omitempty"`
	// Path is File as this host reaches it. It is for messages, and stays out of the bundle.
	Path string `json:"-"`
}

// GapCode names a kind of gap. Each has a section in docs/gaps.md.
type GapCode string

// The kinds of gap.
const (
	GapPlaceholder    GapCode = "placeholder"
	GapIncompleteName GapCode = "incomplete-name"
	GapOperatorImages GapCode = "operator-images"
	GapSourceMissing  GapCode = "source-missing"
	GapChartValues    GapCode = "chart-values"
	GapUnreadFile     GapCode = "unread-file"
	GapUnusedFile     GapCode = "unused-file"
	GapUnknownVersion GapCode = "unknown-version"
	GapUnsupported    GapCode = "unsupported"
	GapUnsigned       GapCode = "unsigned-release"
	GapUpgradePath    GapCode = "upgrade-path"
	GapNotFetched     GapCode = "not-fetched"
	GapNeedsInternet  GapCode = "needs-internet"
	GapSkippedVersion GapCode = "skipped-version"
	GapNotRepointed   GapCode = "not-repointed"
)

// NewGap returns a gap at the place of an origin.
func NewGap(code GapCode, at Origin, message, fix string) Gap {
	message, fix = redact.Message(message), redact.Message(fix)
	return Gap{Code: code, File: at.File, Path: at.Path, Line: at.Line, Message: message, Fix: fix}
}

// Origin returns the gap's place.
func (g Gap) Origin() Origin { return Origin{File: g.File, Path: g.Path, Line: g.Line} }

// String returns the place and the message.
func (g Gap) String() string { return g.Origin().String() + ": " + g.Message }

// Selector returns CODE:FILE, which accepts the gap and any like it in the same file.
func (g Gap) Selector() string { return string(g.Code) + ":" + g.shownFile() }

func (g Gap) shownFile() string { return filepath.ToSlash(cmp.Or(g.Path, g.File)) }

// names returns all that a pattern may match.
func (g Gap) names() []string {
	code := string(g.Code)
	return []string{code, g.File, g.shownFile(), code + ":" + g.File, g.Selector()}
}

// IsClosedBy reports whether images has all that ClosedBy asks for.
func (g Gap) IsClosedBy(images []ref.Ref) bool {
	for _, pattern := range g.ClosedBy {
		wanted := glob.New(pattern)
		isWanted := func(image ref.Ref) bool { return wanted.Match(image.String(), image.Repository()) }
		if !slices.ContainsFunc(images, isWanted) {
			return false
		}
	}
	return len(g.ClosedBy) > 0
}

// Repeats reports whether g is a gap that a bundle has recorded. The line does not count, since a rewrite moves it.
func (g Gap) Repeats(recorded Gap) bool {
	return g.Code == recorded.Code && g.Message == recorded.Message && g.isIn(recorded.File)
}

// isIn knows that a file which was in a folder for the bundle may now be named itself, and so have a shorter File.
func (g Gap) isIn(recorded string) bool {
	return endsIn(recorded, g.File) && (recorded == g.File || endsIn(g.shownFile(), recorded))
}

func endsIn(file, end string) bool { return strings.HasSuffix("/"+file, "/"+end) }

// Gaps is a list of gaps.
type Gaps []Gap

// Open returns those that are not accepted.
func (gaps Gaps) Open() Gaps {
	return slices.DeleteFunc(slices.Clone(gaps), func(gap Gap) bool { return gap.Accepted })
}

// Accept returns the gaps with those accepted that a pattern matches, by their code, their file or CODE:FILE.
func (gaps Gaps) Accept(patterns ...string) Gaps {
	var cleaned []string
	for _, pattern := range patterns {
		cleaned = append(cleaned, path.Clean(filepath.ToSlash(pattern)))
	}
	accepting := glob.New(cleaned...)
	gaps = slices.Clone(gaps)
	for i, gap := range gaps {
		gaps[i].Accepted = gap.Accepted || accepting.Match(gap.names()...)
	}
	return gaps
}

// AcceptAsIn returns the gaps with those accepted that were so in a bundle.
func (gaps Gaps) AcceptAsIn(recorded Gaps) Gaps {
	gaps = slices.Clone(gaps)
	for i, gap := range gaps {
		acceptsIt := func(earlier Gap) bool { return earlier.Accepted && gap.Repeats(earlier) }
		gaps[i].Accepted = gap.Accepted || slices.ContainsFunc(recorded, acceptsIt)
	}
	return gaps
}

// With returns the gaps, and then those of a bundle that they do not repeat.
func (gaps Gaps) With(recorded Gaps) Gaps {
	all := slices.Clone(gaps)
	for _, earlier := range recorded {
		if !slices.ContainsFunc(gaps, func(gap Gap) bool { return gap.Repeats(earlier) }) {
			all = append(all, earlier)
		}
	}
	return all
}

// Refuse returns an error if any gap is open, for a caller that allows none.
func (gaps Gaps) Refuse() error {
	open := len(gaps.Open())
	if open == 0 {
		return nil
	}
	return hint.Errorf("--strict allows no open gap, and found %d, so nothing is written", open).
		WithFix("do what each gap's hint says, or accept it with --accept-gap")
}
