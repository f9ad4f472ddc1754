package result

import (
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/internal/engine/output"
	"github.com/mrbatch/mrbatch/internal/query/types"
	"github.com/mrbatch/mrbatch/internal/query/vector"
)

// A formatter writes the rows of one worker.
type formatter struct {
	format     Format
	zone       *time.Location
	text, line []byte
}

func (f *formatter) row(out *output.Rows, columns []*vector.Vector, i int) {
	switch {
	case f.format == plain:
		out.Line(vector.Bytes(columns[0].Strs[i]), '\n')
	case f.format == Markdown:
		f.line = append(f.line[:0], '|')
		for _, v := range columns {
			f.line = append(appendMarkdown(append(f.line, ' '), f.textOf(v, i)), " |"...)
		}
		out.Line(f.line, '\n')
	case len(columns) == 1 && columns[0].IsNull(i) && f.format != JSONL:
		out.Line(nil, '\n') // as "" would be empty text
	default:
		for _, v := range columns {
			f.field(out, v, i)
		}
		out.End()
	}
}

// textOf returns a value as it prints, until the next call.
func (f *formatter) textOf(v *vector.Vector, i int) string {
	if v.Type.Kind == types.Varchar && !v.IsNull(i) {
		return v.Strs[i]
	}
	f.text = types.AppendText(f.text[:0], v.Value(i), f.zone)
	return vector.View(f.text)
}

func (f *formatter) field(out *output.Rows, v *vector.Vector, i int) {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		out.Blank()
	case kind >= types.TinyInt && kind <= types.BigInt:
		out.Int(v.Ints[i])
	case f.format == JSONL && kind != types.Varchar:
		f.text = types.AppendJSON(f.text[:0], v.Value(i), f.zone)
		out.Number(f.text)
	case kind <= types.Double || kind >= types.Date && kind <= types.TimestampTZ:
		out.Number(vector.Bytes(f.textOf(v, i))) // which needs no quotes
	default:
		if text := f.textOf(v, i); text != "" || f.format == TSV {
			out.Text(vector.Bytes(text))
		} else {
			out.Number(vector.Bytes(`""`))
		}
	}
}

func markdownHeader(names []string) []byte {
	line := []byte("|")
	for _, name := range names {
		line = append(appendMarkdown(append(line, ' '), name), " |"...)
	}
	return append(line, "\n|"+strings.Repeat(" --- |", len(names))+"\n"...)
}

// appendMarkdown appends text so that it stays text, in one cell.
func appendMarkdown(dst []byte, text string) []byte {
	isWord := func(i int) bool { return i >= 0 && i < len(text) && (text[i]|0x20-'a' < 26 || text[i]-'0' <= 9) }
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			dst = append(dst, "<br>"...)
		case c < ' ' || c == 0x7f:
			dst = append(dst, ' ')
		case c == '_' && isWord(i-1) && isWord(i+1):
			dst = append(dst, c)
		case strings.IndexByte("\\|*_`[]<>&~$", c) >= 0:
			dst = append(dst, '\\', c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
