package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

func patternFunctions() []function {
	const (
		two    = "text VARCHAR, pattern VARCHAR -> BOOLEAN"
		escape = "text VARCHAR, pattern VARCHAR, escape VARCHAR -> BOOLEAN"
		test   = "text VARCHAR, pattern VARCHAR, options VARCHAR? -> BOOLEAN"
		group  = "text VARCHAR, pattern VARCHAR, group BIGINT?, options VARCHAR? -> VARCHAR"
	)
	not := func(name string) impl {
		return macro(func(args []*Expr) (*Expr, error) {
			e, err := Call(name, args...)
			if err != nil {
				return nil, err
			}
			return Not(e), nil
		})
	}
	return []function{
		{"~~", two, "LIKE: `%` stands for any text, and `_` for one character.", "'batch' LIKE 'b_t%'", like(false).with(total)},
		{"!~~", two, "NOT LIKE.", "'batch' NOT LIKE '%x%'", not("~~")},
		{"~~*", two, "ILIKE, which ignores case.", "'Batch' ILIKE 'b%'", like(true).with(total)},
		{"!~~*", two, "NOT ILIKE.", "'Batch' NOT ILIKE 'b%'", not("~~*")},
		{"like_escape", escape, "LIKE with ESCAPE: a character after the escape stands for itself.", "like_escape('5%', '5!%', '!')", like(false)},
		{"not_like_escape", escape, "NOT LIKE with ESCAPE.", "not_like_escape('55', '5!%', '!')", not("like_escape")},
		{"ilike_escape", escape, "ILIKE with ESCAPE.", "ilike_escape('A_b', 'a!_%', '!')", like(true)},
		{"not_ilike_escape", escape, "NOT ILIKE with ESCAPE.", "not_ilike_escape('Ab', 'a!_%', '!')", not("ilike_escape")},
		{"~~~", two, "GLOB, with `*`, `?`, `[abc]` and `[!abc]`.", "'a1.csv' GLOB '?[0-9].*'", boolResult(func(c *call) bool {
			re := remember(c, c.str(1), compileGlob)
			return re != nil && re.MatchString(c.str(0))
		}).with(total)},
		{"regexp_matches", test, "Whether a regular expression (RE2) matches anywhere. Options: `i` ignores case, `s` lets `.` match a newline, `l` takes the pattern literally.", "regexp_matches('Error 42', 'error \\d+', 'i')", regexpTest(false)},
		{"regexp_full_match", test, "Whether it matches the whole text, as `~` and SIMILAR TO ask.", "regexp_full_match('abc', 'a.')", regexpTest(true)},
		{"regexp_extract", group, "The first match, or a group of it; empty if there is none.", "regexp_extract('id=42;', 'id=(\\d+)', 1)", partResult(regexpExtract).bound(checkRegexp(3))},
		{"regexp_extract_all", group + "[]", "Every match, or a group of each.", "regexp_extract_all('1 22 333', '\\d+')", builtResult(regexpExtractAll).bound(checkRegexp(3))},
		{"regexp_replace", "text VARCHAR, pattern VARCHAR, new VARCHAR, options VARCHAR? -> VARCHAR", "With the first match replaced, or every one with the option `g`. In new, `\\1` is a group.", "regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", builtResult(regexpReplace).bound(checkRegexp(3))},
		{"regexp_split_to_array string_split_regex str_split_regex", "text VARCHAR, pattern VARCHAR, options VARCHAR? -> VARCHAR[]", "The parts between the matches.", "regexp_split_to_array('a, b;c', '[,;] *')", builtResult(regexpSplit).bound(checkRegexp(2))},
		{"regexp_escape", "text VARCHAR -> VARCHAR", "A pattern that matches this text.", "regexp_escape('a.b')", builtResult(func(c *call) { c.write(regexp.QuoteMeta(c.str(0))) })},
	}
}

// likePattern is a pattern of LIKE: the texts between its % signs, or, if it
// has _ or ignores case, its characters.
type likePattern struct {
	pieces []string
	runes  []rune
	fold   bool
}

// The wildcards among the runes of a likePattern.
const anyText, anyCharacter rune = -1, -2

func compileLike(pattern, escape string, fold bool) *likePattern {
	p := &likePattern{fold: fold}
	simple, escaped := !fold, false
	var piece []byte
	for character := range strings.SplitSeq(pattern, "") {
		r, _ := utf8.DecodeRuneInString(character)
		switch {
		case !escaped && character == escape:
			escaped = true
			continue
		case !escaped && r == '%':
			p.pieces, piece, r = append(p.pieces, string(piece)), nil, anyText
		case !escaped && r == '_':
			simple, r = false, anyCharacter
		case fold:
			r = unicode.ToLower(r)
		default:
			piece = append(piece, character...)
		}
		p.runes, escaped = append(p.runes, r), false
	}
	if escaped || characters(escape) > 1 {
		fail(errors.New("the ESCAPE of LIKE must be one character, which does not end the pattern"))
	}
	p.pieces = append(p.pieces, string(piece))
	if !simple {
		p.pieces = nil
	}
	return p
}

func (p *likePattern) matches(s string) bool {
	last := len(p.pieces) - 1
	if last < 0 {
		return p.matchesRunes(s)
	}
	head, tail := p.pieces[0], p.pieces[last]
	if last == 0 {
		return s == head
	}
	if len(s) < len(head)+len(tail) || !equalStrings(s[:len(head)], head) || !equalStrings(s[len(s)-len(tail):], tail) {
		return false
	}
	s = s[len(head) : len(s)-len(tail)]
	for _, piece := range p.pieces[1:last] {
		at := strings.Index(s, piece)
		if at < 0 {
			return false
		}
		s = s[at+len(piece):]
	}
	return true
}

// matchesRunes goes back only to the latest %, which is enough and keeps it polynomial.
func (p *likePattern) matchesRunes(s string) bool {
	k, retryAt, retry := 0, -1, ""
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if p.fold {
			r = unicode.ToLower(r)
		}
		switch {
		case k < len(p.runes) && p.runes[k] == anyText:
			k++
			retryAt, retry = k, s
		case k < len(p.runes) && (p.runes[k] == r || p.runes[k] == anyCharacter):
			k, s = k+1, s[size:]
		case retryAt < 0:
			return false
		default:
			_, size = utf8.DecodeRuneInString(retry)
			retry = retry[size:]
			k, s = retryAt, retry
		}
	}
	return !slices.ContainsFunc(p.runes[k:], func(r rune) bool { return r != anyText })
}

func like(fold bool) impl {
	return impl{run: func(c *call) {
		fixed := all(c.expr.Args[1:], (*Expr).isConst)
		var p *likePattern
		for _, i := range c.rows {
			if p == nil || !fixed {
				c.i = int(i)
				p = remember(c, c.patternKey(2), func(string) *likePattern { return compileLike(c.str(1), c.strOr(2, ""), fold) })
			}
			c.out.Ints[i] = int64(btoi(p.matches(c.args[0].Strs[i])))
		}
	}}
}

// patternKey identifies the pattern, argument 1, together with its options.
func (c *call) patternKey(options int) string {
	if !c.has(options) {
		return c.str(1)
	}
	c.scratch = append(types.AppendOrderedString(c.scratch[:0], c.str(options)), c.str(1)...)
	return vector.View(c.scratch)
}

// compileGlob returns nil for a pattern that is malformed, and so matches nothing.
func compileGlob(pattern string) *regexp.Regexp {
	source := []byte(`(?s)^`)
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '*':
			source = append(source, ".*"...)
		case '?':
			source = append(source, '.')
		case '[':
			set, negated := strings.CutPrefix(pattern[i+1:], "!")
			end := strings.IndexByte(set[min(1, len(set)):], ']') + 1
			if end == 0 {
				return nil
			}
			source = append(source, "[^"[:1+btoi(negated)]+regexp.QuoteMeta(set[:end])+"]"...)
			i = len(pattern) - len(set) + end
		default:
			i += btoi(pattern[i] == '\\' && i+1 < len(pattern))
			source = append(source, regexp.QuoteMeta(pattern[i:i+1])...)
		}
	}
	re, _ := regexp.Compile(string(source) + "$")
	return re
}

func compileRegexp(pattern, options string, whole bool) (*regexp.Regexp, error) {
	mode := ""
	for _, option := range options {
		switch option {
		case 'i', 's':
			mode += "(?" + string(option) + ")"
		case 'c':
			mode += "(?-i)"
		case 'm', 'n', 'p':
			mode += "(?-s)"
		case 'l':
			pattern = regexp.QuoteMeta(pattern)
		case 'g', ' ':
		default:
			return nil, fmt.Errorf("a regular expression has no option %q", option)
		}
	}
	if whole {
		pattern = "^(?:" + pattern + ")$"
	}
	return regexp.Compile(mode + pattern)
}

// checkRegexp refuses a malformed constant pattern before any work.
func checkRegexp(options int) func(*Expr) (*Expr, error) {
	return func(e *Expr) (*Expr, error) {
		given := ""
		if options < len(e.Args) {
			given = e.Args[options].Value.Str
		}
		_, err := compileRegexp(e.Args[1].Value.Str, given, false)
		return e, err
	}
}

func (c *call) regexp(options int, whole bool) *regexp.Regexp {
	return remember(c, c.patternKey(options), func(string) *regexp.Regexp {
		re, err := compileRegexp(strings.Clone(c.str(1)), c.strOr(options, ""), whole)
		if err != nil {
			c.fail("%v", err)
		}
		return re
	})
}

func regexpTest(whole bool) impl {
	return boolResult(func(c *call) bool { return c.regexp(2, whole).MatchString(c.str(0)) }).bound(checkRegexp(2))
}

// submatch returns a group of a match in s, and whether it took part.
func submatch(s string, match []int, group int64) (string, bool) {
	if group < 0 || group >= int64(len(match)/2) || match[2*group] < 0 {
		return "", false
	}
	return s[match[2*group]:match[2*group+1]], true
}

func regexpExtract(c *call) string {
	re, group := c.regexp(3, false), c.intOr(2, 0)
	if group == 0 {
		return re.FindString(c.str(0))
	}
	text, _ := submatch(c.str(0), re.FindStringSubmatchIndex(c.str(0)), group)
	return text
}

func regexpExtractAll(c *call) {
	for match := range matches(c.regexp(3, false), c.str(0), true) {
		text, found := submatch(c.str(0), match, c.intOr(2, 0))
		c.element(types.Value{Type: types.Varchar.Type(), Str: text, Null: !found})
	}
}

func regexpSplit(c *call) {
	re, s, done, last := c.regexp(2, false), c.str(0), 0, 0
	for match := range matches(re, s, true) {
		if match[1] > 0 {
			c.element(types.TextValue(s[done:match[0]]))
		}
		last, done = match[0], match[1]
	}
	if last < len(s) || s == "" && re.String() != "" {
		c.element(types.TextValue(s[done:]))
	}
}

func regexpReplace(c *call) {
	s, replacement, done := c.str(0), c.str(2), 0
	for match := range matches(c.regexp(3, false), s, strings.Contains(c.strOr(3, ""), "g")) {
		c.write(s[done:match[0]])
		for i := 0; i < len(replacement); i++ {
			text := replacement[i : i+1]
			if text == `\` && i+1 < len(replacement) {
				i++
				if replacement[i] != '\\' {
					text = c.replacementGroup(match, replacement[i])
				}
			}
			c.write(text)
		}
		done = match[1]
	}
	c.write(s[done:])
}

func (c *call) replacementGroup(match []int, digit byte) string {
	group := int64(digit - '0')
	if group > 9 || group >= int64(len(match)/2) {
		c.fail(`the pattern has no group \%c`, digit)
	}
	text, _ := submatch(c.str(0), match, group)
	return text
}
