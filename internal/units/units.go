// Package units reads and writes sizes and counts as people do.
package units

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	// unitPrefixes are in order, each a step above the one before.
	unitPrefixes = "kMGTPE"
	decimalStep  = 1000
	binaryStep   = 1024
	// roundsToStep is the least value that one decimal would show as 1000.0.
	roundsToStep = 999.95
	// maxSize leaves room to add to a size without overflow.
	maxSize = 1 << 62
	// roundingSlack makes up for a product of floats that falls just short of a whole number.
	roundingSlack = 0.001
)

// Bytes returns a size in decimal units, as disks and links are sold: 1.5 GB.
func Bytes(n int64) string {
	if n < decimalStep {
		return fmt.Sprintf("%d B", n)
	}
	value := float64(n) / decimalStep
	prefix := 0
	for value >= roundsToStep {
		value /= decimalStep
		prefix++
	}
	return fmt.Sprintf("%.1f %cB", value, unitPrefixes[prefix])
}

// Count returns "1 image" or "2 images".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "y"); ok {
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var (
	// sizePattern captures a number, a prefix and the "i" of binary units.
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?$`)
	// prefixSteps are the steps above a byte of each prefix that sizePattern takes.
	prefixSteps = map[string]int{"": 0, "k": 1, "m": 2, "g": 3, "t": 4}

	// media are the largest files that fit. A disc leaves room for its file system and the checksum file.
	media = map[string]int64{
		"fat32": 1<<32 - 1,
		"dvd":   4_690_000_000,
	}
)

// ParseSize reads a size such as 4GB or 700MiB, or the name of a medium: fat32 or dvd.
func ParseSize(s string) (int64, error) {
	lower := strings.ToLower(strings.TrimSpace(s))
	if size, ok := media[lower]; ok {
		return size, nil
	}
	size := bytesIn(lower)
	if size < 1 || size >= maxSize {
		return 0, fmt.Errorf("%q is not a size such as 4GB, 700MiB, fat32 or dvd", s)
	}
	return int64(size + roundingSlack), nil
}

// bytesIn returns 0 if a text is not a number with a unit.
func bytesIn(text string) float64 {
	match := sizePattern.FindStringSubmatch(text)
	if match == nil {
		return 0
	}
	size, _ := strconv.ParseFloat(match[1], 64) // the pattern has matched a number
	step := float64(decimalStep)
	if match[3] == "i" {
		step = binaryStep
	}
	for range prefixSteps[match[2]] {
		size *= step
	}
	return size
}
