package expr

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func textFunctions() []function {
	const (
		one  = "text VARCHAR -> VARCHAR"
		test = "text VARCHAR, part VARCHAR -> BOOLEAN"
		cut  = "text VARCHAR, characters VARCHAR? -> VARCHAR"
		pad  = "text VARCHAR, length BIGINT, filler VARCHAR -> VARCHAR"
		some = "text VARCHAR, count BIGINT -> VARCHAR"
	)
	return []function{
		{"||", "a ANY, b ANY -> VARCHAR", "Joins two texts, blobs or lists. It is NULL if either is.", "'row ' || 7", builtResult(concat).bound(bindJoin)},
		{"concat", "value ANY... -> VARCHAR", "Joins values as text, and skips NULLs.", "concat('a', NULL, 1)", builtResult(concat).bound(bindJoin).with(seesNulls)},
		{"concat_ws", "separator VARCHAR, value ANY... -> VARCHAR", "Joins the values that are not NULL with a separator.", "concat_ws('-', 'a', NULL, 1)", builtResult(concatWith).bound(asText).with(seesNulls)},
		{"length len char_length character_length", "text VARCHAR -> BIGINT", "The number of characters.", "length('né')", intResult(func(c *call) int64 { return characters(c.str(0)) }).with(total)},
		{"strlen", "text VARCHAR -> BIGINT", "The number of bytes.", "strlen('né')", intResult(byteLength).with(total)},
		{"octet_length", "bytes BLOB -> BIGINT", "The number of bytes.", "octet_length('ab'::BLOB)", intResult(byteLength).with(total)},
		{"lower lcase", one, "In lower case.", "lower('ÉCOLE')", changeCase('A', unicode.ToLower)},
		{"upper ucase", one, "In upper case.", "upper('école')", changeCase('a', unicode.ToUpper)},
		{"substring substr", "text VARCHAR, start BIGINT, length BIGINT? -> VARCHAR", "The characters from start, which counts from 1, or from the end if negative.", "substring('batches', 2, 3)", partResult(func(c *call) string {
			return substring(c.str(0), c.int(1), c.intOr(2, farthest))
		}).with(total)},
		{"left", some, "The first characters, or all but the last if count is negative.", "left('batch', 3)", partResult(func(c *call) string { return c.str(0)[:offset(c.str(0), c.int(1))] }).with(total)},
		{"right", some, "The last characters, or all but the first if count is negative.", "right('batch', 2)", partResult(func(c *call) string {
			if c.int(1) == 0 {
				return ""
			}
			return c.str(0)[offset(c.str(0), -clamp(c.int(1))):]
		}).with(total)},
		{"trim", cut, "Without spaces, or these characters, at either end.", "trim('xxaxx', 'x')", trimmer(strings.Trim, strings.TrimFunc)},
		{"ltrim", cut, "The same at the start.", "ltrim('007', '0')", trimmer(strings.TrimLeft, strings.TrimLeftFunc)},
		{"rtrim", cut, "The same at the end.", "rtrim('a/b//', '/')", trimmer(strings.TrimRight, strings.TrimRightFunc)},
		{"lpad", pad, "Filled on the left, or cut, to a length.", "lpad('7', 3, '0')", builtResult(func(c *call) { c.write(padding(c)) })},
		{"rpad", pad, "Filled on the right, or cut, to a length.", "rpad('ab', 5, '.')", builtResult(func(c *call) {
			c.write(c.str(0)[:offset(c.str(0), max(c.int(1), 0))])
			padding(c)
		})},
		{"contains", test, "Whether the part occurs.", "contains('batch', 'at')", textTest(strings.Contains)},
		{"starts_with prefix ^@", test, "Whether the text starts with the part.", "starts_with('/api/v1', '/api')", textTest(strings.HasPrefix)},
		{"ends_with suffix", test, "Whether the text ends with the part.", "ends_with('a.gz', '.gz')", textTest(strings.HasSuffix)},
		{"strpos instr position", "text VARCHAR, part VARCHAR -> BIGINT", "Where the part first occurs, from 1, or 0.", "strpos('batch', 't')", intResult(func(c *call) int64 {
			before, _, found := strings.Cut(c.str(0), c.str(1))
			return (characters(before) + 1) * int64(btoi(found))
		}).with(total)},
		{"replace", "text VARCHAR, old VARCHAR, new VARCHAR -> VARCHAR", "With each old replaced by new.", "replace('1,200', ',', '')", builtResult(replace)},
		{"translate", "text VARCHAR, from VARCHAR, to VARCHAR -> VARCHAR", "With each character of from replaced by its counterpart in to, or removed.", "translate('1.200,5', ',.', '.')", builtResult(translate)},
		{"repeat", some, "The text, count times.", "repeat('ab', 3)", builtResult(func(c *call) {
			count := max(clamp(c.int(1)), 0) * int64(btoi(c.str(0) != ""))
			c.limit(int(min(count, int64(c.ev.env.MaxValue)+1)) * len(c.str(0)))
			for range count {
				c.write(c.str(0))
			}
		})},
		{"reverse", one, "Backward. Combining accents stay with their letters.", "reverse('abc')", builtResult(reverse).with(total)},
		{"split_part", "text VARCHAR, separator VARCHAR, index BIGINT -> VARCHAR", "One part, from 1, or from the end if negative; empty if there is none.", "split_part('a/b/c', '/', 2)", partResult(splitPart).with(total)},
		{"ascii", "text VARCHAR -> INTEGER", "The code of the first character, or 0.", "ascii('A')", firstCode(0)},
		{"unicode ord", "text VARCHAR -> INTEGER", "The code of the first character, or -1.", "unicode('é')", firstCode(-1)},
		{"chr", "code BIGINT -> VARCHAR", "The character with a code.", "chr(233)", builtResult(func(c *call) {
			c.check(c.int(0) == int64(rune(c.int(0))) && utf8.ValidRune(rune(c.int(0))))
			c.buf = utf8.AppendRune(c.buf, rune(c.int(0)))
		})},
		{"levenshtein editdist3", "a VARCHAR, b VARCHAR -> BIGINT", "How many characters must be added, removed or changed to make b of a.", "levenshtein('kitten', 'sitting')", intResult(levenshtein).with(total)},
	}
}

func asText(e *Expr) (*Expr, error) { return e.allAs(types.Varchar.Type()) }

func bindJoin(e *Expr) (*Expr, error) {
	are := func(k types.Kind) bool {
		return slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Kind == k })
	}
	if are(types.List) || are(types.Blob) && !are(types.Varchar) {
		return unified(e)
	}
	return asText(e)
}

func concat(c *call) {
	for _, arg := range c.args {
		if !arg.IsNull(c.i) {
			c.write(arg.Strs[c.i])
		}
	}
}

func concatWith(c *call) {
	if c.args[0].IsNull(c.i) {
		c.null()
		return
	}
	separator := ""
	for _, arg := range c.args[1:] {
		if !arg.IsNull(c.i) {
			c.write(separator)
			c.write(arg.Strs[c.i])
			separator = c.str(0)
		}
	}
}

func byteLength(c *call) int64  { return int64(len(c.str(0))) }
func characters(s string) int64 { return int64(utf8.RuneCountInString(s)) }

// farthest is beyond the end of any text or list, yet safe to add to another position.
const farthest = 1 << 40

func clamp(n int64) int64 { return min(max(n, -farthest), farthest) }

// offset returns how many bytes the first n characters of s take, or all but
// the last -n of them.
func offset(s string, n int64) int {
	if n < 0 {
		n = max(characters(s)+n, 0)
	}
	if n >= int64(len(s)) {
		return len(s)
	}
	for at := range s {
		if n == 0 {
			return at
		}
		n--
	}
	return len(s)
}

func substring(s string, start, length int64) string {
	from := clamp(start) - 1
	if start < 0 {
		from += characters(s) + 1
	}
	to := from + min(max(length, -farthest), 2*farthest)
	from, to = max(min(from, to), 0), max(from, to, 0)
	s = s[offset(s, from):]
	return s[:offset(s, to-from)]
}

// changeCase moves the 26 ASCII letters from first on itself, and others by change.
func changeCase(first byte, change func(rune) rune) impl {
	return builtResult(func(c *call) {
		s, buf := c.str(0), c.buf
		for i := 0; i < len(s); {
			if b := s[i]; b < utf8.RuneSelf {
				buf = append(buf, b^byte(btoi(b-first < 26))<<5)
				i++
				continue
			}
			r, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 {
				buf = append(buf, s[i]) // not UTF-8
			} else {
				buf = utf8.AppendRune(buf, change(r))
			}
			i += size
		}
		c.buf = buf
	}).with(total)
}

func trimmer(these func(s, cutset string) string, matching func(string, func(rune) bool) string) impl {
	isSpace := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
	return partResult(func(c *call) string {
		if c.has(1) {
			return these(c.str(0), c.str(1))
		}
		return matching(c.str(0), isSpace)
	}).with(total)
}

// padding writes the filler of lpad or rpad, and returns the text, cut to the length.
func padding(c *call) string {
	s, length, filler := c.str(0), max(c.int(1), 0), c.str(2)
	missing := length - characters(s)
	if missing > 0 && filler == "" {
		c.fail("the filler is empty")
	}
	c.limit(int(clamp(missing)))
	for ; missing > 0; missing -= characters(filler) {
		c.write(filler[:offset(filler, missing)])
	}
	return s[:offset(s, length)]
}

func textTest(f func(s, part string) bool) impl {
	return impl{flags: total, run: func(c *call) {
		texts, parts, out := c.args[0].Strs, c.args[1].Strs, c.out.Ints
		for _, i := range c.rows {
			out[i] = int64(btoi(f(texts[i], parts[i])))
		}
	}}
}

func replace(c *call) {
	s, old := c.str(0), c.str(1)
	for old != "" {
		before, after, found := strings.Cut(s, old)
		if !found {
			break
		}
		c.write(before)
		c.write(c.str(2))
		s = after
	}
	c.write(s)
}

func translate(c *call) {
	from, to := c.str(1), c.str(2)
	for character := range strings.SplitSeq(c.str(0), "") {
		if before, _, found := strings.Cut(from, character); found {
			character = substring(to, characters(before)+1, 1)
		}
		c.write(character)
	}
}

func reverse(c *call) {
	s := c.str(0)
	for start, end := len(s), len(s); start > 0; {
		r, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
		if start == 0 || r < utf8.RuneSelf || !unicode.Is(unicode.M, r) {
			c.write(s[start:end])
			end = start
		}
	}
}

func splitPart(c *call) string {
	s, separator, index := c.str(0), c.str(1), c.int(2)
	if index < 0 {
		index += int64(strings.Count(s, separator)) + 2*int64(btoi(separator != ""))
	}
	for part := range strings.SplitSeq(s, separator) {
		index--
		if index == 0 {
			return part
		}
	}
	return ""
}

func firstCode(empty int64) impl {
	return intResult(func(c *call) int64 {
		r, size := utf8.DecodeRuneInString(c.str(0))
		if size == 0 {
			return empty
		}
		return int64(r)
	}).with(total)
}

func levenshtein(c *call) int64 {
	a, b := c.str(0), c.str(1)
	if len(a) < len(b) {
		a, b = b, a
	}
	var short [128]int32
	costs := short[:0]
	for j := range characters(b) + 1 {
		costs = append(costs, int32(j))
	}
	for _, x := range a {
		diagonal, j := costs[0], 0
		costs[0]++
		for _, y := range b {
			diagonal, costs[j+1] = costs[j+1], min(costs[j]+1, costs[j+1]+1, diagonal+int32(btoi(x != y)))
			j++
		}
	}
	return int64(costs[len(costs)-1])
}
