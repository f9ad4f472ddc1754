package expr

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

// parser reads the little SQL that examples and cases are written in, since
// the real parser belongs to a package above this one. Operators of one
// expression have no precedence: they apply from the left.
type parser struct {
	tokens []string
	// leaf, if set, replaces each typed constant.
	leaf func(*Expr) *Expr
}

var token = regexp.MustCompile(`'(?:[^']|'')*'|\d[\d.]*(?:e-?\d+)?|DECIMAL\(\d+,\d+\)(?:\[\])?|[A-Z]+\[\]|(?:NOT )?(?:I?LIKE|IN\b)|\w+|::|[-+*/%<>=!~&|^]+|\S`)

func parse(text string, leaf func(*Expr) *Expr) (e *Expr, err error) {
	defer catch(&err)
	p := parser{token.FindAllString(text, -1), leaf}
	e = p.expr()
	if len(p.tokens) > 0 {
		panic("cannot parse " + text)
	}
	return e, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		fail(err)
	}
	return v
}

func (p *parser) next() string {
	t := p.tokens[0]
	p.tokens = p.tokens[1:]
	return t
}

func (p *parser) take(t string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == t
	if found {
		p.next()
	}
	return found
}

func (p *parser) list(closing string) (list []*Expr) {
	for !p.take(closing) {
		list = append(list, p.expr())
		_ = p.take(",") || p.take(":")
	}
	return list
}

func (p *parser) expr() *Expr {
	e := p.operand()
	words := map[string]string{"LIKE": "~~", "NOT LIKE": "!~~", "ILIKE": "~~*", "NOT ILIKE": "!~~*", "GLOB": "~~~"}
	for len(p.tokens) > 0 && !strings.ContainsAny(p.tokens[0][:1], ",:)]}") {
		switch op := p.next(); op {
		case "AND":
			e = And(must(Condition(e)), must(Condition(p.operand())))
		case "OR":
			e = Or(must(Condition(e)), must(Condition(p.operand())))
		case "IN", "NOT IN":
			p.next()
			e = must(In(e, p.list(")")...))
			if op != "IN" {
				e = Not(e)
			}
		default:
			e = must(Call(cmp.Or(words[op], op), e, p.operand()))
		}
	}
	return e
}

func (p *parser) operand() *Expr {
	e := p.primary()
	for {
		if p.leaf != nil && e.isConst() && !e.Literal {
			e = p.leaf(e)
		}
		switch {
		case p.take("::"):
			e = must(Cast(e, must(types.Parse(p.next()))))
		case p.take("["):
			e = must(Call("array_extract", e, p.list("]")[0]))
		default:
			return e
		}
	}
}

func (p *parser) primary() *Expr {
	switch t := p.next(); {
	case t[0] == '\'':
		return Literal(types.TextValue(strings.ReplaceAll(t[1:len(t)-1], "''", "'")))
	case t == "-" && unicode.IsDigit(rune(p.tokens[0][0])):
		return must(Number("-" + p.next()))
	case unicode.IsDigit(rune(t[0])):
		return must(Number(t))
	case t == "NULL":
		return Null(types.Type{})
	case t == "true" || t == "false":
		return Bool(t == "true")
	case t == "(":
		return p.list(")")[0]
	case t == "[":
		return must(Call("list_value", p.list("]")...))
	case t == "{":
		var names []string
		var values []*Expr
		for pair := range slices.Chunk(p.list("}"), 2) {
			names, values = append(names, pair[0].Value.Str), append(values, pair[1])
		}
		return must(Struct(names, values))
	case p.take("("):
		return must(Call(t, p.list(")")...))
	case t == "-":
		return must(Call(t, p.operand()))
	default:
		return must(Cast(p.primary(), must(types.Parse(t))))
	}
}
