package table

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// fileValues is how one file writes its values.
type fileValues struct {
	decimal   byte
	doubt     string     // the warning to give once a number with that mark is read
	commas    bool       // other columns have decimal commas, though the mark is a point
	spellings []spelling // one for each column
}

// A spelling is how one column writes its values, as far as the options and the
// file's head tell. Every task starts from it, so all read a value alike.
type spelling struct {
	mark    byte // the decimal mark of a plain number
	shown   byte // the only mark that its numbers show for sure, or 0
	mixed   bool // they show both
	open    bool // they show neither, and some need one
	grouped bool // some have the other mark between their thousands

	formats   []*clock.Format
	orders    clock.Order
	timeDoubt string // the warning to give once a time is read
}

// learnValues sets fileValues, once the file's layout is known.
func (s *source) learnValues(head sample) error {
	s.decimal = '.'
	if chosen := s.table.chosenMark(); chosen != 0 && s.Format != JSONL && s.Format != Log {
		s.decimal = chosen
	} else if s.isDelimited() && s.Delimiter == ';' {
		s.chooseDecimal(head)
	}
	if s.table.values.thousands != 0 {
		s.doubt = ""
	}
	wantsAll := make([]bool, len(s.columns))
	for i := range wantsAll {
		wantsAll[i] = s.advises() && (s.table.Sorted || i >= len(s.table.Columns))
	}
	// A few rows settle most columns. The rest of the head is read only if they do not.
	first, more := s.firstValues(head, fewRows, wantsAll)
	if settled := s.learnSpellings(first); more && !settled {
		first, _ = s.firstValues(head, math.MaxInt, wantsAll)
		s.learnSpellings(first)
	}
	if s.isDelimited() && s.decimal == '.' && slices.ContainsFunc(s.spellings, func(column spelling) bool { return column.open }) {
		s.commas = s.showsCommas(head)
	}
	return s.adviseOnValues(first)
}

// advises reports whether to give advice on the command line, which is done once for a run of files that are alike.
func (s *source) advises() bool {
	earlier := s.table.First()
	return earlier == nil || earlier.Format != s.Format
}

// adviseOnValues holds the columns and the conditions against the first values of each.
func (s *source) adviseOnValues(first [][]string) error {
	advises, earlier := s.advises(), s.table.First()
	probe := &Row{source: s, texts: make([][]byte, len(s.columns))}
	probe.startValues()
	for i, texts := range first[:len(s.table.Columns)] {
		typed := earlier != nil && earlier.Format == Parquet && earlier.Types[i] != 0 // the first file decides for all
		if advises && s.table.Sorted && s.Types[i] == 0 && !typed {
			probe.noteTextOrder(i, texts)
		}
	}
	for i := range probe.tests {
		t := &probe.tests[i]
		if t.fault != nil {
			return fmt.Errorf("--where %s: %w", shellQuote(t.text), t.fault)
		}
		if !advises {
			continue
		}
		if advice := probe.advise(t, first[t.column]); advice != "" {
			s.notef("--where %s %s", shellQuote(t.text), advice)
		}
	}
	return nil
}

const fewRows = 100

// firstValues returns what each column holds in the first rows, and whether the
// head has more rows. Unless all are wanted, a column's first value stands for
// those that tell nothing of its spelling.
func (s *source) firstValues(head sample, rows int, wantsAll []bool) (values [][]string, more bool) {
	values = make([][]string, len(s.columns))
	for row := range s.sampleRows(head) {
		if rows == 0 {
			return values, true
		}
		rows--
		row.clearNulls()
		for i, text := range row.texts {
			n := len(values[i])
			if n > 0 && !wantsAll[i] && !tells(text, values[i][n-1], s.Types[i]) || row.Blank(i) {
				continue
			}
			if row.parsedTime != nil && s.Positions[i] == row.parsedPosition {
				text = row.printTime(Time, *row.parsedTime)
			}
			if n == 0 || values[i][n-1] != string(text) {
				values[i] = append(values[i], string(text))
			}
		}
	}
	return values, false
}

// tells reports whether text may show a decimal mark, the order of a date, or the
// unit of a time, which the last value that was kept does not.
func tells(text []byte, last string, as Type) bool {
	const longest = 100
	if len(text) > longest {
		return false
	}
	digits := 0
	for _, c := range text {
		switch {
		case c-'0' <= 9:
			digits++
		case c == '.' || c == ',':
			return true
		case digits > 0 && (c == '/' || c == '-'):
			return digits <= 2
		}
	}
	isUnix := digits == len("1709288100") && len(last) == digits && text[0] == '1' && last[0] == '1'
	return as.IsTime() && digits > 0 && !isUnix
}

// learnSpellings reports whether more rows are unlikely to tell more.
func (s *source) learnSpellings(first [][]string) (settled bool) {
	s.spellings, settled = make([]spelling, len(first)), true
	for i, texts := range first {
		s.learnNumbers(&s.spellings[i], texts)
		ordered := s.learnTimes(i, texts)
		if s.parquet != nil {
			s.parquet.keepOwnSpelling(i, &s.spellings[i])
		}
		settled = settled && ordered && !s.spellings[i].open && len(texts) > 0
	}
	return settled
}

// showsCommas reports whether the first rows, in any column, have numbers with a
// decimal comma and none with a point.
func (s *source) showsCommas(head sample) bool {
	rows, commas := 0, false
	for row := range s.sampleRows(head) {
		fields, _ := row.Fields()
		for _, field := range fields {
			w, _ := decimal.Split(field)
			if w.Shows() == '.' {
				return false
			}
			commas = commas || w.Shows() == ','
		}
		rows++
		if rows == fewRows {
			break
		}
	}
	return commas
}

func (s *source) learnNumbers(column *spelling, texts []string) {
	column.mark = s.decimal
	if s.table.chosenMark() != 0 {
		return
	}
	doubtful := false
	for _, text := range texts {
		if !strings.Contains(text, ".") && !strings.Contains(text, ",") {
			continue
		}
		w, _ := decimal.Split([]byte(text))
		doubtful = doubtful || w.Doubtful
		if shown := w.Shows(); shown != decimal.EitherMark {
			column.mixed = column.mixed || column.shown == decimal.OtherMark(shown)
			column.shown = shown
			column.grouped = column.grouped || w.Separator == decimal.OtherMark(shown)
		}
	}
	switch {
	case column.mixed:
		column.shown, column.grouped = 0, false
	case column.grouped && s.Format != JSONL, column.mark == decimal.EitherMark:
		column.mark = column.shown
	}
	column.open = doubtful && column.shown == 0 && !column.mixed
}

func (s *source) learnTimes(i int, texts []string) (settled bool) {
	column := &s.spellings[i]
	column.formats, column.orders = s.table.values.timeFormats, clock.AnyOrder
	if column.formats != nil {
		return true
	}
	dates, possible := 0, clock.AnyOrder
	var counts []string
	var units uint
	for _, text := range texts {
		if unit, isCount := clock.UnitOf([]byte(text)); isCount {
			counts = append(counts, text)
			if len(text) > len("99999999") { // a smaller one, such as 0, stands for no time
				units |= 1 << unit
			}
		} else if orders := clock.Orders([]byte(text)); orders != 0 {
			dates, possible = dates+1, possible&orders
		}
	}
	// Where the rows contradict each other, each date must speak for itself.
	column.orders = cmp.Or(possible, clock.AnyOrder)
	name := s.columns[i].label()
	switch {
	case bits.OnesCount(units) > 1:
		column.timeDoubt = name + ": its numbers differ in length, and each is read in the unit that suits its size; --time-format unix_ms and the like choose one"
	case len(counts) > 0 && s.Types[i].IsTime():
		column.timeDoubt = countDoubt(name, s.Types[i], counts)
	}
	return dates == 0 || bits.OnesCount8(uint8(possible)) <= 1
}

// countDoubt returns a warning if the numbers in a column of times all look like
// something other than Unix seconds.
func countDoubt(name string, as Type, counts []string) string {
	all := func(like func([]byte) bool) bool {
		return !slices.ContainsFunc(counts, func(text string) bool { return !like([]byte(strings.TrimSpace(text))) })
	}
	isSerial := func(text []byte) bool {
		const year1982, year2064 = 30000, 60000
		days, _ := decimal.Parse(text, '.')
		return year1982 <= days.Float64() && days.Float64() <= year2064
	}
	isDateAndHour := func(text []byte) bool {
		return len(text) == 10 && clock.IsCompactDate(text[:8]) && string(text[8:]) < "24"
	}
	switch example := counts[len(counts)-1]; {
	case all(isSerial):
		return fmt.Sprintf("%s: reading %s as Unix seconds, on 1970-01-01; if it is a spreadsheet's day number, give --time-format excel", name, example)
	case all(clock.IsYearOrMonth) && as < Day: // under the longer cuts each is read or reported
		return fmt.Sprintf("%s: reading %s as Unix seconds, in 1970; if it is a year or a month, give --time-format '%%Y' or '%%Y%%m'", name, example)
	case all(isDateAndHour):
		return fmt.Sprintf("%s: reading %s as Unix seconds; if it is a date and an hour, give --time-format '%%Y%%m%%d%%H'", name, example)
	}
	return ""
}

// noteTextOrder warns if a column's first values are numbers or times, which
// sorting them as text would put out of order.
func (r *Row) noteTextOrder(i int, texts []string) {
	var numbers []Number
	var times []clock.Instant
	for _, text := range slices.Sorted(slices.Values(texts)) {
		r.texts[i] = []byte(text)
		if number, ok := r.Number(i); ok {
			numbers = append(numbers, number)
		} else if at, ok := r.instant(i); ok {
			times = append(times, at)
		}
	}
	const note = "%s holds %s, but is sorted as text%s; write %s:%s, or %[4]s:text if that is meant"
	switch c := r.source.columns[i]; {
	case 3*len(numbers) >= 2*len(texts) && !slices.IsSortedFunc(numbers, Number.Compare):
		r.source.notef(note, c.label(), "numbers", ", with 10 before 9", c.name, "num")
	case 3*len(times) >= 2*len(texts) && !slices.IsSortedFunc(times, clock.Instant.Compare):
		r.source.notef(note, c.label(), "times", "", c.name, "time")
	}
}
