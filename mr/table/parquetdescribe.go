package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mrbatch/mrbatch/internal/engine/input"
	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/mr"
)

func (o *Options) describeParquet(file mr.File) (string, error) {
	t := &Table{Options: *o}
	t.Where = nil
	s := t.newSource(file, nil)
	if err := s.openParquet(file); err != nil {
		return "", err
	}
	p := s.parquet
	lines, more := [][]string{{"#", "column", "type", "first values"}}, 0
	var add func(position, path string, c *columnar.Column, pick columnar.Pick)
	add = func(position, path string, c *columnar.Column, pick columnar.Pick) {
		if len(p.picks) == describedColumns {
			more++
			return
		}
		s.columns, p.picks, p.picked = append(s.columns, wholeName(path)), append(p.picks, pick), append(p.picked, c)
		if c.Kind != columnar.Struct {
			lines = append(lines, []string{position, plainOrQuoted(path), printable(c.Type)})
			return
		}
		lines = append(lines, []string{position, plainOrQuoted(path), "STRUCT"})
		for i := range c.Fields {
			steps := append(pick.Path[:len(pick.Path):len(pick.Path)], columnar.Step{Field: i}) //nolint:gocritic // a copy
			add("-", path+"."+c.Fields[i].Name, &c.Fields[i], columnar.Pick{Column: pick.Column, Path: steps})
		}
	}
	for i := range p.file.Columns() {
		add(strconv.Itoa(i+1), s.Names[i], &p.file.Columns()[i], columnar.Pick{Column: i})
	}
	s.Types = make([]Type, len(s.columns))
	// One column at a time, so that a wide file needs no more memory than a narrow one.
	for i := range s.columns {
		var summary columnSummary
		err := s.sampleParquet(input.Opened(file.Parquet), []int{i}, func(r *Row) {
			if !r.Blank(i) {
				summary.addExample(r, i)
			}
		})
		if _, short := errors.AsType[*mr.MemoryError](err); short {
			summary.examples = append(summary.examples, "(a larger -S would show them)")
		} else if err != nil {
			return "", err
		}
		lines[i+1] = append(lines[i+1], strings.Join(summary.examples, ", "))
	}

	var rows int64
	for i := range p.file.RowGroups() {
		rows += p.file.RowGroup(i).Rows
	}
	var text strings.Builder
	writeAligned(&text, [][]string{{"format", "Parquet"}, {"rows", fmt.Sprintf("%d, in %s", rows, countOf(p.file.RowGroups(), "row group"))}})
	text.WriteString("\n")
	writeAligned(&text, lines)
	if more > 0 {
		fmt.Fprintf(&text, "and %s more\n", countOf(more, "column"))
	}
	return text.String(), nil
}
