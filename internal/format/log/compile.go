package log

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Compile returns the format that an nginx log_format or an Apache LogFormat
// describes. text is the whole directive, or its quoted strings, or what they hold.
func Compile(text string) (*Format, error) {
	if name := strings.ToLower(strings.TrimSpace(text)); name == "combined" || name == "common" {
		return Combined(), nil
	}
	server, format, escapes, err := readDirective(text)
	if err != nil {
		return nil, err
	}
	// Apache's formats often end so, and a line has no end to match.
	format = strings.TrimRight(format, " \r\n")
	if strings.Contains(format, "\n") {
		return nil, errors.New("it writes a request on several lines, and a record is one line")
	}
	var pieces []piece
	if server == "nginx" || server == "" && nginxField().MatchString(format) {
		pieces = nginxPieces(format)
	} else if pieces, err = apachePieces(format); err != nil {
		return nil, err
	}
	b := newBuilder("the given format")
	if err := b.add(dialect{escapes: escapes}, pieces, nil); err != nil {
		return nil, err
	}
	f := b.finish()
	f.misfit.Reason = "the line does not fit --log-format"
	return f, nil
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// An argument is a word of a server's configuration.
type argument struct {
	text   string
	quoted bool
}

func (a argument) holdsFields() bool { return strings.ContainsAny(a.text, "$%") }

// readDirective returns the format string in text, and the server if text names it.
func readDirective(text string) (server, format string, escapes escaping, err error) {
	arguments, closed := splitArguments(text)
	if len(arguments) == 0 {
		return "", text, backslashes, nil
	}
	directive := strings.ToLower(arguments[0].text)
	switch directive {
	case "log_format":
		server, arguments = "nginx", arguments[1:]
	case "logformat", "customlog", "globallog":
		server, arguments = "apache", arguments[1:]
	case "log-format":
		return "", "", 0, errors.New("that is HAProxy's: its own HTTP and TCP formats need no flag, and --pattern reads any other")
	default:
		if !closed || !isQuotedFormat(text, arguments) {
			return "", unescapeArgument(strings.TrimSpace(text), `"`), backslashes, nil
		}
	}
	if !closed {
		return "", "", 0, errors.New("a quote in it never closes")
	}
	if directive == "customlog" || directive == "globallog" {
		arguments = arguments[min(1, len(arguments)):min(2, len(arguments))]
	}
	if len(arguments) > 1 && !arguments[0].holdsFields() && (server == "nginx" || !arguments[0].quoted) && !strings.HasPrefix(arguments[0].text, "escape=") {
		arguments = arguments[1:] // its name
	}
	if len(arguments) > 0 && strings.HasPrefix(arguments[0].text, "escape=") {
		i := slices.Index([]string{"escape=default", "escape=json", "escape=none"}, arguments[0].text)
		if i < 0 {
			return "", "", 0, fmt.Errorf("%s is not escape=default, json or none", arguments[0].text)
		}
		escapes, arguments = escaping(i), arguments[1:]
	}
	if n := len(arguments) - 1; n > 0 && server != "nginx" && !arguments[n].quoted && !arguments[n].holdsFields() {
		arguments = arguments[:n] // Apache's name for it
	}
	for _, a := range arguments {
		// The shell has taken the quotes away, and joining the words would lose their spaces.
		if len(arguments) > 1 && !slices.ContainsFunc(arguments, func(a argument) bool { return a.quoted && strings.Contains(a.text, " ") }) && !a.quoted {
			return "", "", 0, errors.New(`its format is not in quotes; if the shell took them, give "$(cat FILE)" for a file that holds the directive`)
		}
		format += a.text
	}
	return server, format, escapes, nil
}

// isQuotedFormat tells `'$a ' '$b';` and `"%h %b" name`, which are quoted as in a
// configuration, from `"$a" "$b"`, whose quotes are in the log.
func isQuotedFormat(text string, arguments []argument) bool {
	quoted := 0
	for _, a := range arguments {
		if a.quoted {
			quoted++
		} else if a.holdsFields() {
			return false
		}
	}
	first := strings.IndexAny(text, `"'`)
	return quoted == 1 || quoted > 1 && (text[first] == '\'' || strings.HasSuffix(strings.TrimSpace(text), ";"))
}

// splitArguments cuts text as both servers do, up to a semicolon that ends a word.
func splitArguments(text string) (arguments []argument, closed bool) {
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text) // Apache's long lines
	for {
		text = strings.TrimSpace(text)
		if text == "" || text[0] == ';' {
			return arguments, true
		}
		switch quote := text[0]; quote {
		case '#':
			_, text, _ = strings.Cut(text, "\n")
		case '"', '\'':
			end := 1
			for ; end < len(text) && text[end] != quote; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			if end >= len(text) {
				return append(arguments, argument{text, true}), false
			}
			arguments = append(arguments, argument{unescapeArgument(text[1:end], `"'`), true})
			text = text[end+1:]
		default:
			end := strings.IndexAny(text+" ", " \t\r\n")
			word := strings.TrimSuffix(text[:end], ";")
			arguments = append(arguments, argument{unescapeArgument(word, `"'`), false})
			text = text[len(word):]
		}
	}
}

func unescapeArgument(text, quotes string) string {
	pairs := []string{`\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r"}
	for _, quote := range quotes {
		pairs = append(pairs, `\`+string(quote), string(quote))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
