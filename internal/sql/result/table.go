package result

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/engine/schedule"
	"github.com/mrbatch/mrbatch/internal/query/exec"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

const (
	// measuredBytes is how much of a result sets the widths of its columns.
	measuredBytes = 128 << 10
	// frameLines are those of a screen that rows cannot have: the heading, the count and the prompts.
	frameLines = 7
	gap        = "  "
	narrowest  = 12
)

// A table aligns rows. It gets them one batch at a time, in order.
type table struct {
	formatter
	screenWidth, mostRows int // or 0
	right                 []bool
	waiting               [][]string // the heading and the first rows, until they are measured
	bytes                 int
	widths                []int
	shown, total          int
}

func (w *Writer) writeTable(q *exec.Query, s *schedule.Session) error {
	t := &table{formatter: formatter{zone: q.Env.Zone}, screenWidth: w.Screen.Width}
	if w.Screen.Height > 0 {
		t.mostRows = max(w.Screen.Height-frameLines, 1)
	}
	var names, kinds []string
	for i, c := range q.Plan.Root.Columns() {
		kind := strings.ToLower(c.Type.String())
		if c.Type.Kind == types.TimestampTZ {
			kind = "timestamptz"
		}
		names, kinds, t.right = append(names, t.cell(w.names[i])), append(kinds, t.cell(kind)), append(t.right, c.Type.IsNumeric())
	}
	t.waiting = [][]string{names, kinds}
	err := q.Execute(s, &exec.Consumer{Ordered: true, Sinks: w.Sinks(), Open: func(worker *exec.Worker, _ exec.Push) (exec.Operator, error) {
		return exec.Operator{Push: func(b *vector.Batch) error {
			err := worker.AwaitTurn()
			if err == nil {
				t.add(worker.Task.Rows()[0], b)
			}
			return err
		}}, nil
	}})
	if err != nil {
		return err
	}
	return s.Run(&schedule.Step{Name: "table", Sinks: w.Sinks(), Run: func(task *schedule.Task) error {
		t.finish(task.Rows()[0])
		return nil
	}}, false)
}

func (t *table) add(out *output.Rows, b *vector.Batch) {
	t.total += b.Len()
	for _, i := range b.Rows() {
		if t.shown == t.mostRows && t.mostRows > 0 {
			return
		}
		t.shown++
		row := make([]string, len(b.Cols))
		for c, v := range b.Cols {
			row[c] = t.cell(t.textOf(v, int(i)))
			t.bytes += len(row[c]) + 16
		}
		t.waiting = append(t.waiting, row)
		if t.bytes > measuredBytes {
			t.flush(out)
		}
	}
}

// cell returns a copy of text that has no control characters, and is no longer than a screen could show.
func (t *table) cell(text string) string {
	var shown strings.Builder
	for i := 0; i < len(text) && (t.screenWidth == 0 || i <= utf8.UTFMax*t.screenWidth); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError && size == 1 {
			shown.WriteString(strings.Trim(strconv.Quote(text[i:i+size]), `"`))
		} else {
			shown.WriteRune(r)
		}
		i += size
	}
	return shown.String()
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	return 1
}

func textWidth(text string) (n int) {
	for _, r := range text {
		n += runeWidth(r)
	}
	return n
}

// measure sets the widths. To fit a screen it narrows the widest columns that are not numbers.
func (t *table) measure() {
	t.widths = make([]int, len(t.right))
	total := -len(gap)
	for c := range t.widths {
		for _, row := range t.waiting {
			t.widths[c] = max(t.widths[c], textWidth(row[c]))
		}
		total += t.widths[c] + len(gap)
	}
	for ; t.screenWidth > 0 && total > t.screenWidth; total-- {
		widest, most := -1, narrowest
		for c, w := range t.widths {
			if w > most && !t.right[c] {
				widest, most = c, w
			}
		}
		if widest < 0 {
			break
		}
		t.widths[widest]--
	}
	var rule []string
	for _, w := range t.widths {
		rule = append(rule, strings.Repeat("-", w))
	}
	t.waiting = slices.Insert(t.waiting, 2, rule)
}

func (t *table) flush(out *output.Rows) {
	heading := 0
	if t.widths == nil {
		t.measure()
		heading = 3
	}
	for i, row := range t.waiting {
		if line := t.align(row); i < heading {
			out.Raw(append(line, '\n'))
		} else {
			out.Line(line, '\n')
		}
	}
	t.waiting = t.waiting[:0]
}

func (t *table) align(row []string) []byte {
	line := t.line[:0]
	for c, cell := range row {
		if t.screenWidth > 0 && !t.right[c] {
			cell = shorten(cell, t.widths[c])
		}
		padding := strings.Repeat(" ", max(t.widths[c]-textWidth(cell), 0))
		if t.right[c] {
			line = append(append(line, padding...), cell...)
		} else {
			line = append(append(line, cell...), padding...)
		}
		line = append(line, gap...)
	}
	t.line = line
	return bytes.TrimRight(line, " ")
}

func shorten(text string, most int) string {
	if textWidth(text) <= most {
		return text
	}
	used := 0
	for i, r := range text {
		used += runeWidth(r)
		if used >= most {
			return text[:i] + "…"
		}
	}
	return text
}

func (t *table) finish(out *output.Rows) {
	t.flush(out)
	if left := t.total - t.shown; left > 0 {
		out.Raw(fmt.Appendf(nil, "(%d of %d rows are left out; --format table shows all)\n", left, t.total))
	}
}
