package exec

import (
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

const (
	codeBits = 11
	// fewGroups seldom share an entry.
	fewGroups = 1 << codeBits / 8
)

// groupCodes stands before a table that has few groups. It packs a key of small
// integers and short strings into one word, and remembers where its states are.
type groupCodes struct {
	entries [1 << codeBits]struct {
		code uint64 // never 0
		at   uint32
	}
	codes  [vector.MaxRows]uint64 // by row
	missed []int32
}

// pack gives each column an equal share of the bits, and reports whether all values fit.
// NULL is 0, an integer is odd, and a string opens with a set bit.
func (g *groupCodes) pack(cols []*vector.Vector, rows []int32) bool {
	width, codes := uint(63/len(cols)), &g.codes
	for _, i := range rows {
		codes[i] = 1
	}
	for _, v := range cols {
		var all uint64
		switch {
		case v.Physical() == types.Ints:
			for _, i := range rows {
				code := codes[i] << (width & 63)
				if n := v.Ints[i]; !v.IsNull(int(i)) {
					zigzag := uint64(n<<1 ^ n>>63)
					code, all = code|zigzag<<1|1, all|zigzag<<1|zigzag|1
				}
				codes[i] = code
			}
		case v.Physical() == types.Strings:
			for _, i := range rows {
				var text uint64
				if s := v.Strs[i]; !v.IsNull(int(i)) {
					if len(s) > 7 {
						return false
					}
					text = 1
					for k := range len(s) {
						text = text<<8 | uint64(s[k])
					}
				}
				codes[i], all = codes[i]<<(width&63)|text, all|text
			}
		default:
			return false
		}
		if all>>width != 0 {
			return false
		}
	}
	return true
}

func codeEntry(code uint64) uint64 { return code * 0x9e3779b97f4a7c15 >> (64 - codeBits) }

// lookUp sets at[row] for the packed keys that it knows, and returns the other rows.
func (g *groupCodes) lookUp(at []uint32, rows []int32) []int32 {
	g.missed = g.missed[:0]
	for _, i := range rows {
		code := g.codes[i]
		entry := &g.entries[codeEntry(code)]
		at[i] = entry.at
		if entry.code != code {
			g.missed = append(g.missed, i)
		}
	}
	return g.missed
}

// learn follows lookUp, once the table has placed the other rows.
func (g *groupCodes) learn(at []uint32) {
	for _, i := range g.missed {
		entry := &g.entries[codeEntry(g.codes[i])]
		entry.code, entry.at = g.codes[i], at[i]
	}
}
