package arith

import "math/bits"

// Bit learns how often a bit is set. The zero value knows nothing.
//
// Its upper 22 bits are the chance, less one half. The lower ones count the bits so far, so that it learns fast
// at first.
type Bit int32

const (
	countBits = 10
	maxCount  = 255
)

// rates gives, for each count, how far the chance moves towards the next bit, in 65536ths.
var rates = func() (rates [maxCount + 1]int64) {
	for count := range rates {
		rates[count] = 2 << 16 / int64(2*count+3)
	}
	return rates
}()

// chance is in 65536ths.
func (b Bit) chance() uint32 { return uint32(b>>16+1<<15) | 1 }

// IsRare reports whether the bit is set less than once in 128 times.
func (b Bit) IsRare() bool { return b.chance() < 1<<16/128 }

func (b *Bit) learn(bit bool) {
	goal := int64(-1 << 21)
	if bit {
		goal = 1<<21 - 1
	}
	count := uint8(*b)
	chance := int64(*b >> countBits)
	chance += (goal - chance) * rates[count] >> 16
	*b = Bit(chance<<countBits) | Bit(min(int(count)+1, maxCount))
}

// Bit codes one bit.
func (c *Coder) Bit(model *Bit, bit bool) bool {
	bit = c.code(model.chance(), bit)
	model.learn(bit)
	return bit
}

// Symbol codes a value that is less than the number of models, which must be a power of two.
func (c *Coder) Symbol(models []Bit, value int) int {
	path := 1
	for place := len(models) >> 1; place > 0; place >>= 1 {
		path = path<<1 | Count(c.Bit(&models[path], value&place != 0))
	}
	return path - len(models)
}

// MaxNumber is the largest value that a Number holds.
const MaxNumber = 1<<maxLength - 1

const maxLength = 47

// Number learns the sizes of some numbers. It codes how many bits each has, and then those below the first.
type Number struct {
	length [64]Bit
	bits   [maxLength + 1][maxLength]Bit
	sign   Bit
}

// Number codes a value from 0 to MaxNumber.
func (c *Coder) Number(model *Number, value int) int {
	length := min(c.Symbol(model.length[:], bits.Len(uint(value))), maxLength)
	coded := min(length, 1)
	for place := length - 2; place >= 0; place-- {
		coded = coded<<1 | Count(c.Bit(&model.bits[length][place], value>>place&1 != 0))
	}
	return coded
}

// Signed is Number for a value that may be negative.
func (c *Coder) Signed(model *Number, value int) int {
	size := c.Number(model, max(value, -value))
	if size != 0 && c.Bit(&model.sign, value < 0) {
		return -size
	}
	return size
}

// Count returns 1 for true and 0 for false, from which the index of a model is put together.
func Count(bit bool) int {
	if bit {
		return 1
	}
	return 0
}
