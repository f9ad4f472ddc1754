package friends

import "bytes"

// A syntax is one way of writing friendships down.
type syntax struct {
	// trim returns the part of a line that counts. It is empty for a blank line.
	trim func(line []byte) []byte
	// parse calls lists for each friend that a trimmed line gives to a person.
	// For a line it cannot use, it makes no call and returns the reason.
	parse func(line []byte, lists func(person, friend []byte)) (problem string)
}

var (
	listSyntax = syntax{bytes.TrimSpace, parseList}
	edgeSyntax = syntax{withoutComment, parseEdge}
)

// parseList reads "A:B,C,D".
func parseList(line []byte, lists func(person, friend []byte)) (problem string) {
	person, list, found := bytes.Cut(line, []byte(":"))
	switch person = bytes.TrimSpace(person); {
	case !found:
		return `no colon after a name; for lines like "A B", use --edges`
	case len(person) == 0:
		return "no name before the colon"
	case bytes.IndexByte(list, ':') >= 0:
		return "more than one colon"
	case bytes.IndexByte(list, ',') < 0 && bytes.ContainsAny(bytes.TrimSpace(list), ";|\t，、"):
		return "the friends are not separated by commas"
	}
	for len(list) > 0 {
		var friend []byte
		if friend, list = cutName(list, ','); len(friend) > 0 {
			lists(person, friend)
		}
	}
	return ""
}

// parseEdge reads "A B". A comma or a tab between the names lets them hold spaces.
func parseEdge(line []byte, lists func(person, friend []byte)) (problem string) {
	separator := byte(' ')
	if bytes.IndexByte(line, '\t') >= 0 {
		separator = '\t'
	} else if bytes.IndexByte(line, ',') >= 0 {
		separator = ','
	}
	a, rest := cutName(line, separator)
	b, rest := cutName(bytes.TrimSpace(rest), separator)
	switch {
	case len(a) == 0 || len(b) == 0:
		return "fewer than two names"
	case len(rest) > 0:
		return "more than two names"
	case isQuoted(a) || isQuoted(b):
		return "a name is in quotes, unlike those at the file's start; to read it as a table, give --delimiter"
	}
	lists(a, b)
	lists(b, a)
	return ""
}

// withoutComment trims line, and cuts it at a # that opens it or stands alone.
func withoutComment(line []byte) []byte {
	line = bytes.TrimSpace(line)
	for at := bytes.IndexByte(line, '#'); 0 <= at && at < len(line); at++ {
		if line[at] == '#' && (at == 0 || line[at-1] <= ' ' && (at+1 == len(line) || line[at+1] <= ' ')) {
			return bytes.TrimSpace(line[:at])
		}
	}
	return line
}

func cutName(text []byte, separator byte) (name, rest []byte) {
	if end := bytes.IndexByte(text, separator); end >= 0 {
		text, rest = text[:end], text[end+1:]
	}
	return bytes.TrimSpace(text), rest
}

func isQuoted(name []byte) bool { return name[0] == '"' && name[len(name)-1] == '"' }
