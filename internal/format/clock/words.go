package clock

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// monthNames are in English, German, French, Spanish, Italian, Portuguese and Dutch.
var monthNames = [...]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dicembre dezembro",
}

// months maps each name, and each start of one with three letters or more, to
// its month. A start that two months share has 0.
var months = sync.OnceValue(func() map[string]int {
	all := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			letters := []rune(name)
			for n := 3; n <= len(letters); n++ {
				start := string(letters[:n])
				if month, taken := all[start]; taken && month != i+1 {
					all[start] = 0
				} else {
					all[start] = i + 1
				}
			}
		}
	}
	return all
})

// zoneOffsets has the abbreviations that are in wide use for one offset only, in
// minutes. CST, IST and BST each stand for several.
var zoneOffsets = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 60, "cet": 60, "cest": 120, "mez": 60, "mesz": 120, "eet": 120, "eest": 180,
	"msk": 180, "sast": 120, "hkt": 480, "sgt": 480, "jst": 540, "kst": 540, "awst": 480, "acst": 570, "acdt": 630, "aest": 600,
	"aedt": 660, "nzst": 720, "nzdt": 780, "est": -300, "edt": -240, "cdt": -300, "mst": -420, "mdt": -360, "pst": -480, "pdt": -420,
	"akst": -540, "akdt": -480, "hst": -600,
}

// A word is a run of letters in lower case. One that is too long is empty.
type word struct {
	letters [16]byte
	size    int // of the letters
	end     int // in the text
}

func (w *word) text() []byte { return w.letters[:w.size] }

// peekWord returns the Latin letters that come next, without taking them.
func (r *reader) peekWord() (w word) {
	for w.end = r.at; w.end < len(r.text); {
		letter, size := utf8.DecodeRune(r.text[w.end:])
		if letter > unicode.MaxLatin1 || !unicode.IsLetter(letter) {
			break
		}
		if w.size+size > len(w.letters) {
			return word{end: r.at}
		}
		w.size += utf8.EncodeRune(w.letters[w.size:], unicode.ToLower(letter))
		w.end += size
	}
	return w
}

// takeWord takes the next word if it is one of these, in any case.
func (r *reader) takeWord(words ...string) bool {
	w := r.peekWord()
	for _, wanted := range words {
		if string(w.text()) == wanted {
			r.at = w.end
			return true
		}
	}
	return false
}

func (r *reader) takeText(text string) bool {
	if len(r.text)-r.at >= len(text) && string(r.text[r.at:r.at+len(text)]) == text {
		r.at += len(text)
		return true
	}
	return false
}

// monthName takes the name of a month, or returns 0.
func (r *reader) monthName() int {
	w := r.peekWord()
	month := months()[string(w.text())]
	if month != 0 {
		r.at = w.end
	}
	return month
}

// weekday takes the English name of a day, or its first three letters or more.
func (r *reader) weekday() bool {
	w := r.peekWord()
	for _, name := range [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"} {
		if w.size >= 3 && w.size <= len(name) && name[:w.size] == string(w.text()) {
			r.at = w.end
			return true
		}
	}
	return false
}

// spaces takes any spaces, including those that do not break a line.
func (r *reader) spaces() {
	for more := true; more; {
		more = r.take(' ') || r.takeText("\u00a0") || r.takeText("\u202f")
	}
}

// number takes up to so many digits, and returns how many it took.
func (r *reader) number(most int) (n, digits int) {
	for ; digits < most && r.atDigit(); digits++ {
		n = n*10 + int(r.text[r.at]-'0')
		r.at++
	}
	return n, digits
}

// meridiem takes AM or PM, and returns the hours that it adds.
func (r *reader) meridiem() (hours int, ok bool) {
	switch {
	case r.takeWord("am") || r.takeText("a.m.") || r.takeText("A.M."):
		return 0, true
	case r.takeWord("pm") || r.takeText("p.m.") || r.takeText("P.M."):
		return 12, true
	}
	return 0, false
}
