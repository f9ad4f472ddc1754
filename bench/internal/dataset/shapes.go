package dataset

import (
	"io"
	"math/rand/v2"
)

// Shapes are the kinds of 100-byte lines that test a sort's worst cases. The
// first is what the others are measured against.
var Shapes = []string{"random", "sorted", "reversed", "all-equal", "common-prefix"}

const (
	lineSize = 100
	keySize  = 9
	letters  = 94 // the printable ones of ASCII
	keyRange = letters * letters * letters * letters * letters * letters * letters * letters * letters
)

// A shape changes line number i, of the given count, from a random one.
type shape func(line []byte, i, count uint64)

var shapes = map[string]shape{
	"random":        func([]byte, uint64, uint64) {},
	"sorted":        func(line []byte, i, count uint64) { putKey(line, i*(keyRange/count)) },
	"reversed":      func(line []byte, i, count uint64) { putKey(line, (count-1-i)*(keyRange/count)) },
	"all-equal":     func(line []byte, _, _ uint64) { putConstant(line) },
	"common-prefix": func(line []byte, _, _ uint64) { putConstant(line[:len(line)-keySize]) },
}

func writeShape(w io.Writer, change shape, size int64) error {
	random := rand.New(rand.NewPCG(seed, seed))
	line := make([]byte, lineSize)
	line[lineSize-1] = '\n'
	count := uint64(size+lineSize-1) / lineSize
	for i := range count {
		for at := 0; at < lineSize-1; at += keySize {
			putKey(line[at:], random.Uint64N(keyRange))
		}
		change(line[:lineSize-1], i, count)
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// putKey writes n in printable letters whose byte order is that of the numbers.
func putKey(dst []byte, n uint64) {
	for i := keySize - 1; i >= 0; i-- {
		dst[i] = '!' + byte(n%letters)
		n /= letters
	}
}

func putConstant(dst []byte) {
	for i := range dst {
		dst[i] = 'a' + byte(i%26)
	}
}
