package group

import (
	"sync"

	"github.com/mrbatch/mrbatch/internal/format/columnar"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/table"
)

// storedTypes has the type of each of the table's columns on which all files agree, being Parquet.
type storedTypes struct {
	mu    sync.Mutex
	names []string // nil before the first file
}

func (s *storedTypes) add(framing mr.Framing, columns int) {
	names := make([]string, columns)
	if file, ok := framing.(interface{ ParquetPicked() []*columnar.Column }); ok {
		for i, c := range file.ParquetPicked()[:columns] {
			if c.Kind != columnar.Document { // whose members are of any type
				names[i] = c.Type
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, earlier := range s.names {
		if names[i] != earlier {
			names[i] = ""
		}
	}
	s.names = names
}

func (s *storedTypes) of(column int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.names == nil {
		return ""
	}
	return s.names[column]
}

// outputTypes are those that the values need not show, for a format that has types.
func (q *query) outputTypes() (types []string) {
	for column, as := range q.types[:q.keys] {
		switch as {
		case 0:
			types = append(types, q.stored.of(column))
		case table.Text:
			types = append(types, "VARCHAR")
		default:
			types = append(types, "")
		}
	}
	for _, a := range q.aggregates {
		switch column := q.measures[a.measure].column; {
		case a.function == count, a.function == distinct:
			types = append(types, "BIGINT")
		case q.types[column] == table.Text && methods[a.function] != summed:
			types = append(types, q.stored.of(column))
		default:
			types = append(types, "")
		}
	}
	return types
}
