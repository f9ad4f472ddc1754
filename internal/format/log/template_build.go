package log

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrbatch/mrbatch/internal/format/clock"
)

// A piece is a field of a format string, or else plain text.
type piece struct {
	text string
	variable
	// ownName is what the format string calls the field.
	ownName string
	layout  string // of a time, for [clock.NewFormat]
}

// A variable is what is known of a field.
type variable struct {
	// column is the usual name that it gets, unless another field has a better
	// claim: one with a lower rank.
	column string
	rank   int
	kind   kind
}

func (p piece) isField() bool { return p.ownName != "" }

// A builder makes one format of some templates. Their columns are matched by name.
type builder struct {
	format    *Format
	templates []*template
	columns   []map[string]source // of each template
	hidden    []string            // names that a whole row leaves out
	aliases   [][2]string         // a second name, and the column's
}

func newBuilder(title string) *builder { return &builder{format: newFormat(title, nil)} }

// add adds a template. A line may end before any field of optional.
func (b *builder) add(d dialect, pieces, optional []piece) error {
	t := &template{dialect: d}
	var fields []piece
	before := &t.lead
	for _, p := range joinNeighbours(slices.Concat(pieces, optional)) {
		if !p.isField() {
			*before = append(*before, p.text...)
			continue
		}
		fields = append(fields, p)
		next := step{kind: p.kind, quoted: strings.HasSuffix(string(*before), `"`), spaces: p.spaces()}
		if p.layout != "" {
			layout, err := clock.NewFormat(p.layout)
			if err != nil {
				return fmt.Errorf("the time %s: %w", p.layout, err)
			}
			next.layout = layout
		}
		t.steps = append(t.steps, next)
		before = &t.steps[len(t.steps)-1].after
	}
	if len(fields) == 0 {
		return errors.New("it has no fields, such as nginx's $status or Apache's %>s")
	}
	t.required = len(fields)
	for _, p := range optional {
		if p.isField() {
			t.required--
		}
	}
	t.settleSteps()
	b.templates, b.columns = append(b.templates, t), append(b.columns, b.name(t, fields))
	for i := range t.steps {
		t.steps[i].chooseShortcut()
	}
	return nil
}

func (t *template) settleSteps() {
	spaced := false // some field may hold the spaces that would end it
	for i := range t.steps {
		s := &t.steps[i]
		s.quoted = s.quoted && len(s.after) > 0 && s.after[0] == '"'
		s.loose = s.kind == textKind && len(s.after) == 0 && spaced
		spaced = spaced || s.kind == textKind && string(s.after) == " "
		if len(s.after) == 0 && i+1 < len(t.steps) {
			s.openers = "/" + string(t.steps[i+1].after[:min(1, len(t.steps[i+1].after))]) // the path may be empty
		}
		if s.kind == decodedKind && len(s.after) == 0 {
			s.kind = pathKind // at a line's end, more words are more fields
		}
		// Where no blank ends a field, it can hold one without shifting the others.
		if (s.kind == wordKind || s.kind.isPath()) && i > 0 && len(s.after) > 0 && s.after[0] != ' ' && !slices.Contains(t.steps[i-1].after, ' ') {
			s.kind = textKind
		}
	}
}

func (p piece) spaces() int {
	if p.kind == logTimeKind {
		return 1
	}
	return strings.Count(p.layout, " ")
}

// joinNeighbours makes one field of those with nothing between them, unless the
// second is a path, which shows where it starts.
func joinNeighbours(pieces []piece) (joined []piece) {
	for _, p := range pieces {
		n := len(joined) - 1
		switch {
		case n < 0 || !p.isField() || !joined[n].isField() || p.kind.isPath():
			joined = append(joined, p)
		case p.kind == queryKind && joined[n].kind.isPath():
			joined[n] = piece{ownName: "url", variable: variable{"url", 1, joined[n].kind}}
		case p.kind == queryKind && joined[n].kind == queryKind:
			joined[n] = p
		default:
			joined[n] = piece{ownName: joined[n].ownName + "_" + p.ownName}
		}
	}
	return joined
}

// name gives each field its column, and returns where each column comes from.
func (b *builder) name(t *template, fields []piece) map[string]source {
	owners := map[string]int{}
	for i, p := range fields {
		if owner, taken := owners[p.column]; p.column != "" && (!taken || p.rank < fields[owner].rank) {
			owners[p.column] = i
		}
	}
	columns := map[string]source{}
	give := func(name string, step int, view view) {
		if _, taken := columns[name]; taken {
			return
		}
		columns[name] = source{step, view}
		if !slices.Contains(b.format.Names, name) {
			b.format.Names = append(b.format.Names, name)
		}
	}
	claimed := func(name string) bool {
		_, ok := owners[name]
		return ok
	}
	for i, p := range fields {
		switch owns := p.column != "" && owners[p.column] == i; {
		case !owns || claimed("request") && slices.Contains(requestColumns, p.column):
			name := p.ownName
			if claimed(name) || slices.Contains(requestColumns, name) {
				name += "_2"
			}
			give(name, i, asWritten)
			continue
		case p.column == "request":
			for j, name := range requestColumns {
				give(name, i, requestMethod+view(j))
			}
			columns["request"], b.hidden = source{i, asWritten}, append(b.hidden, "request")
		case p.column == "url" && !claimed("path"):
			give("url", i, asWritten)
			give("path", i, urlPath)
		case p.column == "path" && !claimed("url") && claimed("query"):
			give("url", i, withQuery)
			give("path", i, asWritten)
		default:
			t.steps[i].isTime = p.column == "time"
			give(p.column, i, map[string]view{"time": timeText, "status": status, "client": firstAddress}[p.column])
		}
		b.aliases = append(b.aliases, [2]string{p.ownName, p.column})
	}
	if i := slices.IndexFunc(fields, func(p piece) bool { return strings.HasSuffix(p.ownName, "x_forwarded_for") }); i >= 0 && !claimed("client") {
		columns["client"], b.hidden = source{i, firstAddress}, append(b.hidden, "client")
	}
	return columns
}

var requestColumns = []string{"method", "url", "path", "protocol"}

func (b *builder) finish() *Format {
	f := b.format
	f.columns = len(f.Names)
	names := slices.Clone(f.Names)
	for _, name := range b.hidden {
		if !slices.Contains(names, name) {
			f.addOther(name)
			names = append(names, name)
		}
	}
	for _, alias := range b.aliases {
		f.alias(alias[0], slices.Index(names, alias[1]))
	}
	for i, t := range b.templates {
		for column, name := range names {
			from, ok := b.columns[i][name]
			if !ok {
				from.step = None
			}
			if from.view == timeText {
				f.Time = column
			}
			t.sources = append(t.sources, from)
		}
	}
	f.newParser = func(s *Scanner) parser { return newTemplateParser(s, b.templates) }
	return f
}
