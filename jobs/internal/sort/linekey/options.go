package linekey

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/codec"
)

// An Ordering holds the options that apply to all keys, or to one.
type Ordering struct {
	Dictionary bool // d
	FoldCase   bool // f
	General    bool // g
	Human      bool // h
	Printable  bool // i
	Month      bool // M
	Numeric    bool // n
	Random     bool // R
	Reverse    bool // r
	Version    bool // V
}

// Options are the flags of GNU sort that shape keys.
type Options struct {
	Ordering
	SkipBlanks bool     // -b
	Keys       []string // -k
	Separators []string // -t, which may repeat if it says the same
}

// Compile checks the options. It returns nil if they compare whole lines as bytes.
func (o Options) Compile() (*Keys, error) {
	separator, err := parseSeparator(o.Separators)
	if err != nil {
		return nil, err
	}
	specs := o.Keys
	if len(specs) == 0 {
		if !o.SkipBlanks && o.Ordering == (Ordering{Reverse: o.Reverse}) {
			return nil, nil
		}
		specs = []string{"1"}
	}
	keys := &Keys{separator: separator}
	for _, spec := range specs {
		key, err := parseKey(spec)
		if err != nil {
			return nil, fmt.Errorf("-k %q: %w", spec, err)
		}
		if key.Ordering == (Ordering{}) && !key.start.skipBlanks && !key.end.skipBlanks {
			key.Ordering = o.Ordering
			key.start.skipBlanks = o.SkipBlanks
			key.end.skipBlanks = o.SkipBlanks && key.end != endOfLine
		}
		if err := key.check(); err != nil {
			return nil, err
		}
		if key.part = codec.Bytes; key.Reverse {
			key.part = codec.Bytes.Desc()
		}
		keys.keys = append(keys.keys, key)
	}
	return keys, nil
}

// check lets a key be one kind of number, or a month, or text. The options for text go together.
func (o Ordering) check() error {
	var chosen []string
	for i, on := range []bool{o.Dictionary, o.General, o.Human, o.Printable, o.Month, o.Numeric, o.Random, o.Version} {
		if on {
			chosen = append(chosen, "-"+"dghiMnRV"[i:i+1])
		}
	}
	if len(chosen) > 1 && (o.General || o.Human || o.Month || o.Numeric) {
		return fmt.Errorf("%s cannot order the same key", strings.Join(chosen, " and "))
	}
	return nil
}

func parseSeparator(given []string) (int, error) {
	separator := byBlanks
	for _, text := range given {
		switch text {
		case `\0`:
			text = "\x00"
		case `\t`: // GNU sort refuses this, but it can mean nothing else
			text = "\t"
		}
		if len(text) != 1 {
			return 0, fmt.Errorf("-t %q: the separator must be one byte", text)
		}
		if separator != byBlanks && separator != int(text[0]) {
			return 0, errors.New("-t is given twice, with different separators")
		}
		separator = int(text[0])
	}
	return separator, nil
}

// parseKey reads FIELD[.BYTE][OPTIONS][,FIELD[.BYTE][OPTIONS]].
func parseKey(spec string) (k key, err error) {
	start, end, hasEnd := strings.Cut(spec, ",")
	if k.start, err = parsePosition(start, 1, &k.Ordering); err != nil {
		return k, err
	}
	if k.start.offset--; k.start.offset < 0 {
		return k, errors.New("characters are counted from 1")
	}
	if k.end = endOfLine; hasEnd {
		k.end, err = parsePosition(end, 0, &k.Ordering)
	}
	return k, err
}

func parsePosition(text string, defaultOffset int, order *Ordering) (p position, err error) {
	if p.field, text, err = cutCount(text); err != nil {
		return p, err
	}
	if p.field--; p.field < 0 {
		return p, errors.New("fields are counted from 1")
	}
	p.offset = defaultOffset
	if rest, found := strings.CutPrefix(text, "."); found {
		if p.offset, text, err = cutCount(rest); err != nil {
			return p, err
		}
	}
	options := map[rune]*bool{
		'b': &p.skipBlanks, 'd': &order.Dictionary, 'f': &order.FoldCase, 'g': &order.General, 'h': &order.Human,
		'i': &order.Printable, 'M': &order.Month, 'n': &order.Numeric, 'R': &order.Random, 'r': &order.Reverse, 'V': &order.Version,
	}
	for _, letter := range text {
		option := options[letter]
		if option == nil {
			return p, fmt.Errorf("there is no option %q: a key takes b, d, f, g, h, i, M, n, R, r and V", letter)
		}
		*option = true
	}
	return p, nil
}

func cutCount(text string) (count int, rest string, err error) {
	rest = strings.TrimLeft(text, "0123456789")
	if len(rest) == len(text) {
		return 0, "", errors.New("a key is written like 2,2n or 1.3,1.5; to name a column, use --by")
	}
	count, err = strconv.Atoi(text[:len(text)-len(rest)])
	if err != nil {
		count = math.MaxInt // past the end of any line
	}
	return count, rest, nil
}
