package delta_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"

	fastgzip "github.com/klauspost/compress/gzip"
)

// program returns something like a program of some functions: code with calls, and a table of addresses. The second
// version has a longer function in its middle, which moves all that follows.
func program(seed uint64, functions, version int) []byte {
	random := rand.New(rand.NewPCG(seed, 0))
	instructions := make([][]byte, 200)
	for i := range instructions {
		instructions[i] = binary.LittleEndian.AppendUint64(nil, random.Uint64())[:2+random.IntN(5)]
	}
	var code []byte
	var starts, calls []int
	for i := range functions {
		starts = append(starts, len(code))
		if i == functions/2 {
			code = append(code, bytes.Repeat([]byte{0x90}, 48*version)...)
		}
		for range 20 {
			code = append(code, instructions[random.IntN(len(instructions))]...)
			if random.IntN(5) == 0 {
				code = append(code, 0xe8, 0, 0, 0, 0)
				calls = append(calls, len(code))
			}
		}
	}
	for _, end := range calls {
		binary.LittleEndian.PutUint32(code[end-4:], uint32(starts[random.IntN(functions)]-end))
	}
	for _, start := range starts {
		code = binary.LittleEndian.AppendUint64(code, uint64(0x400000+start))
	}
	return code
}

func compressWith(plain []byte, open func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := open(&out)
	_, _ = w.Write(plain) // a buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

func inGzip(plain []byte, level int, header gzip.Header) []byte {
	return compressWith(plain, func(out io.Writer) io.WriteCloser {
		w, _ := gzip.NewWriterLevel(out, level)
		w.Header = header
		return w
	})
}

func inFastGzip(plain []byte, level int) []byte {
	return compressWith(plain, func(out io.Writer) io.WriteCloser {
		w, _ := fastgzip.NewWriterLevel(out, level)
		return w
	})
}

// withDebugSection returns a program that has a compressed copy of itself at its end.
func withDebugSection(plain []byte) []byte {
	return slices.Concat(plain, compressWith(plain, func(out io.Writer) io.WriteCloser { return zlib.NewWriter(out) }))
}
