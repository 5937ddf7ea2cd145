package recipe

// This file chooses the family, by trying each on the start of the stream.

import (
	"github.com/airgap-tools/airgap/mirror/internal/delta/arith"
	"github.com/airgap-tools/airgap/mirror/internal/delta/deflate"
	"github.com/airgap-tools/airgap/mirror/internal/delta/predict"
)

// sampleMatches is enough to tell two levels of one compressor apart.
const sampleMatches = 20_000

func sampleOf(stream []byte) ([]deflate.Match, error) {
	var sample []deflate.Match
	reader := deflate.NewReader(stream)
	for block := (&deflate.Block{}); !block.IsFinal && len(sample) < sampleMatches; {
		if err := reader.Next(block); err != nil {
			return nil, err
		}
		sample = append(sample, block.Matches...)
	}
	return sample[:min(len(sample), sampleMatches)], nil
}

// bestFamily tries the likely one first. It stops at one that predicts the whole sample, but for a slip or two.
func bestFamily(sample []deflate.Match, plain []byte, likely int) int {
	const slips = 2
	best := likely
	fewest := countMisses(sample, plain, predict.Families[likely], len(sample))
	for number, family := range predict.Families {
		if fewest <= slips {
			break
		}
		if misses := countMisses(sample, plain, family, fewest); misses < fewest {
			best = number
			fewest = misses
		}
	}
	return best
}

// countMisses returns how many of the matches a family does not predict. It gives up at the limit.
func countMisses(sample []deflate.Match, plain []byte, family predict.Family, limit int) int {
	misses := 0
	for predicted := range family(plain) {
		for len(predicted) > 0 && len(sample) > 0 {
			if predicted[0].At < sample[0].At {
				predicted = predicted[1:]
				continue
			}
			misses += arith.Count(predicted[0] != sample[0])
			sample = sample[1:]
		}
		if len(sample) == 0 || misses >= limit {
			break
		}
	}
	return min(misses+len(sample), limit)
}
