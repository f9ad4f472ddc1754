package bind

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sqlc-dev/darkwing/ast"
	"github.com/sqlc-dev/darkwing/lexer"
	"github.com/sqlc-dev/darkwing/parser"
	"github.com/sqlc-dev/darkwing/token"

	"github.com/mrbatch/mrbatch/internal/suggest"
)

// The limits of a query's text. The parser takes about 3 KiB for each token of
// a statement, so the items of long lists are parsed one at a time, and only
// the other tokens count against maxStatementTokens.
const (
	MaxLength          = 256 << 10
	maxTokens          = 50_000
	maxStatementTokens = 5_000
	maxNesting         = 100
	maxCubeTerms       = 12

	longList = 100 // tokens
)

// arrow stands for -> while parsing. The grammar reads -> as a lambda, which
// binds so loosely that a->'b' = 1 would be a->('b' = 1).
const arrow = "~>"

// A source is the text of a query.
type source struct {
	text string
	// lists holds the rows of each long IN or VALUES list, by the offset of the
	// constant that the parser saw in its place. An IN list is one row.
	lists map[int][][]ast.Expr
}

// A span is a run of tokens.
type span []token.Token

func (s *source) parse() []ast.Stmt {
	if len(s.text) > MaxLength {
		s.failAt(nowhere, "the query has %d bytes, and the limit is %d; put long lists in a file and read it as a table", len(s.text), MaxLength)
	}
	if !utf8.ValidString(s.text) {
		s.failAt(nowhere, "the query is not UTF-8")
	}
	s.text = strings.TrimPrefix(s.text, "\uFEFF")
	masked := []byte(s.text)
	s.mask(masked)
	statements, err := parser.Parse(context.Background(), strings.NewReader(string(masked)))
	if err != nil {
		s.syntaxError(err, 0)
	}
	return statements
}

// mask changes a copy of the text into what the parser is to see. Offsets stay the same.
func (s *source) mask(masked []byte) {
	tokens, err := lexer.Tokenize(s.text)
	if err != nil {
		return // the parser reports this itself, before it takes any memory
	}
	tokens = slices.DeleteFunc(tokens, func(t token.Token) bool { return t.Kind == token.Comment || t.Kind == token.EndOfInput })
	s.checkTokens(tokens, masked)
	s.liftLists(tokens, masked)
}

func is(t token.Token, word string) bool { return strings.EqualFold(t.Text, word) }

// nesting returns by how much a token changes the depth of brackets.
func nesting(t token.Token) int {
	switch t.Text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// checkTokens applies the limits, and refuses what the parser would drop in silence.
func (s *source) checkTokens(tokens span, masked []byte) {
	if len(tokens) > maxTokens {
		s.failAt(tokens[maxTokens].Span.Start, "the query has more than %d words and symbols; put long lists in a file and read it as a table", maxTokens)
	}
	depth, cases := 0, 0
	for i, t := range tokens {
		depth = max(0, depth+nesting(t))
		switch {
		case is(t, "case"):
			cases++
		case is(t, "end"):
			cases = max(0, cases-1)
		case t.Text == "->":
			copy(masked[t.Span.Start:], arrow)
		case t.Text == arrow:
			s.failAt(t.Span.Start, "the operator %s is not supported", arrow)
		case is(t, "cube") && len(tokens[i+1:].group().items()) > maxCubeTerms:
			s.failAt(t.Span.Start, "CUBE takes at most %d terms", maxCubeTerms)
		case is(t, "explain") && (i == 0 || tokens[i-1].Text == ";"):
			s.checkExplainOptions(tokens[i+1:])
		}
		if depth+cases > maxNesting {
			s.failAt(t.Span.Start, "the query nests more than %d deep", maxNesting)
		}
	}
}

func (s *source) checkExplainOptions(rest span) {
	if len(rest) > 0 && (is(rest[0], "analyze") || is(rest[0], "analyse")) {
		rest = rest[1:]
	}
	options := rest.group()
	if len(options) > 0 && !options[:1].hasQuery() && (len(options) > 1 || !is(options[0], "analyze")) {
		s.failAt(options[0].Span.Start, "options of EXPLAIN are not supported")
	}
}

// group returns the tokens inside the parentheses with which t begins, if it does.
func (t span) group() span {
	if len(t) == 0 || t[0].Text != "(" {
		return nil
	}
	depth := 0
	for i := range t {
		depth += nesting(t[i])
		if depth == 0 && t[i].Text == ")" {
			return t[1:i]
		}
		if depth == 0 {
			break
		}
	}
	return nil
}

// items splits t at the commas outside brackets. A last comma is allowed.
func (t span) items() []span {
	var items []span
	depth, start := 0, 0
	for i := range t {
		depth += nesting(t[i])
		if depth == 0 && t[i].Text == "," {
			items = append(items, t[start:i])
			start = i + 1
		}
	}
	if start < len(t) {
		items = append(items, t[start:])
	}
	return items
}

func (t span) hasQuery() bool {
	return slices.ContainsFunc(t, func(t token.Token) bool {
		return is(t, "select") || is(t, "from") || is(t, "values") || is(t, "with") || is(t, "over")
	})
}

// liftLists parses the long lists, and masks each as a list of one constant.
func (s *source) liftLists(tokens span, masked []byte) {
	s.lists = map[int][][]ast.Expr{}
	count := 0
	for i := 0; i < len(tokens); i++ {
		count++
		if count > maxStatementTokens {
			s.failAt(tokens[i].Span.Start, "the query has more than %d words and symbols outside IN and VALUES lists", maxStatementTokens)
		}
		if !is(tokens[i], "in") && !is(tokens[i], "values") {
			continue
		}
		rows, whole := listRows(tokens[i+1:], is(tokens[i], "values"))
		if rows == nil {
			continue
		}
		start, end := whole[1].Span.Start, whole[len(whole)-1].Span.Start
		for _, row := range rows {
			parsed := make([]ast.Expr, len(row))
			for j, item := range row {
				parsed[j] = s.parseItem(item, masked)
			}
			s.lists[start] = append(s.lists[start], parsed)
		}
		copy(masked[start:end], "0"+strings.Repeat(" ", end-start))
		i += len(whole)
	}
}

// listRows returns the items and the extent of a long list of short items at
// the start of t, or nil.
func listRows(t span, manyRows bool) (rows [][]span, whole span) {
	for next := 0; ; next = len(whole) + 1 {
		group := t[next:].group()
		if len(group) == 0 {
			break
		}
		items := group.items()
		if slices.ContainsFunc(items, func(item span) bool { return len(item) == 0 || len(item) > longList || item.hasQuery() }) {
			return nil, nil
		}
		rows, whole = append(rows, items), t[:next+len(group)+2]
		if !manyRows || len(whole) == len(t) || t[len(whole)].Text != "," {
			break
		}
	}
	if len(whole) < longList {
		return nil, nil
	}
	return rows, whole
}

func (s *source) parseItem(item span, masked []byte) ast.Expr {
	start, end := item[0].Span.Start, min(item[len(item)-1].Span.End, len(masked))
	e, err := parser.ParseExpr(context.Background(), string(masked[start:end]))
	if err != nil {
		s.syntaxError(err, start)
	}
	// An item is short, so its start serves as the place of all its parts.
	inspect(e, func(n ast.Node) bool {
		if spanned, ok := n.(interface{ SetSpan(ast.Span) }); ok {
			spanned.SetSpan(ast.Span{Start: start, End: end})
		}
		return true
	})
	return e
}

// rows returns the rows of a list as they were written.
func (s *source) rows(parsed [][]ast.Expr) [][]ast.Expr {
	if len(parsed) == 1 && len(parsed[0]) == 1 && s.lists[parsed[0][0].Pos()] != nil {
		return s.lists[parsed[0][0].Pos()]
	}
	return parsed
}

func (s *source) inList(e *ast.OperatorExpression) []ast.Expr {
	return s.rows([][]ast.Expr{e.Operands[1:]})[0]
}

func (s *source) syntaxError(err error, base int) {
	var syntax *parser.Error
	if !errors.As(err, &syntax) {
		s.failAt(nowhere, "cannot parse the query: %w", err)
	}
	if syntax.Offset < 0 {
		s.failAt(nowhere, "%s", syntax.Msg)
	}
	offset := min(base+syntax.Offset, len(s.text))
	s.failAt(offset, "%s%s", strings.Replace(syntax.Msg, arrow, "->", 1), keywordHint(s.text, offset))
}

// keywordHint looks for a misspelt keyword at a syntax error, or just before
// it, where the parser will have taken it for an alias.
func keywordHint(text string, offset int) string {
	keywords := strings.Fields("SELECT FROM WHERE GROUP ORDER HAVING LIMIT OFFSET JOIN UNION DISTINCT QUALIFY BETWEEN PARTITION DESCRIBE EXPLAIN")
	before, after := strings.Fields(text[:offset]), strings.Fields(text[offset:])
	for _, word := range slices.Concat(before[max(0, len(before)-1):], after[:min(1, len(after))]) {
		if token.IsKeyword(word) || len(word) < 4 {
			continue
		}
		if near, ok := suggest.Nearest(word, keywords); ok && !strings.EqualFold(word, near+"s") {
			return "; did you mean " + near + "?"
		}
	}
	if len(after) > 0 && token.Categories(strings.TrimRight(after[0], ",)")).Has(token.KeywordReserved) {
		return "; a column with a keyword's name needs double quotes"
	}
	return ""
}

// inspect calls visit for n and, while it returns true, for the nodes below.
func inspect(n ast.Node, visit func(ast.Node) bool) {
	if visit(n) {
		for _, child := range n.Children() {
			inspect(child, visit)
		}
	}
}

// firstWord returns the token with which a statement begins.
func (s *source) firstWord(statement ast.Stmt) token.Token {
	tokens, _ := lexer.Tokenize(s.text) // the text has been parsed
	for _, t := range tokens {
		if t.Span.Start >= statement.Pos() && t.Kind != token.Comment && t.Kind != token.Terminator {
			return t
		}
	}
	return token.Token{}
}
