package table

import (
	"cmp"

	"github.com/mrbatch/mrbatch/internal/format/clock"
	"github.com/mrbatch/mrbatch/internal/format/decimal"
)

// fileValues is how one file writes its values.
type fileValues struct {
	decimal byte
	doubt   string // the warning to give once a number is read
}

// learnValues sets fileValues, once the file's layout is known.
func (s *source) learnValues(head sample) error {
	s.decimal = '.'
	if !s.isDelimited() {
		return nil
	}
	s.noteNumbersAsTimes(head)
	s.decimal = cmp.Or(s.table.Decimal, '.')
	if s.table.Decimal == 0 && s.Delimiter == ';' {
		s.chooseDecimal(head)
	}
	return nil
}

func (s *source) noteNumbersAsTimes(head sample) {
	const mostRows = 40
	for i, as := range s.Types {
		if !as.IsTime() {
			continue
		}
		var texts []string
		for row := range s.sampleRows(head) {
			texts = append(texts, string(row.texts[i]))
			if len(texts) == mostRows {
				break
			}
		}
		s.noteSerialDates(i, texts)
		s.noteYears(i, texts)
	}
}

// noteSerialDates warns of a time column that holds a spreadsheet's day numbers,
// which are also Unix seconds.
func (s *source) noteSerialDates(i int, texts []string) {
	const year1982, year2064 = 30000, 60000
	example := ""
	for _, text := range texts {
		if text == "" {
			continue
		}
		if days, _ := decimal.Parse([]byte(text), '.'); days.Float64() < year1982 || days.Float64() > year2064 {
			return
		}
		example = text
	}
	if example != "" {
		s.notef("%s: reading %s as Unix seconds, on 1970-01-01; if it is a spreadsheet's day number, save the dates as 2024-03-01", s.columns[i].name, example)
	}
}

// noteYears warns of a time column whose only numbers are such as 2024 and 202403.
// Under Day each of those is a bad record instead.
func (s *source) noteYears(i int, texts []string) {
	example := ""
	for _, text := range texts {
		if clock.IsYearOrMonth([]byte(text)) {
			example = text
		} else if _, isNumber := decimal.Parse([]byte(text), '.'); isNumber {
			return
		}
	}
	if example != "" && s.Types[i] != Day {
		s.notef("%s: reading %s as Unix seconds, in 1970; if it is a year or a month, write dates as 2024-03-01", s.columns[i].name, example)
	}
}
