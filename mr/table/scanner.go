package table

import "github.com/mrbatch/mrbatch/mr"

// A reader is one file's format, as it was learnt. Tasks share it.
type reader interface {
	// States and Scan find the ends of records, as in [mr.Framing].
	States() int
	Scan(state int, data []byte) (next, first, last int)
	// newScanner returns a scanner that fills r.
	newScanner(r *Row) scanner
}

// A scanner cuts one task's chunks into rows.
type scanner interface {
	// reset starts on a chunk of whole records.
	reset(chunk []byte)
	// next moves to the chunk's next good record, and sets the Row's raw and texts.
	// It rejects bad records on the way, adds all to the Row's records, and stops
	// once the Row has failed.
	next() bool
	// fields does the work of [Row.Fields], in a slice of Width blanks.
	fields(blanks [][]byte) (fields [][]byte, whole bool)
}

func (s *source) Skip() int   { return s.skip }
func (s *source) States() int { return s.reader.States() }

func (s *source) Scan(state int, data []byte) (next, first, last int) {
	return s.reader.Scan(state, data)
}

// blankReader reads a file that holds only white space.
type blankReader struct{ mr.Framing }

func (b blankReader) newScanner(*Row) scanner        { return b }
func (blankReader) reset([]byte)                     {}
func (blankReader) next() bool                       { return false }
func (blankReader) fields([][]byte) ([][]byte, bool) { return nil, true }
