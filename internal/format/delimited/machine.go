package delimited

// MaxComment is the longest [Dialect.Comment].
const MaxComment = 8

// The states of a machine.
const (
	recordStart = iota
	fieldStart  // or just after a closing quote
	bareText
	quotedText
	bareEscape
	quotedEscape
	commentText
	commentMark // plus how many of its bytes were seen, less one

	// endsRecord is added to the state that follows a record's last byte.
	endsRecord = 16
)

// A machine frames any dialect, by looking each byte up in a table.
type machine struct {
	states int
	next   [2 * endsRecord][256]uint8
}

func newMachine(d Dialect) *machine {
	m := &machine{states: commentMark + max(len(d.Comment)-1, 0)}
	for state := range uint8(m.states) {
		for c := range 256 {
			m.next[state][c] = d.step(state, byte(c))
		}
	}
	m.next[endsRecord] = m.next[recordStart]
	return m
}

// step is the grammar.
func (d Dialect) step(state uint8, c byte) uint8 {
	if state != recordStart && state < commentMark {
		return d.stepInLine(state, c)
	}
	seen := max(int(state)-commentMark+1, 0)
	if seen < len(d.Comment) && c == d.Comment[seen] {
		if seen+1 == len(d.Comment) {
			return commentText
		}
		return uint8(commentMark + seen)
	}
	// What began like a comment is a record's text after all.
	state = fieldStart
	for i := range seen {
		state = d.stepInLine(state, d.Comment[i])
	}
	return d.stepInLine(state, c)
}

func (d Dialect) stepInLine(state uint8, c byte) uint8 {
	isQuote, isEscape := c != 0 && c == d.Quote, c != 0 && c == d.Escape
	switch {
	case state == bareEscape:
		return bareText
	case state == quotedText && isEscape:
		return quotedEscape
	case state == quotedText && isQuote:
		return fieldStart
	case state == quotedText, state == quotedEscape:
		return quotedText
	case c == '\n':
		return recordStart + endsRecord
	case state == commentText:
		return commentText
	case isEscape:
		return bareEscape
	case c == d.Delimiter, state == fieldStart && c == ' ' && d.Padded:
		return fieldStart
	case state == fieldStart && isQuote:
		return quotedText
	}
	return bareText
}

func (m *machine) States() int { return m.states }

func (m *machine) Scan(state int, data []byte) (next, first, last int) {
	first, last = -1, -1
	current := uint8(state)
	for i, c := range data {
		current = m.next[current%(2*endsRecord)][c]
		if current == endsRecord {
			last = i + 1
			if first < 0 {
				first = last
			}
		}
	}
	return int(current % endsRecord), first, last
}
