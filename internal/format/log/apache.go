package log

import (
	"fmt"
	"strings"
)

// apacheField is a percent sign, modifiers that choose a request or some statuses,
// an argument in braces, and a letter.
var apacheField = lazyPattern(`^%[!<>,\d]*(?:\{([^}]*)\})?[!<>,\d]*(\^t[io]|[A-Za-z%])`)

// apacheLetters names Apache's fields, after nginx's variables where it has them.
var apacheLetters = map[string]string{
	"h": "remote_host", "a": "remote_addr", "{c}a": "peer_addr", "{c}h": "peer_host", "A": "server_addr",
	"l": "ident", "u": "remote_user", "v": "server_name", "V": "host",
	"p": "server_port", "{canonical}p": "server_port", "{local}p": "local_port", "{remote}p": "remote_port",
	"r": "request", "m": "request_method", "U": "uri", "q": "args", "H": "server_protocol", "s": "status",
	"b": "body_bytes_sent", "B": "body_bytes_sent", "O": "bytes_sent", "I": "bytes_received", "S": "bytes_transferred",
	"T": "request_time", "{s}T": "request_time", "{ms}T": "request_time_ms", "{us}T": "request_time_us", "D": "request_time_us",
	"P": "pid", "{pid}P": "pid", "{tid}P": "tid", "{hextid}P": "tid",
	"f": "filename", "k": "keepalives", "L": "log_id", "{c}L": "connection_log_id", "R": "handler", "X": "connection_status",
}

// apacheVariables are those of them that nginx lacks.
var apacheVariables = map[string]variable{
	"remote_host": {"client", 0, clientsKind}, "peer_addr": {"client", 1, hostKind}, "peer_host": {"client", 1, hostKind},
	"ident": {kind: wordKind}, "local_port": {kind: numberKind}, "bytes_transferred": {kind: numberKind},
	"request_time_ms": {kind: numberKind}, "request_time_us": {kind: numberKind}, "keepalives": {kind: numberKind},
	"tid": {kind: wordKind}, "log_id": {kind: wordKind}, "handler": {kind: wordKind}, "connection_status": {kind: wordKind},
}

// apachePrefixes open the name of a field whose argument is a header or the like.
var apachePrefixes = map[string]string{
	"i": "http_", "o": "sent_http_", "C": "cookie_", "^ti": "trailer_", "^to": "sent_trailer_", "e": "", "n": "", "x": "", "c": "ssl_",
}

func apachePieces(format string) (pieces []piece, err error) {
	for {
		at := strings.IndexByte(format, '%')
		if at < 0 {
			return joinTimes(appendText(pieces, format)), nil
		}
		pieces, format = appendText(pieces, format[:at]), format[at:]
		match := apacheField().FindStringSubmatch(format)
		if match == nil {
			return nil, fmt.Errorf("%.12q is not one of Apache's fields", format)
		}
		format = format[len(match[0]):]
		switch argument, letter := match[1], match[2]; letter {
		case "%":
			pieces = appendText(pieces, "%")
		case "t":
			pieces = append(pieces, apacheTime(argument)...)
		default:
			field, ok := apachePiece(argument, letter)
			if !ok {
				return nil, fmt.Errorf("%s is not one of Apache's fields", match[0])
			}
			if letter == "s" && !strings.Contains(match[0], ">") {
				field.ownName, field.rank = "original_status", 1
			}
			pieces = append(pieces, field)
		}
	}
}

func apachePiece(argument, letter string) (field piece, ok bool) {
	name, ok := apacheLetters[letter]
	if argument != "" {
		name, ok = apacheLetters["{"+argument+"}"+letter]
	}
	if prefix, takesName := apachePrefixes[letter]; takesName && argument != "" {
		name, ok = prefix+strings.ReplaceAll(strings.ToLower(argument), "-", "_"), true
	}
	known, own := apacheVariables[name]
	if !own {
		known = nginxVariable(name)
	}
	return piece{ownName: name, variable: known}, ok
}

func apacheTime(argument string) []piece {
	field := piece{ownName: "time", variable: variable{"time", 0, formattedKind}}
	if rest, ok := strings.CutPrefix(argument, "end"); ok && (rest == "" || rest[0] == ':') {
		field.ownName, field.rank, argument = "end_time", 1, strings.TrimPrefix(rest, ":")
	} else if rest, ok := strings.CutPrefix(argument, "begin"); ok {
		argument = strings.TrimPrefix(rest, ":")
	}
	switch argument {
	case "":
		field.kind = logTimeKind
		return []piece{{text: "["}, field, {text: "]"}}
	case "sec", "%s":
		field.kind, field.layout = unixKind, "unix"
	case "msec":
		field.kind, field.layout = unixKind, "unix_ms"
	case "usec":
		field.kind, field.layout = unixKind, "unix_us"
	case "msec_frac", "usec_frac":
		field.layout = "%f"
	default:
		field.layout = argument
	}
	return []piece{field}
}

// joinTimes makes one time of its parts, as in %{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t.
// A part that has no date, such as the time of day alone, is text.
func joinTimes(pieces []piece) (joined []piece) {
	for i := 0; i < len(pieces); i++ {
		field := pieces[i]
		if field.layout == "unix" && i+2 < len(pieces) && pieces[i+1].text == "." && pieces[i+2].layout == "%f" {
			i += 2
		}
		for field.kind == formattedKind {
			next, between := i+1, ""
			if next < len(pieces) && !pieces[next].isField() {
				next, between = next+1, strings.ReplaceAll(pieces[next].text, "%", "%%")
			}
			if next >= len(pieces) || pieces[next].kind != formattedKind || pieces[next].ownName != field.ownName || hasDate(field.layout) && hasDate(pieces[next].layout) {
				break
			}
			field.layout, i = field.layout+between+pieces[next].layout, next
		}
		if field.kind == formattedKind && !hasDate(field.layout) {
			field = piece{ownName: field.ownName + "_text"}
		}
		joined = append(joined, field)
	}
	return joined
}

var dateDirective = lazyPattern(`%[-_0]?[YyFDxc]`)

func hasDate(layout string) bool { return dateDirective().MatchString(layout) }
