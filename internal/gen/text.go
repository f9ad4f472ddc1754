package gen

import (
	"math/bits"
	"strconv"
	"strings"
)

const commonWords = `the of and to a in that he was it his is with as for had I you not be her on at by which have or from
this him but all she they were my are me one their so an said them we who would been will no when there if more out up into do
any your what has could other than our some very time upon about may its only now like little then can should made did us such
great before must two these see know over much down after first good never most where old day come came own way long without`

// appendWord appends a made-up word that no other number gives. Small numbers
// give short words, as frequent words are short.
func appendWord(dst []byte, n uint64) []byte {
	const consonants, vowels, endings = "bcdfghklmnprstvw", "aeio", "nrsltdmy"
	traits := scramble(n)
	for {
		// Each syllable shifts the next one's letters, which spreads out the prefixes.
		syllable := n % 64
		dst = append(dst, consonants[syllable%16], vowels[syllable/16])
		if n /= 64; n == 0 {
			break
		}
		n--
		n = n&^63 | (n+syllable*37)&63
	}
	if traits&8 != 0 {
		dst = append(dst, endings[traits&7])
	}
	return dst
}

// appendName is appendWord with a capital, and at least two syllables.
func appendName(dst []byte, n uint64) []byte {
	start := len(dst)
	dst = appendWord(dst, n+64)
	dst[start] &^= 'a' - 'A'
	return dst
}

// A spelling is copied whole, which is quicker than copying its length.
type spelling struct {
	letters [15]byte
	size    uint8
}

func textLines(src *source) lineFunc {
	const (
		usualOctaves, rareWords = 15, 1 << 20
		width                   = 66
	)
	common := strings.Fields(commonWords)
	usual := make([]spelling, 1<<usualOctaves)
	for rank := range usual {
		word := &usual[rank]
		if rank < len(common) {
			word.size = uint8(copy(word.letters[:], common[rank]))
		} else {
			word.size = uint8(len(appendWord(word.letters[:0], uint64(rank))))
		}
	}
	newSentence := true
	return func(dst []byte) []byte {
		if newSentence && src.percent(50) {
			return dst // a paragraph ends
		}
		for end := len(dst) + width; len(dst) < end; {
			start, chance := len(dst), src.below(256)
			if chance == 255 {
				dst = appendWord(dst, 1<<usualOctaves+src.below(1+src.below(rareWords)))
			} else {
				word := &usual[src.zipf(usualOctaves)]
				dst = append(dst, word.letters[:]...)[:start+int(word.size)]
			}
			if newSentence {
				dst[start] &^= 'a' - 'A'
			}
			const punctuation = "...........?!,,,,,,,,,,,,,,,,,;"
			if newSentence = chance < 13; chance < uint64(len(punctuation)) {
				dst = append(dst, punctuation[chance])
			}
			dst = append(dst, ' ')
		}
		return dst[:len(dst)-1]
	}
}

// friendLines keeps friendships local, as they are in life. That also keeps
// the number of pairs with a common friend in step with the size.
func friendLines(src *source) lineFunc {
	const neighbourhood = 256
	var person uint64
	return func(dst []byte) []byte {
		dst = appendName(dst, person)
		first := person - min(person, neighbourhood/2)
		var listed [neighbourhood]bool
		listed[person-first] = true
		separator := byte(':')
		for count := 1 + src.below(4) + src.zipf(4); count > 0; {
			if friend := src.below(neighbourhood); !listed[friend] {
				listed[friend] = true
				dst = appendName(append(dst, separator), first+friend)
				separator = ','
				count--
			}
		}
		person++
		return dst
	}
}

// recordLines follows the layout of the Sort Benchmark's text records: a key,
// the record's number, and filler that compresses.
func recordLines(src *source) lineFunc {
	const hexDigits = "0123456789ABCDEF"
	var number uint64
	return func(dst []byte) []byte {
		for range 2 {
			x := src.random.Uint64()
			for range 5 {
				var c uint64
				c, x = bits.Mul64(x, '~'-' '+1)
				dst = append(dst, ' '+byte(c))
			}
		}
		dst = append(dst, "  00000000000000000000000000000000  "...)
		for n, i := number, len(dst)-3; n > 0; n, i = n>>4, i-1 {
			dst[i] = hexDigits[n&15]
		}
		number++
		filler := src.random.Uint64()
		for range 13 {
			c := hexDigits[filler&15]
			dst = append(dst, c, c, c, c)
			filler >>= 4
		}
		return append(dst, hexDigits[filler&15])
	}
}

func appendNumber(dst []byte, prefix string, n uint64) []byte {
	return strconv.AppendUint(append(dst, prefix...), n, 10)
}
