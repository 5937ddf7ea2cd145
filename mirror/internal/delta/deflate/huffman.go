package deflate

import (
	"cmp"
	"math/bits"
	"slices"
)

// MaxCodeLength is in bits.
const MaxCodeLength = 15

// code is the bits of one symbol, in the order in which a stream has them.
type code struct {
	bits   uint16
	length uint8
}

// canonicalCodes returns the codes that some lengths stand for.
func canonicalCodes(lengths []uint8) []code {
	codes := make([]code, max(len(lengths), LiteralSymbols))
	var next uint16
	for length := uint8(1); length <= MaxCodeLength; length++ {
		for symbol, its := range lengths {
			if its == length {
				codes[symbol] = code{bits.Reverse16(next) >> (16 - length), length}
				next++
			}
		}
		next <<= 1
	}
	return codes
}

// table finds a symbol by the next bits of a stream.
type table []entry

type entry struct {
	symbol uint16
	length uint8 // 0 where no code starts so
}

// isWholeCode reports whether some lengths leave no row of bits without a meaning, and give none two. A code of
// one symbol, or of none, is allowed too.
func isWholeCode(lengths []uint8) bool {
	covered := 0
	for _, length := range lengths {
		if length > 0 {
			covered += 1 << (MaxCodeLength - length)
		}
	}
	return covered == 1<<MaxCodeLength || slices.Max(lengths) <= 1 && covered < 1<<MaxCodeLength
}

// fill reuses the table for other lengths.
func (t *table) fill(lengths []uint8) {
	size := 1 << slices.Max(lengths)
	*t = append((*t)[:0], make(table, size)...)
	for symbol, c := range canonicalCodes(lengths) {
		for at := int(c.bits); c.length > 0 && at < size; at += 1 << c.length {
			(*t)[at] = entry{uint16(symbol), c.length}
		}
	}
}

// BestLengths returns those of Huffman's code for some frequencies, with no limit on a length.
func BestLengths(frequencies []int) []int {
	type node struct{ weight, symbol, parent int }
	var nodes []node
	for symbol, frequency := range frequencies {
		if frequency > 0 {
			nodes = append(nodes, node{weight: frequency, symbol: symbol})
		}
	}
	slices.SortStableFunc(nodes, func(a, b node) int { return cmp.Compare(a.weight, b.weight) })
	// The leaves are in order of weight, and so are the nodes that are added after them.
	leaves := len(nodes)
	nextLeaf, nextInner := 0, leaves
	takeLightest := func() int {
		next := &nextInner
		if nextLeaf < leaves && (nextInner == len(nodes) || nodes[nextLeaf].weight <= nodes[nextInner].weight) {
			next = &nextLeaf
		}
		taken := &nodes[*next]
		*next++
		taken.parent = len(nodes)
		return taken.weight
	}
	for range leaves - 1 {
		weight := takeLightest() + takeLightest()
		nodes = append(nodes, node{weight: weight})
	}
	lengths := make([]int, len(frequencies))
	for _, leaf := range nodes[:leaves] {
		for at := leaf; at.parent != 0; at = nodes[at.parent] {
			lengths[leaf.symbol]++
		}
	}
	return lengths
}
