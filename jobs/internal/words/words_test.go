package words

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// plainWords finds words the slow, obvious way.
func plainWords(options Options, text string) (words []string) {
	var found []string
	switch {
	case options.Pattern != "":
		found = regexp.MustCompile(options.Pattern).FindAllString(text, -1)
	case options.Unicode:
		var spaced strings.Builder
		for _, r := range strings.ReplaceAll(text, "’", "'") {
			if unicode.Is(unicode.Han, r) {
				spaced.WriteString(" " + string(r) + " ")
			} else {
				spaced.WriteRune(r)
			}
		}
		found = unicodeWord.FindAllString(spaced.String(), -1)
	default:
		found = strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	}
	for _, word := range found {
		if word == "" || utf8.RuneCountInString(word) < options.MinLength {
			continue
		}
		if options.Lower {
			word = validStretch.ReplaceAllStringFunc(word, strings.ToLower)
		}
		words = append(words, word)
	}
	return words
}

var (
	unicodeWord  = regexp.MustCompile(`\p{Han}|[\pL\pM\p{Nd}]+('[\pL\pM\p{Nd}]+)*`)
	validStretch = regexp.MustCompile(`[^\x{fffd}]+`)
)

func compile(t rapid.TB, options Options) *splitter {
	rule, err := options.Compile()
	if err != nil {
		t.Fatal(err)
	}
	return &splitter{Rule: rule}
}

func (s *splitter) all(text []byte) (words []string) {
	gather := func(b Batch) bool {
		for i := range b.Len() {
			words = append(words, string(b.Word(i)))
		}
		return true
	}
	if s.pattern != nil {
		s.match(text, gather)
	} else {
		s.split(text, gather)
	}
	return words
}

func checkWords(t rapid.TB, options Options, text string) {
	s, want, input := compile(t, options), plainWords(options, text), []byte(text)
	if got := s.all(input); !slices.Equal(got, want) {
		t.Fatalf("%+v:\ngot  %q\nwant %q", options, got, want)
	}
	if string(input) != text {
		t.Fatal("the input was written to")
	}
	if options.Unicode && s.sawInvalid == utf8.ValidString(text) {
		t.Fatalf("sawInvalid is %v", s.sawInvalid)
	}
	if options.Pattern != "" {
		return
	}
	// Wherever the framing allows a cut, the words stay the same.
	_, first, last := betweenWords{s.Rule}.Scan(0, input[len(input)/2:])
	for _, cut := range []int{first, last} {
		if at := len(input)/2 + cut; cut >= 0 && !slices.Equal(append(s.all(input[:at]), s.all(input[at:])...), want) {
			t.Fatalf("%+v: a cut at %d changes the words", options, at)
		}
	}
}

func TestWordsMatchPlainVersion(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("a|a|Z|@|[|word|WORDS AND MORE|7| | |\t|\n|\r|\v|\f|\x00|\x1f|'|’|,|_|É|e\u0301|İ|Ⱥ|K|\u00a0|—|"+
		"山|〇|々|䷀|𠀀|か|。|٣|²|\xff|\xe5|\xe5\xb1|\x80|\ufffd", "|"))
	rapid.Check(t, func(t *rapid.T) {
		options := Options{Lower: rapid.Bool().Draw(t, "lower"), MinLength: rapid.IntRange(0, 3).Draw(t, "least")}
		options.Pattern = rapid.SampledFrom([]string{"", "", "", "", `\b\w`, `^.|[A-Z]*`}).Draw(t, "pattern")
		options.Unicode = options.Pattern == "" && rapid.IntRange(0, 2).Draw(t, "unicode") > 0
		text := strings.Join(rapid.SliceOfN(pieces, 0, 100).Draw(t, "text"), "")
		checkWords(t, options, text)
		checkWords(t, options, strings.Repeat(text, (batchSize+100)/(len(text)+1)))
	})
}

func TestEveryCharacter(t *testing.T) {
	var text strings.Builder
	for r := range rune(0x11000) {
		text.WriteString("a" + string(r))
	}
	checkWords(t, Options{Unicode: true, Lower: true}, text.String())
}

func FuzzWords(f *testing.F) {
	f.Add("Don’t stop 'til 山高，水长。\xff\r\n"+strings.Repeat("a b ", 40), true, true)
	f.Fuzz(func(t *testing.T, text string, unicode, lower bool) {
		checkWords(t, Options{Unicode: unicode, Lower: lower}, text)
	})
}

func TestNoAllocationPerWord(t *testing.T) {
	text := bytes.Repeat([]byte("Don’t stop, 山高 "), 2000)
	for _, options := range []Options{{}, {Lower: true}, {Unicode: true, MinLength: 2}} {
		s := compile(t, options)
		if allocs := testing.AllocsPerRun(5, func() { s.split(text, func(Batch) bool { return true }) }); allocs != 0 {
			t.Errorf("%+v: %v allocations", options, allocs)
		}
	}
}
