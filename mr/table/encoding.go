package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mrbatch/mrbatch/internal/format/byteset"
	"github.com/mrbatch/mrbatch/mr"
)

const byteOrderMark = "\xef\xbb\xbf"

// seemsUTF8 judges text by the stretch that starts at its first byte beyond ASCII.
// That tells an encoding, at far less cost than checking all of it.
func seemsUTF8(text []byte) bool {
	const stretch = 4096
	text = text[byteset.ASCIILength(text):]
	end := min(len(text), stretch)
	for limit := min(len(text), stretch+utf8.UTFMax); end < limit && !utf8.RuneStart(text[end]); {
		end++
	}
	return utf8.Valid(text[:end])
}

// checkUTF8 warns if what the job uses of the row is not UTF-8.
func (r *Row) checkUTF8() {
	invalid := func(text []byte) bool { return !utf8.Valid(text) }
	if r.source.table.Copied && invalid(r.raw) || slices.ContainsFunc(r.texts, invalid) {
		r.checksUTF8 = false
		r.warn(notUTF8 + ", so its bytes pass through as they are; " + nameEncoding)
	}
}

const (
	notUTF8      = "it is not valid UTF-8"
	nameEncoding = "name its encoding with --encoding, such as windows-1252 or gbk"
)

// A columnError is one that the file would not have given for other columns.
type columnError struct{ error }

func (e columnError) Unwrap() error { return e.error }

// AboutColumns lets a command line point to a command that lists them.
func (columnError) AboutColumns() {}

// explain adds what else is known to the reason why a file's layout was not learnt.
func (s *source) explain(err error, file mr.File, head []byte) error {
	if errors.Is(err, mr.ErrShortHead) {
		return err
	}
	if s.Format != Log {
		err = adviseOnEncoding(err, head)
	}
	if above := linesAboveJSON(head); s.isDelimited() && above > 0 {
		return fmt.Errorf("%w; if it is JSON from line %d on, give --skip %d", err, above+1, above)
	}
	bare := &Table{Options: s.table.Options}
	bare.Where = nil
	if bare.newSource(file, nil).learn(newSample(head)) == nil {
		return columnError{err}
	}
	return err
}

func adviseOnEncoding(err error, head []byte) error {
	text := newSample(head).lines()
	switch zeros := bytes.Count(text, []byte{0}); {
	case len(text)/3 < zeros && zeros < len(text)*2/3:
		return fmt.Errorf("%w; it could be UTF-16: give --encoding utf-16le or utf-16be", err)
	case !seemsUTF8(text):
		return fmt.Errorf("%w; %s: %s", err, notUTF8, nameEncoding)
	}
	return err
}
