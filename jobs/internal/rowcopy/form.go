package rowcopy

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/format/jsonstring"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

type syntax uint8

const (
	byEngine  syntax = iota // field by field, in the format that --format names
	delimited               // like a CSV or TSV input
	objects                 // JSON Lines, written here so that values keep their types
	logLines
)

// A Style is how rows are written, whatever their columns.
type Style struct {
	syntax      syntax
	like        *table.Layout // the file that is imitated, or nil
	crlf        bool
	quotesEmpty bool // so that an empty string differs from NULL
	typed       bool // the format has types
}

// Style returns the style that --format names, or else that of the source's first
// file. A log stays a log only if the job takes [AnyLines], and Parquet becomes CSV.
func (s *Source) Style(cfg *mr.Config, lines Lines) Style {
	if cfg.Format == mr.JSONL {
		return Style{syntax: objects}
	}
	if cfg.Format != 0 || cfg.OutputFormat != nil || s.Table.First() == nil {
		return Style{typed: output.IsColumnar(cfg.OutputFormat)}
	}
	style := Style{syntax: delimited, like: s.Table.First(), crlf: s.crlf}
	switch {
	case style.like.Format == table.Parquet:
		style.like, style.quotesEmpty = s.asCSV, true
	case style.like.Format == table.JSONL:
		style.syntax = objects
	case style.like.Format == table.Log && lines == AnyLines:
		style.syntax = logLines
	case style.like.Format == table.Log:
		return Style{}
	}
	return style
}

// takesLines reports whether lines of the file have the output's syntax.
func (s Style) takesLines(file *table.Layout, lines Lines) bool {
	if s.syntax == objects {
		return file.Format == table.JSONL && lines == AnyLines
	}
	return s.like != nil && s.like.SameSyntax(file)
}

func (s Style) lineEnd() string {
	if s.crlf {
		return "\r\n"
	}
	return "\n"
}

// A Form is a style, and the output's columns.
type Form struct {
	style Style
	names []string
	lines Lines

	// Only for a format that has types, for each column:
	origins    [][]Origin
	hasStrings []bool // its input tells text from numbers

	// Only for JSON:
	members []byte // `,"name":` for each column
	starts  []int  // of each in members, and then the end
	taken   func() map[string]bool
}

// NewForm takes over names, and fills the blank ones in with their positions.
// JSON's names are made to differ, too.
func NewForm(style Style, lines Lines, names []string) *Form {
	f := &Form{style: style, names: nameBlanks(names), lines: lines}
	if style.syntax != objects {
		return f
	}
	f.starts = make([]int, 1, len(names)+1)
	for _, name := range Distinct(f.names) {
		f.members = appendMemberName(f.members, []byte(name))
		f.starts = append(f.starts, len(f.members))
	}
	f.taken = sync.OnceValue(func() map[string]bool { // few inputs have extras
		taken := make(map[string]bool, len(f.names))
		for _, name := range f.names {
			taken[name] = true
		}
		return taken
	})
	return f
}

// nameBlanks calls the columns that have no name c1, c2... by their positions, in place.
func nameBlanks(names []string) []string {
	for i, name := range names {
		if strings.TrimSpace(name) == "" {
			names[i] = "c" + strconv.Itoa(i+1)
		}
	}
	return names
}

// Distinct adds _2, _3... to each name that an earlier one has, in place.
func Distinct(names []string) []string {
	lastSuffix := make(map[string]int, len(names)) // of each name that is taken
	for i, name := range names {
		n := lastSuffix[name]
		for lastSuffix[names[i]] > 0 {
			n++
			names[i] = name + "_" + strconv.Itoa(n)
		}
		lastSuffix[name] = n
		lastSuffix[names[i]] = 1
	}
	return names
}

// NameBytes is how much the columns' names and separators add to a row.
func (f *Form) NameBytes() int { return len(f.members) + len(f.names) }

func (f *Form) member(column int) []byte { return f.members[f.starts[column]:f.starts[column+1]] }

func appendMemberName(dst, name []byte) []byte {
	return append(jsonstring.Append(append(dst, `,"`...), name), `":`...)
}

// Header is the job's [mr.Header]. An output that imitates a file has one if
// that file has.
func (f *Form) Header() mr.Header {
	header := mr.Header{Columns: f.names, Types: f.types()}
	like := f.style.like
	switch {
	case f.style.syntax == objects:
		return mr.Header{}
	case like == nil || like.Header == nil:
		return header
	case f.lines == AnyLines:
		header.Raw = bytes.Clone(bytes.TrimRight(like.Header, "\r\n"))
	default:
		for i, name := range f.names {
			if i > 0 {
				header.Raw = append(header.Raw, like.Delimiter)
			}
			header.Raw, _ = like.AppendField(header.Raw, []byte(name))
		}
	}
	header.Raw = append(header.Raw, f.style.lineEnd()...)
	return header
}
