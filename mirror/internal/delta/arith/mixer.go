package arith

// This file weighs what several models say of one bit. It adds their log-odds, and learns which of them to trust.

// Inputs are the models that a Mixer weighs.
type Inputs [4]*Bit

// Mixer holds a weight for each input, less a third, in 65536ths. The zero value is ready to use.
type Mixer [len(Inputs{})]int32

const (
	firstWeight = 1 << 16 / 3
	// maxOdds is the largest log-odds, in 256ths. Its chance is 1 in 65536.
	maxOdds = 2839
)

// chances gives the chance, in 65536ths, of each log-odds from -maxOdds on. odds gives that of each chance, by its
// upper 14 bits.
var chances, odds = logisticTables()

func logisticTables() (chances [2*maxOdds + 1]uint16, odds [1 << 14]int16) {
	const (
		one   = 1 << 30
		decay = 1069555701 // e to the power of -1/256, times one
	)
	against := uint64(one)
	for step := range maxOdds + 1 {
		chance := min(one<<16/(one+against), 1<<16-1)
		chances[maxOdds+step] = uint16(chance)
		chances[maxOdds-step] = uint16(1<<16 - chance)
		against = against * decay / one
	}
	at := 0
	for i := range odds {
		for int(chances[at]) < i<<2|2 {
			at++
		}
		odds[i] = int16(at - maxOdds)
	}
	return chances, odds
}

// Mixed codes one bit, and teaches the mixer and each input.
func (c *Coder) Mixed(mixer *Mixer, inputs *Inputs, bit bool) bool {
	var said [len(inputs)]int64
	var sum int64
	for i, input := range inputs {
		said[i] = int64(odds[input.chance()>>2])
		sum += said[i] * int64(mixer[i]+firstWeight)
	}
	chance := uint32(chances[maxOdds+min(max(sum>>16, -maxOdds), maxOdds)])
	bit = c.code(chance, bit)
	mistake := int64(Count(bit))<<16 - int64(chance)
	for i, input := range inputs {
		mixer[i] += int32((said[i]*mistake + 1<<13) >> 14)
		input.learn(bit)
	}
	return bit
}
