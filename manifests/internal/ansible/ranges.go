package ansible

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxHosts in one pattern is 25 times the largest cluster that OpenShift 3.11 supports.
const maxHosts = 50_000

var (
	// rangePattern matches [FIRST:LAST] and [FIRST:LAST:STEP], of numbers or of letters.
	rangePattern = regexp.MustCompile(`\[(?:\d*:\d+|[a-zA-Z]:[a-zA-Z])(?::[1-9]\d{0,8})?\]`)
	hostAndPort  = regexp.MustCompile(`^([^:]+):\d+$`)
)

// expandHosts returns the names that a pattern such as node[01:20].site:2222 stands for.
func expandHosts(pattern string) ([]string, error) {
	names := []string{""}
	rest := pattern
	for {
		written := rangePattern.FindString(rest)
		if written == "" {
			break
		}
		r := parseRange(written)
		if r.last < r.first {
			return nil, fmt.Errorf("the range in %s ends before it starts", pattern)
		}
		if r.count()*int64(len(names)) > maxHosts {
			return nil, fmt.Errorf("%s stands for more hosts than the limit of %d", pattern, maxHosts)
		}
		before, after, _ := strings.Cut(rest, written)
		names = r.extend(names, before)
		rest = after
	}
	for i, name := range names {
		names[i] = withoutPort(name + rest)
	}
	return names, nil
}

func withoutPort(host string) string { return hostAndPort.ReplaceAllString(host, "$1") }

// hostRange is a run of numbers or letters, with both of its ends.
type hostRange struct {
	first, last, step int64
	letters           bool
	// width is how many digits a number is padded to.
	width int
}

// parseRange reads a text that rangePattern matches.
func parseRange(written string) hostRange {
	first, rest, _ := strings.Cut(strings.Trim(written, "[]"), ":")
	last, step, _ := strings.Cut(rest, ":")
	r := hostRange{step: parseNumber(cmp.Or(step, "1"))}
	if !startsWithOneOf(last, digits) {
		r.letters = true
		r.first = int64(first[0])
		r.last = int64(last[0])
		return r
	}
	r.first = parseNumber(first)
	r.last = parseNumber(last)
	if strings.HasPrefix(first, "0") {
		r.width = len(first)
	}
	return r
}

const digits = "0123456789"

// parseNumber returns 0 for no digits. Too large a number stays at the largest of 32 bits, which is beyond maxHosts.
func parseNumber(s string) int64 {
	number, _ := strconv.ParseInt(s, 10, 32)
	return number
}

func (r hostRange) count() int64 { return (r.last-r.first)/r.step + 1 }

// extend returns each of the names, followed by between and by each member of the range in turn.
func (r hostRange) extend(names []string, between string) []string {
	var longer []string
	for _, name := range names {
		for i := r.first; i <= r.last; i += r.step {
			longer = append(longer, name+between+r.format(i))
		}
	}
	return longer
}

func (r hostRange) format(i int64) string {
	if r.letters {
		return string(rune(i))
	}
	return fmt.Sprintf("%0*d", r.width, i)
}
