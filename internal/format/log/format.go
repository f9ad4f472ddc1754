// Package log reads the lines of logs as columns.
//
// A [Format] comes from a server's own format string ([Compile]), a regular
// expression ([Pattern]) or a file's first lines ([Detect]). One [Scanner] reads
// them all: it cuts the lines, and hands each to the format's parser. A line
// that does not fit is tried again without the prefix that syslog, Docker or
// Kubernetes may have put before it, and otherwise has a [Fault].
package log

import (
	"maps"
	"slices"
	"strings"
)

// None is the column of a name that a format lacks. It is always blank.
const None = -1

// maxColumns bounds the names that are taken from a file.
const maxColumns = 16384

// A Format is how one file's lines hold their columns. Once it has a scanner it
// is only read, and may be shared.
type Format struct {
	// Title names it in a message, as in "an S3 access log".
	Title string
	// Names are the columns of a whole row.
	Names []string
	// Time is the column that holds a line's time, or None.
	Time int
	// Yearless is set if the first lines have a time without a year.
	Yearless bool
	// Advice ends a message about a column that it lacks.
	Advice string
	// JSON is set if each line holds an object, which is its column 0.
	JSON bool
	// Sections is set if a line may name the columns of those after it.
	Sections *Sections

	newParser func(*Scanner) parser
	misfit    *Fault
	// others are the names that are not in Names: second names of those columns,
	// and columns that a whole row leaves out.
	others    map[string]int
	columns   int  // how many are numbered, in Names and in others
	open      bool // any line may bring a new name
	extras    bool // words after the last column are extra1, extra2...
	everyLine bool // blank lines and NULs are text like any other
}

// A parser reads the lines of one format.
type parser interface {
	// parse reports whether the line has the format.
	parse(line []byte) bool
	// field returns a column of that line.
	field(column int) []byte
}

// A Fault is why a line cannot be read, or not all of it.
type Fault struct {
	Reason string
	Extent Extent
}

// An Extent is how much of a line a fault spoils.
type Extent uint8

// The extents.
const (
	WholeLine   Extent = iota // it has no columns
	SomeColumns               // those are blank, and the others are right
	CutShort                  // the columns at its end are blank
	NextLine                  // it is right, but has swallowed another
)

const otherFormat = "; if the log has another format, give --log-format"

func newFormat(title string, names []string) *Format {
	return &Format{
		Title: title, Names: names, Time: None, others: map[string]int{}, columns: len(names),
		misfit: &Fault{Reason: "not a line of " + title + otherFormat + " or --pattern"},
	}
}

// Copy returns a format that can learn from another file.
func (f *Format) Copy() *Format {
	other := *f
	other.Names, other.others = slices.Clone(f.Names), maps.Clone(f.others)
	return &other
}

// Column returns the column with exactly that name, or else ignoring case.
func (f *Format) Column(name string) (column int, ok bool) {
	name = strings.TrimSpace(name)
	if i := slices.Index(f.Names, name); i >= 0 {
		return i, true
	}
	if column, ok := f.others[name]; ok {
		return column, true
	}
	if i := slices.IndexFunc(f.Names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return i, true
	}
	for _, other := range slices.Sorted(maps.Keys(f.others)) {
		if strings.EqualFold(other, name) {
			return f.others[other], true
		}
	}
	if f.extras {
		return extraColumn(name)
	}
	return None, false
}

// Add makes a column for a name that a later line may bring, if the format lets
// lines do that.
func (f *Format) Add(name string) (column int, ok bool) {
	if !f.open {
		return None, false
	}
	return f.addOther(name), true
}

// IsLateExtra reports whether a column is a trailing field that none of the
// file's first lines has.
func (f *Format) IsLateExtra(column int) bool { return f.extras && column >= len(f.Names) }

func (f *Format) addOther(name string) int {
	f.others[name] = f.columns
	f.columns++
	return f.columns - 1
}

// alias gives a column one more name, unless that is taken.
func (f *Format) alias(name string, column int) {
	if _, taken := f.others[name]; !taken && !slices.Contains(f.Names, name) {
		f.others[name] = column
	}
}

// numbers maps each name to its column.
func (f *Format) numbers() map[string]int {
	numbers := make(map[string]int, len(f.Names)+len(f.others))
	for name, column := range f.others {
		if column >= 0 {
			numbers[name] = column
		}
	}
	for column, name := range f.Names {
		numbers[name] = column
	}
	return numbers
}

// OtherColumns returns the names of the columns that a whole row leaves out.
func (f *Format) OtherColumns() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.others)), func(name string) bool {
		return f.others[name] >= 0 && f.others[name] < len(f.Names)
	})
}

// HasAll reports whether [Format.Column] knows all these names.
func (f *Format) HasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		_, ok := f.Column(name)
		return !ok
	})
}

// A learner is a parser whose format depends on a file's first lines.
type learner interface {
	// learn adds to the format what the current line shows of it.
	learn(f *Format)
}

// Learn completes the format from the first lines of its file.
func (f *Format) Learn(head []byte) {
	s := newProbe(f)
	s.learning = true
	l, learns := s.parser.(learner)
	var prefix prefixFields
	looked := 0
	for s.Reset(head); (learns || s.sections != nil || looked < sampleLines) && s.Next(); {
		if !s.fits {
			continue
		}
		if learns {
			l.learn(f)
		}
		looked++
		if looked <= sampleLines {
			prefix.cutAll(s.Record[:s.prefixLength()])
		}
	}
	if finisher, ok := s.parser.(interface{ finish(*Format) }); ok {
		finisher.finish(f)
	}
	for part, text := range prefix {
		if len(text) > 0 {
			f.alias(prefixNames[part], prefixColumn(part))
		}
	}
	if column, _ := f.Column("time"); column == prefixColumn(prefixTime) {
		f.Time, f.Yearless = column, yearlessLength(prefix[prefixTime]) > 0
	}
}

// prefixLength is how much of the line can be prefixes.
func (s *Scanner) prefixLength() int {
	if s.combined != nil {
		return s.combined.open
	}
	return cap(s.Record) - cap(s.body)
}
