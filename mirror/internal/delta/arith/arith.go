// Package arith is a binary arithmetic coder, with models that learn as they go. A likely bit takes almost no room.
//
// One Coder both writes and reads, so that a format is one function for both ways. Each method takes the value to
// write, which a reading Coder ignores, and returns the value that counts. Everything here is part of the format of
// a patch, and uses only integers.
package arith

import "encoding/binary"

// Coder narrows a range of 32 bits with each bit that it codes, and moves on by a byte once both ends have the same.
type Coder struct {
	low, high uint32
	data      []byte

	isReading bool
	window    uint32 // the four bytes before next
	next      int
}

// NewWriter returns a Coder that writes.
func NewWriter() *Coder { return &Coder{high: 1<<32 - 1} }

// NewReader returns a Coder that reads data.
func NewReader(data []byte) *Coder {
	c := &Coder{high: 1<<32 - 1, data: data, isReading: true}
	for range 4 {
		c.readByte()
	}
	return c
}

// IsReading reports which way the Coder works.
func (c *Coder) IsReading() bool { return c.isReading }

// Bytes ends the writing, and returns all of it.
func (c *Coder) Bytes() []byte { return binary.BigEndian.AppendUint32(c.data, c.low) }

// HasRunOut reports whether a reader has needed more data than it has. What it returns is then meaningless.
func (c *Coder) HasRunOut() bool { return c.next > len(c.data) }

// code codes a bit whose chance of being set is chance/65536, which must be neither 0 nor 1.
func (c *Coder) code(chance uint32, bit bool) bool {
	middle := c.low + uint32(uint64(c.high-c.low)*uint64(chance)>>16)
	if c.isReading {
		bit = c.window <= middle
	}
	if bit {
		c.high = middle
	} else {
		c.low = middle + 1
	}
	for (c.low^c.high)>>24 == 0 {
		c.shift()
	}
	return bit
}

func (c *Coder) shift() {
	if c.isReading {
		c.readByte()
	} else {
		c.data = append(c.data, byte(c.low>>24))
	}
	c.low <<= 8
	c.high = c.high<<8 | 0xff
}

func (c *Coder) readByte() {
	c.window <<= 8
	if c.next < len(c.data) {
		c.window |= uint32(c.data[c.next])
	}
	c.next++
}
