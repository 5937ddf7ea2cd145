// Package align finds where the parts of a new file lie in an old one, although some of their bytes have changed.
// Only the sender does this, so it is no part of the format.
package align

import (
	"iter"

	"github.com/airgap-tools/airgap/mirror/internal/delta/predict"
)

// Copy says that Length bytes at To in the new file are much like those at From in the old one.
type Copy struct{ From, To, Length int }

const (
	// minGain is how many more bytes another place must have in common, to be worth the change to it.
	minGain = 12
	// trialLength is how far two places are compared to choose between them.
	trialLength = 256
	// resumeLength is how many bytes after a changed word show that a copy goes on.
	resumeLength = 8
	// longMiss is how many searches must fail in a row before some are passed over.
	longMiss = 16
	// A byte that is alike scores one, and one that is not costs penalty.
	penalty = 1
	// patience is how far the score may fall below its best before an extension ends.
	patience = 96
)

// aligner goes through the new file. It keeps to one shift until it sees a better one.
type aligner struct {
	older, newer []byte
	index        *index
	// The copy in hand starts at start. shift leads from a position in the new file to that in the old.
	start, shift int
	// misses counts the searches in a row that have found nothing.
	misses int
}

// Copies returns them in the order of the new file. They do not overlap there.
func Copies(older, newer []byte) iter.Seq[Copy] {
	return func(yield func(Copy) bool) {
		a := &aligner{older: older, newer: newer, index: newIndex(older)}
		for at := 0; at+keyLength <= len(newer); at++ {
			if passed := a.passCopied(at); passed > 0 {
				at += passed - 1
				continue
			}
			shift, isBetter := a.betterShift(at)
			if !isBetter {
				at += a.passAfterMiss()
				continue
			}
			a.misses = 0
			if ended := a.change(at, shift); ended.Length > 0 && !yield(ended) {
				return
			}
			at += max(a.commonLength(at, shift)-1, 0)
		}
		if last := a.copyUpTo(a.endOfCopy(len(newer))); last.Length > 0 {
			yield(last)
		}
	}
}

func (a *aligner) commonLength(at, shift int) int {
	if at+shift < 0 || at+shift >= len(a.older) {
		return 0
	}
	return predict.CommonLength(a.newer[at:], a.older[at+shift:])
}

// passCopied returns how far the copy in hand plainly goes on: exactly, or but for one word. That is an address that
// has moved, and a search for each of those would take most of the time.
func (a *aligner) passCopied(at int) int {
	const word = 4
	same := a.commonLength(at, a.shift)
	if same >= keyLength {
		a.misses = 0
		return same
	}
	after := at + same + word
	if after >= len(a.newer) || a.commonLength(after, a.shift) < resumeLength {
		return 0
	}
	return after - at
}

// passAfterMiss returns how many positions need no search. Where much is new, it passes over every other stride of
// the index. A copy that is worth having is still found, and is then extended backwards.
func (a *aligner) passAfterMiss() int {
	if a.misses++; a.misses < longMiss || a.misses%a.index.stride != 0 {
		return 0
	}
	return a.index.stride
}

// score says whether a byte is alike. In a table whose addresses have all moved, it differs as much as that of
// the entry before.
func (a *aligner) score(at, shift int) int {
	from := at + shift
	if from < 0 || from >= len(a.older) {
		return -patience
	}
	difference := a.newer[at] - a.older[from]
	if difference == 0 || min(at, from) >= 8 && difference == a.newer[at-8]-a.older[from-8] {
		return 1
	}
	return -penalty
}

// reach returns the best score of the bytes from a position on, and their number.
func (a *aligner) reach(at, shift int) (best, length int) {
	score := 0
	for i := at; i < min(at+trialLength, len(a.newer)) && score > best-minGain; i++ {
		if score += a.score(i, shift); score > best {
			best = score
			length = i + 1 - at
		}
	}
	return best, length
}

func (a *aligner) scoreOf(start, end, shift int) int {
	score := 0
	for at := start; at < end; at++ {
		score += max(a.score(at, shift), -penalty)
	}
	return score
}

// betterShift looks among the places that have the same bytes as a position.
func (a *aligner) betterShift(at int) (shift int, isBetter bool) {
	var best, length int
	for from := range a.index.places(a.newer[at:]) {
		score, reached := a.reach(at, from-at)
		isNearer := abs(from-at-a.shift) < abs(shift-a.shift)
		if score > best || score == best && isNearer {
			best, length, shift = score, reached, from-at
		}
	}
	// The bytes that the copy in hand would not have are literals, which score nothing.
	return shift, best >= minGain && best-max(a.scoreOf(at, at+length, a.shift), 0) >= minGain
}

func abs(n int) int { return max(n, -n) }

// change goes on with another shift, which fits at a position. It returns the copy that ends.
func (a *aligner) change(at, shift int) Copy {
	end := a.endOfCopy(at)
	start := a.startOfCopy(at, shift)
	if start < end {
		end = a.bestBorder(start, end, shift)
		start = end
	}
	ended := a.copyUpTo(end)
	a.start = start
	a.shift = shift
	return ended
}

func (a *aligner) copyUpTo(end int) Copy {
	return Copy{From: a.start + a.shift, To: a.start, Length: end - a.start}
}

// endOfCopy returns the end that gives the copy in hand its best score.
func (a *aligner) endOfCopy(limit int) int {
	end := a.start
	var score, best int
	for at := a.start; at < min(limit, len(a.older)-a.shift); at++ {
		if score += a.score(at, a.shift); score > best {
			best = score
			end = at + 1
		}
	}
	return end
}

func (a *aligner) startOfCopy(at, shift int) int {
	start := at
	var score, best int
	for at--; at >= max(a.start, -shift) && score > best-patience; at-- {
		if score += a.score(at, shift); score > best {
			best = score
			start = at
		}
	}
	return start
}

// bestBorder divides the bytes that suit both the copy in hand and the next.
func (a *aligner) bestBorder(start, end, shift int) int {
	border := start
	var lead, best int
	for at := start; at < end; at++ {
		if lead += a.score(at, a.shift) - a.score(at, shift); lead > best {
			best = lead
			border = at + 1
		}
	}
	return border
}
