package delimited

import "cmp"

// AppendField appends text as one field, quoted or escaped only where needed.
// TSV with neither cannot hold a tab or a line break, so they become \t, \n and
// \r, and exact is false.
func (d Dialect) AppendField(dst, text []byte) (out []byte, exact bool) {
	special := false
	for _, c := range text {
		if c == d.Delimiter || c == '\n' || c == '\r' || c != 0 && (c == d.Quote || c == d.Escape) {
			special = true
			break
		}
	}
	switch {
	case !special:
		return append(dst, text...), true
	case d.Escape != 0:
		return d.appendEscaped(dst, text), true
	case d.Quote != 0 || d.Delimiter != '\t':
		return appendQuoted(dst, text, cmp.Or(d.Quote, '"')), true
	}
	for _, c := range text {
		switch c {
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		case '\t':
			dst = append(dst, `\t`...)
		default:
			dst = append(dst, c)
		}
	}
	return dst, false
}

func appendQuoted(dst, text []byte, quote byte) []byte {
	dst = append(dst, quote)
	for _, c := range text {
		if c == quote {
			dst = append(dst, quote)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}

func (d Dialect) appendEscaped(dst, text []byte) []byte {
	if d.Escape == '\\' && string(text) == `\N` { // a database's null
		return append(dst, text...)
	}
	if d.Quote != 0 {
		dst = append(dst, d.Quote)
	}
	for _, c := range text {
		separates := d.Quote == 0 && (c == d.Delimiter || c == '\n' || c == '\r')
		if separates || c == d.Escape || c == d.Quote && c != 0 {
			dst = append(dst, d.Escape)
		}
		if separates && d.Escape == '\\' && c < ' ' {
			c = cmp.Or(escapeLetters[c], c)
		}
		dst = append(dst, c)
	}
	if d.Quote != 0 {
		dst = append(dst, d.Quote)
	}
	return dst
}

var escapeLetters = [' ']byte{'\n': 'n', '\r': 'r', '\t': 't'}
