package encode

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/format/byteset"
	"github.com/mrbatch/mrbatch/internal/query/types"
)

// longestBound is the length to which the least and the greatest text are cut.
const longestBound = 64

// bounds are a chunk's least and greatest value, as its statistics have them.
type bounds struct {
	known             bool
	least, most       string
	cutLeast, cutMost bool
}

// wordRange returns the least and the greatest of words, of which there are some, as signed once xored with flip.
func wordRange(segments []segment, flip uint64) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	for _, s := range segments {
		for words := s.content; len(words) >= 8; words = words[8:] {
			n := int64(load64(words) ^ flip)
			least, most = min(least, n), max(most, n)
		}
	}
	return least ^ int64(flip), most ^ int64(flip)
}

func wordBounds(leaf *node, least, most uint64) bounds {
	plain := func(word uint64) string { return string(binary.LittleEndian.AppendUint64(nil, word)[:leaf.width]) }
	return bounds{known: true, least: plain(least), most: plain(most)}
}

// floatBounds gives none if there is a NaN, as readers differ on its order.
func floatBounds(leaf *node, segments []segment) bounds {
	least, most := math.Inf(1), math.Inf(-1)
	for _, s := range segments {
		for words := s.content; len(words) >= 8; words = words[8:] {
			f := math.Float64frombits(load64(words))
			if leaf.physical == float32s {
				f = float64(math.Float32frombits(uint32(load64(words))))
			}
			if math.IsNaN(f) {
				return bounds{}
			}
			if f < least {
				least = f
			}
			if f > most {
				most = f
			}
		}
	}
	// The format asks that a bound of zero cover both zeros.
	if least == 0 {
		least = math.Copysign(0, -1)
	}
	if most == 0 {
		most = 0
	}
	return wordBounds(leaf, floatWord(leaf, least), floatWord(leaf, most))
}

func stringBounds(leaf *node, segments []segment) bounds {
	if leaf.of.Kind == types.Interval {
		return bounds{} // the format gives them no order
	}
	var sign uint64
	if leaf.of.IsExact() {
		sign = 1 << 63
	}
	var least, most []byte
	var leastKey, mostKey uint64
	for _, s := range segments {
		for content := s.content; len(content) > 0; {
			var value []byte
			value, content = cutValue(content)
			key := bits.ReverseBytes64(firstWord(value)) ^ sign
			if key < leastKey || least == nil || key == leastKey && bytes.Compare(value, least) < 0 {
				least, leastKey = value, key
			}
			if key > mostKey || most == nil || key == mostKey && bytes.Compare(value, most) > 0 {
				most, mostKey = value, key
			}
		}
	}
	b := bounds{known: true, least: string(prefix(least)), most: string(prefix(most)), cutLeast: len(least) > longestBound, cutMost: len(most) > longestBound}
	if b.cutMost {
		b.most, b.known = successor(b.most)
	}
	return b
}

// prefix cuts a long value between characters.
func prefix(value []byte) []byte {
	end := min(len(value), longestBound)
	for end < len(value) && end > 0 && !utf8.RuneStart(value[end]) {
		end--
	}
	return value[:end]
}

// successor returns text that is greater than all that starts with s, and is UTF-8 if s is.
func successor(s string) (string, bool) {
	for s != "" {
		last, size := utf8.DecodeLastRuneInString(s)
		if s = s[:len(s)-size]; last != utf8.RuneError && utf8.ValidRune(last+1) {
			return s + string(last+1), true
		}
	}
	return "", false
}

func isUTF8(segments []segment) bool {
	for _, s := range segments {
		if byteset.ASCIILength(s.content) == len(s.content) {
			continue
		}
		for content := s.content; len(content) > 0; {
			var value []byte
			if value, content = cutValue(content); !utf8.Valid(value) {
				return false
			}
		}
	}
	return true
}
