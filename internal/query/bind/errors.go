package bind

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sqlc-dev/darkwing/ast"

	"github.com/mrbatch/mrbatch/internal/suggest"
)

// An Error is a problem at a place in a query. Its text shows the line, and a
// caret under the place.
type Error struct {
	Err error
	// Mistake says that the query is at fault. It is false when the catalog
	// failed, and Err is then the catalog's error.
	Mistake bool
	// Line and Column count from 1. They are 0 if the place is the whole query.
	Line, Column int

	excerpt string
}

func (e *Error) Error() string { return e.Err.Error() + e.excerpt }
func (e *Error) Unwrap() error { return e.Err }

// QueryExcerpt is the end of the error's text, from the line break before the query's line.
func (e *Error) QueryExcerpt() string { return e.excerpt }

// nowhere is the offset of a problem with no one place.
const nowhere = -1

func newError(query string, offset int, err error) *Error {
	e := &Error{Err: err, Mistake: true}
	if offset < 0 {
		return e
	}
	offset = min(offset, len(strings.TrimRightFunc(query, unicode.IsSpace)))
	before := query[strings.LastIndexByte(query[:offset], '\n')+1 : offset]
	after, _, _ := strings.Cut(query[offset:], "\n")
	e.Line = 1 + strings.Count(query[:offset], "\n")
	e.Column = 1 + utf8.RuneCountInString(before)

	const margin = 50
	left, right := []rune(printable(before)), []rune(strings.TrimRight(printable(after), " "))
	if len(left) > margin {
		left = append([]rune("..."), left[len(left)-margin:]...)
	}
	if len(right) > margin {
		right = append(right[:margin], []rune("...")...)
	}
	label := fmt.Sprintf("line %d: ", e.Line)
	e.excerpt = "\n" + label + string(left) + string(right) + "\n" + strings.Repeat(" ", len(label)+len(left)) + "^"
	return e
}

// printable makes a space of each tab or control character, so that the caret lines up.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// failAt stops binding. Bind recovers the panic, as go/parser does, which
// spares the recursive code an error result at every step.
func (s *source) failAt(offset int, format string, args ...any) {
	panic(newError(s.text, offset, fmt.Errorf(format, args...)))
}

func (s *source) fail(at ast.Node, format string, args ...any) {
	s.failAt(position(at), format, args...)
}

// refuseIf refuses a feature that the parser accepts and the engine lacks.
func (s *source) refuseIf(used bool, at ast.Node, feature string) {
	if used {
		s.fail(at, "%s is not supported", feature)
	}
}

// position returns where a node begins. Nodes that the parser made up have no
// place of their own, and take a child's.
func position(n ast.Node) int {
	if n == nil {
		return nowhere
	}
	if n.Pos() >= 0 && n.End() > n.Pos() {
		return n.Pos()
	}
	for _, child := range n.Children() {
		if offset := position(child); offset != nowhere {
			return offset
		}
	}
	return nowhere
}

// didYouMean returns the end of a message about an unknown name.
func didYouMean(name string, known []string) string {
	if near, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("; did you mean %s?", quoteName(near))
	}
	return ""
}
