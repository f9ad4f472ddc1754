package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/format/delimited"
	"github.com/mrbatch/mrbatch/mr"
)

// describedColumns are the most that are listed.
const describedColumns = 1000

// Describe says how a file with this head would be read, for a person: its format,
// header and columns, and the flags that overrule each choice. The wording may
// change. Text from the file holds no control characters. The head is as for an
// [mr.FrameFunc], and the error may be [mr.ErrShortHead].
func (o *Options) Describe(file mr.File, head []byte) (string, error) {
	if file.Parquet != nil {
		return o.describeParquet(file)
	}
	s, err := o.learnEveryColumn(file, newSample(head))
	if errors.Is(err, mr.ErrShortHead) {
		return "", err
	} else if err != nil {
		return "", adviseOnEncoding(err, head)
	}
	if s.Format == 0 {
		return "it has no rows\n", nil
	}
	summaries, rows := s.summarize(newSample(head))

	var text strings.Builder
	writeAligned(&text, s.choices())
	text.WriteString("\n")
	lines := [][]string{{"#", "column", "type", "first values"}}
	for i, summary := range summaries {
		position, name := strconv.Itoa(i+1), "-"
		if s.Format == JSONL {
			position, name = "-", plainOrQuoted(s.columns[i].name)
		} else if i < len(s.Names) {
			name = plainOrQuoted(s.Names[i])
		}
		lines = append(lines, []string{position, name, summary.kind(), strings.Join(summary.examples, ", ")})
	}
	writeAligned(&text, lines)
	if more := s.Width - len(summaries); more > 0 {
		fmt.Fprintf(&text, "and %s more\n", countOf(more, "column"))
	}
	if newSample(head).cut {
		fmt.Fprintf(&text, "\nThat is from the first %s.\n", countOf(rows, "row"))
	}
	for i, note := range s.describedNotes(head) {
		if i == 0 && !newSample(head).cut {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "note: %s\n", note)
	}
	return text.String(), nil
}

// learnEveryColumn returns the source that a job would have if it named every column.
func (o *Options) learnEveryColumn(file mr.File, head sample) (*source, error) {
	learn := func(header HeaderRule, columns []column) (*source, error) {
		t := &Table{Options: *o}
		t.Where, t.Header = nil, header
		s := t.newSource(file, columns)
		return s, s.learn(head)
	}
	header := cmp.Or(o.Header, LikelyHeader)
	s, err := learn(header, nil)
	if err == nil && s.couldHaveHeader {
		header = WithHeader
		s, err = learn(header, nil)
	}
	if err != nil || s.Format == 0 {
		return s, err
	}
	var columns []column
	for i := range s.Width {
		c := column{name: strconv.Itoa(i + 1)}
		if s.Format == Log {
			c.name = s.Names[i]
		}
		columns = append(columns, c)
	}
	if s.Format == JSONL {
		columns = nil
		for _, path := range s.everyPath {
			columns = append(columns, column{name: path})
		}
	}
	s, err = learn(header, columns[:min(len(columns), describedColumns)])
	s.table.Header = o.Header
	return s, err
}

// choices returns a line for each: what it is of, what was chosen, and the flag.
func (s *source) choices() (lines [][]string) {
	add := func(what, chosen, flag string) { lines = append(lines, []string{what, chosen, flag}) }
	format, flag, loneCR := s.formatName()
	add("format", format, flag)
	if loneCR {
		add("line ends", "CR", "")
	}
	if s.isDelimited() {
		add("delimiter", characterName(s.dialect.Delimiter), "--delimiter")
		add("quote", characterName(s.dialect.Quote), "--quote")
		add("escape", characterName(s.dialect.Escape), "--escape")
		add("decimal", decimalName(s.decimal), "--decimal, --thousands")
	}
	if s.isDelimited() || s.Format == Fields {
		header := "none"
		if s.Header != nil {
			header = fmt.Sprint("line ", max(s.headerLine, s.above.told+1))
		}
		if s.Header != nil && s.table.Header == 0 {
			header += ", if a column is given by name"
		}
		add("header", header, "--header, --no-header")
	}
	var skipped []string
	for i, n := range []int{s.above.told, s.above.comments, s.above.titles} {
		if n > 0 {
			skipped = append(skipped, countOf(n, []string{"line", "comment", "title"}[i]))
		}
	}
	add("skipped", cmp.Or(strings.Join(skipped, ", "), "nothing"), "--skip, --comment")
	return lines
}

func (s *source) formatName() (name, flag string, loneCR bool) {
	const logFlags = "--log-format, --pattern, --input-format"
	inner := s.reader
	if outer, ok := inner.(crReader); ok {
		inner, loneCR = outer.reader, true
	}
	if outer, ok := inner.(commentReader); ok {
		inner = outer.reader
	}
	name, flag = [...]string{CSV: "CSV", TSV: "TSV", JSONL: "JSON Lines", Log: "a log", Fields: "fields between blanks"}[s.Format], "--input-format"
	switch r := inner.(type) {
	case *objectReader:
		name = "JSON objects, told by their braces"
		if r.inArray {
			name = "a JSON array of objects"
		}
	case *prefixedJSONReader:
		name, flag = "JSON Lines behind prefixes", logFlags
	case *logReader:
		name, flag = r.format.Title, logFlags
	}
	return name, flag, loneCR
}

func characterName(c byte) string {
	names := map[byte]string{0: "none", delimited.NoDelimiter: "none", '\t': "tab", ' ': "space", ',': "comma", ';': "semicolon", '"': `"`, '\\': `\`}
	return cmp.Or(names[c], plainOrQuoted(string(rune(c))))
}

func decimalName(mark byte) string {
	return cmp.Or(map[byte]string{'.': "point", ',': "comma"}[mark], "point or comma")
}

func (s *source) describedNotes(head []byte) []string {
	// The choices have said what was skipped.
	notes := slices.DeleteFunc(s.notes, func(note string) bool { return strings.HasPrefix(note, "skipped ") })
	notes = append(notes, s.sampled.warnings...)
	if s.Format != Log && !seemsUTF8(newSample(head).lines()) {
		notes = append(notes, notUTF8+"; "+nameEncoding)
	}
	if s.sampled.bad > 0 {
		notes = append(notes, fmt.Sprintf("%s; the first: %s", countOf(s.sampled.bad, "bad record"), s.sampled.firstBad))
	}
	for i, note := range notes {
		notes[i] = printable(note)
	}
	return notes
}

func printable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

// writeAligned writes cells in columns.
func writeAligned(text *strings.Builder, lines [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		_, _ = io.WriteString(w, strings.Join(cells, "\t")+"\n") // a Builder cannot fail
	}
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}
