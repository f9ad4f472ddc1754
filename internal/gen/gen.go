// Package gen writes realistic test data for the jobs and benchmarks.
//
// Each kind is a function that appends one line. All use integer arithmetic
// and one seeded generator, so the same arguments give the same bytes on every
// machine.
package gen

import (
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"strings"
)

// A Kind is one shape of data.
type Kind struct {
	Name    string
	Summary string

	header string
	start  func(*source) lineFunc
}

// A lineFunc appends the next line, without its LF.
type lineFunc func(dst []byte) []byte

// Kinds lists everything that [Write] can make.
func Kinds() []Kind {
	return []Kind{
		{"text", "prose whose words follow Zipf's law", "", textLines},
		{"log", "a web server's access log, in Combined format", "", logLines},
		{"records", "100-byte lines that open with a random 10-byte key", "", recordLines},
		{"events", "CSV of user, item, action and time", "user,item,action,time\n", eventLines},
		{"users", "CSV of unique users, to join with five times as much of events", "user,name,country,age,joined\n", userLines},
		{"ratings", "JSON Lines of movie, rate, timestamp and uid", "", ratingLines},
		{"friends", "a person, a colon and a list of friends", "", friendLines},
		{"links", "links between numbered pages: from, a tab, and to", "", linkLines},
		{"traffic", "phone, URL, bytes up and bytes down", "", trafficLines},
	}
}

// Find returns the kind with the given name.
func Find(name string) (Kind, error) {
	var names []string
	for _, kind := range Kinds() {
		if kind.Name == name {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return Kind{}, fmt.Errorf("unknown kind %q: choose from %s", name, strings.Join(names, ", "))
}

const blockSize = 256 << 10

// Write writes whole lines of the named kind until it has written size bytes.
func Write(w io.Writer, name string, size int64, seed uint64) error {
	kind, err := Find(name)
	if err != nil || size <= 0 {
		return err
	}
	src := &source{random: *rand.NewPCG(seed, scramble(seed)), size: uint64(size)}
	appendLine := kind.start(src)
	block := append(make([]byte, 0, blockSize+4096), kind.header...)
	src.written = uint64(len(block))
	for src.written < src.size {
		before := len(block)
		block = append(appendLine(block), '\n')
		src.written += uint64(len(block) - before)
		if len(block) >= blockSize && src.written < src.size {
			if _, err := w.Write(block); err != nil {
				return err
			}
			block = block[:0]
		}
	}
	_, err = w.Write(block)
	return err
}

// A source is what the lines of one output are drawn from.
type source struct {
	random        rand.PCG
	size, written uint64
}

// below returns a uniform number in [0, n).
func (s *source) below(n uint64) uint64 { return scale(s.random.Uint64(), n) }

// percent is true in p of 100 calls.
func (s *source) percent(p uint64) bool { return s.below(100) < p }

// zipf returns a rank in [0, 2^octaves-1) whose chance is about 1/(rank+1):
// two to the power of a uniform number.
func (s *source) zipf(octaves uint64) uint64 {
	exponent := s.below(octaves << 24)
	whole, fraction := exponent>>24, exponent&(1<<24-1)
	// 2^f is close to 1 + f*(21 + 11f)/32 between 0 and 1.
	mantissa := 1<<24 + fraction*(21<<24+11*fraction)>>29
	return mantissa<<whole>>24 - 1
}

// Every kind with times covers the 30 days from 2024-03-01T00:00:00Z.
const (
	firstSecond = 1_709_251_200
	secondsADay = 24 * 60 * 60
	timeSpan    = 30 * secondsADay
)

// now returns a Unix time that advances with the output.
func (s *source) now() uint64 {
	hi, lo := bits.Mul64(s.written, timeSpan)
	elapsed, _ := bits.Div64(hi, lo, s.size)
	return firstSecond + elapsed
}

// scale maps all 64-bit numbers evenly onto [0, n).
func scale(x, n uint64) uint64 {
	hi, _ := bits.Mul64(x, n)
	return hi
}

// scramble gives a thing, known by its number, traits that look random but
// are the same each time it appears.
func scramble(x uint64) uint64 {
	x = (x + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// pick chooses by the top bits of x.
func pick(choices []string, x uint64) string { return choices[scale(x, uint64(len(choices)))] }
