package jobtest

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A Table is rows of text under names. It is saved and read back with the
// standard library alone.
type Table struct {
	Names []string
	Rows  [][]string
}

// A Saving is a way to save a table: as JSON Lines, or with a delimiter.
type Saving struct {
	Delimiter rune // zero for JSON Lines
	CRLF      bool
}

// Pick returns one of the choices.
func Pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// AnySaving returns a way in which any text can be saved.
func AnySaving(random *rand.Rand) Saving {
	return Saving{Pick(random, ',', ',', ';', '|', 0), random.IntN(4) == 0}
}

// AwkwardText returns one of a few texts, some of which need quoting or escapes.
func AwkwardText(random *rand.Rand) string {
	if random.IntN(4) > 0 {
		return Pick(random, "a", "ab", "b", "7", "007", "tide", "é")
	}
	return Pick(random, "", "", "a,b", "a;b", `5" pipe`, "two\nlines", "a\x01", `back\slash`, strings.Repeat("long", 12))
}

// Save returns the table as a file. JSON leaves blanks out, except in the first row.
func (t Table) Save(as Saving) string {
	var file strings.Builder
	if as.Delimiter != 0 {
		var line bytes.Buffer
		w := csv.NewWriter(&line)
		w.Comma = as.Delimiter
		for _, row := range slices.Concat([][]string{t.Names}, t.Rows) {
			_ = w.Write(row) // a Buffer never fails
			// The writer's own UseCRLF would change the line breaks inside fields too.
			if w.Flush(); as.CRLF {
				line.Truncate(line.Len() - 1)
				line.WriteString("\r\n")
			}
			file.Write(line.Next(line.Len()))
		}
		return file.String()
	}
	for i, row := range t.Rows {
		var members []string
		for column, text := range row {
			if value, _ := json.Marshal(text); text != "" || i == 0 {
				members = append(members, fmt.Sprintf("%q:%s", t.Names[column], value))
			}
		}
		fmt.Fprintf(&file, "{%s}\n", strings.Join(members, ","))
	}
	return file.String()
}

// ReadRows reads the parts of an output, whose columns must have those names.
func ReadRows(parts []string, as Saving, names []string) (rows [][]string, err error) {
	for _, part := range parts {
		if as.Delimiter == 0 {
			if rows, err = appendObjects(rows, part, names); err != nil {
				return nil, err
			}
			continue
		}
		r := csv.NewReader(strings.NewReader(part))
		r.Comma = as.Delimiter
		records, err := r.ReadAll()
		if err != nil {
			return nil, err
		}
		if len(records) == 0 || !slices.Equal(records[0], names) {
			return nil, fmt.Errorf("%.100q does not open with the header %q", part, names)
		}
		rows = append(rows, records[1:]...)
	}
	return rows, nil
}

func appendObjects(rows [][]string, text string, names []string) ([][]string, error) {
	for line := range strings.Lines(text) {
		var object map[string]string
		if err := json.Unmarshal([]byte(line), &object); err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		var row []string
		for _, name := range names {
			row = append(row, object[name])
			delete(object, name)
		}
		if rows = append(rows, row); len(object) > 0 {
			return nil, fmt.Errorf("%q has members other than %q", line, names)
		}
	}
	return rows, nil
}

// Difference describes the first row that differs, or is empty.
func Difference(got, want [][]string) string {
	for i := range min(len(got), len(want)) {
		if !slices.Equal(got[i], want[i]) {
			return fmt.Sprintf("row %d is %.80q, want %.80q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Sprintf("%d rows, want %d", len(got), len(want))
	}
	return ""
}

// AnyNumber returns a number, from the everyday to the very long and the very far from 1.
func AnyNumber(random *rand.Rand) string {
	digits := func(most int) string {
		text := make([]byte, 1+random.IntN(most))
		for i := range text {
			text[i] = "01234567899990"[random.IntN(14)]
		}
		return string(text)
	}
	sign := Pick(random, "", "", "-", "+")
	switch random.IntN(12) {
	case 0:
		return sign + digits(21) + "." + digits(21)
	case 1:
		return sign + digits(90)
	case 2:
		return fmt.Sprintf("%s%se%d", sign, digits(4), random.IntN(801)-400)
	case 3:
		return fmt.Sprintf("%s%s.%sE%+d", sign, digits(2), digits(17), random.IntN(41)-20)
	case 4:
		return sign + Pick(random, "9999999999999999999", "9223372036854775807", "0.999999999999999999", "0.0000005", "0", "0.00")
	case 5, 6, 7:
		return sign + digits(2) + "." + digits(2)
	}
	return sign + digits(2)
}
