package expr

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/mrbatch/mrbatch/internal/query/types"
)

func formatFunctions() []function {
	const template = "template VARCHAR, value ANY?... -> VARCHAR"
	return []function{
		{"strftime", "time MOMENT, format VARCHAR -> VARCHAR", "A time as text, with C's directives. `%f` is microseconds, `%g` milliseconds, and `%-d` has no leading zero.", "strftime(DATE '2024-03-01', '%a %-d %b %Y')", builtResult(strftime)},
		{"strptime", "text VARCHAR, format VARCHAR -> TIMESTAMP", "The time in a text. With `%z` it is a TIMESTAMPTZ.", "strptime('01/03/2024 18:30', '%d/%m/%Y %H:%M')", strptime(false)},
		{"try_strptime", "text VARCHAR, format VARCHAR -> TIMESTAMP", "The same, but NULL if the text does not match.", "try_strptime('soon', '%Y')", strptime(true)},
		{"printf", template, "Values as text, with C's `%s`, `%d`, `%x`, `%f`, `%e` and `%g`, and their widths.", "printf('%s: %05.1f%%', 'rate', 2.5)", builtResult(printf)},
		{"format", template, "The same with `{}`, `{1}` or `{:.2f}`.", "format('{} of {:.2f}', 1, 2.5)", builtResult(format)},
	}
}

// timeFormat checks a format, and spells out the directives that DuckDB reads
// otherwise than C does. For printing, it cuts the format around each one that
// timefmt lacks. For parsing, it returns the formats that parseTime takes.
func timeFormat(format string, parsing bool) ([]string, error) {
	pieces := []string{""}
	for format != "" {
		n := 1
		if format[0] == '%' {
			n = 2 + btoi(strings.HasPrefix(format, "%-"))
			if n > len(format) || !strings.ContainsAny(format[n-1:n], "aAwudbhBmyYGHIpMSfgnzZjUWVcxXTF%") {
				return nil, fmt.Errorf("a format of times has no directive %s", format[:min(n, len(format))])
			}
		}
		text := format[:n]
		format = format[n:]
		switch {
		case text == "%c":
			text = "%Y-%m-%d %T"
		case text == "%x" || text == "%F":
			text = "%Y-%m-%d"
		case parsing && (text == "%g" || text == "%n"):
			text = "%f"
		case parsing && n == 3:
			text = "%" + text[2:]
		case !parsing && (text == "%g" || text == "%n" || text == "%z"):
			pieces, text = append(pieces, text, ""), ""
		}
		pieces[len(pieces)-1] += text
	}
	if parsing && strings.Contains(pieces[0], "%d") {
		pieces = append(pieces, strings.NewReplacer("%%", "%%", "%d", "%S", "%S", "%M", "%T", "%R:%M", "%X", "%R:%M").Replace(pieces[0]))
	}
	return pieces, nil
}

func (c *call) timeFormat(parsing bool) []string {
	return remember(c, c.str(1), func(format string) []string {
		pieces, err := timeFormat(format, parsing)
		if err != nil {
			c.fail("%v", err)
		}
		return pieces
	})
}

func strftime(c *call) {
	t := c.time(0)
	for _, piece := range c.timeFormat(false) {
		switch piece {
		case "%g":
			c.buf = timefmt.AppendFormat(c.buf, t, "%f")
			c.buf = c.buf[:len(c.buf)-3]
		case "%n":
			c.buf = timefmt.AppendFormat(c.buf, t, "%f000")
		case "%z":
			c.buf = bytes.TrimSuffix(timefmt.AppendFormat(c.buf, t, "%:z"), []byte(":00"))
		default:
			c.buf = timefmt.AppendFormat(c.buf, t, piece)
		}
	}
}

// parseTime parses by the first format. timefmt takes February 30 for a day in
// March, so the second, which reads the day as seconds, shows what was written.
func parseTime(text string, formats []string) (time.Time, bool) {
	t, err := timefmt.Parse(text, formats[0])
	if err != nil || t.Day() > 3 || len(formats) == 1 {
		return t, err == nil
	}
	written, err := timefmt.Parse(text, formats[1])
	return t, err != nil || written.Second() <= 28
}

func strptime(try bool) impl {
	return intResult(func(c *call) int64 {
		t, ok := parseTime(strings.TrimSpace(c.str(0)), c.timeFormat(true))
		switch {
		case ok:
		case try:
			c.null()
		default:
			c.fail("%s does not match %s (try_strptime would give NULL)", Const(c.value(0)), Const(c.value(1)))
		}
		return t.UnixMicro()
	}).bound(func(e *Expr) (*Expr, error) {
		format := e.Args[1].Value.Str
		if strings.Contains(format, "%z") {
			e.Type = types.TimestampTZ.Type()
		}
		if strings.Contains(format, "%Z") {
			return nil, fmt.Errorf("%s cannot read the name of a zone (%%Z); use %%z, or AT TIME ZONE", e.Name)
		}
		_, err := timeFormat(format, true)
		return e, err
	})
}

func printf(c *call) {
	rest := c.str(0)
	for k := 1; ; {
		text, after, found := strings.Cut(rest, "%")
		c.write(text)
		if !found {
			return
		}
		end := len(after) - len(strings.TrimLeft(after, "+- #.0123456789")) + 1
		if end > len(after) {
			c.fail("the template ends inside a directive")
		}
		if after[0] == '%' {
			c.write("%")
		} else {
			c.writeFormatted(k, after[:end])
			k++
		}
		rest = after[end:]
	}
}

func format(c *call) {
	rest := c.str(0)
	for k := 1; rest != ""; {
		if rest[0] != '{' || strings.HasPrefix(rest, "{{") {
			c.write(rest[:1])
			rest = rest[1+btoi(strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}")):]
			continue
		}
		field, after, closed := strings.Cut(rest[1:], "}")
		position, directive, _ := strings.Cut(field, ":")
		if position != "" {
			n, err := strconv.Atoi(position)
			k, closed = n+1, closed && err == nil
		}
		if !closed {
			c.fail("the template has a malformed {}")
		}
		if directive == "" || directive[len(directive)-1] <= '9' {
			directive += "s"
		}
		c.writeFormatted(k, strings.Replace(strings.TrimPrefix(directive, ">"), "<", "-", 1))
		k, rest = k+1, after
	}
}

// writeFormatted writes argument k by a directive of C without its %.
func (c *call) writeFormatted(k int, directive string) {
	if k < 1 || !c.has(k) {
		c.fail("the template needs more values")
	}
	v, spec, verb := c.value(k), directive[:len(directive)-1], directive[len(directive)-1:]
	switch {
	case strings.Trim(spec, "+- #.0123456789") != "" || len(spec) > 8:
		c.fail("the directive %s is not supported", directive)
	case verb == "s":
		c.buf = fmt.Appendf(c.buf, "%"+directive, types.AppendText(nil, v, c.zone()))
	case strings.ContainsAny(verb, "dixXob") && v.Type.IsInteger() && v.Int.IsInt64():
		c.buf = fmt.Appendf(c.buf, "%"+strings.Replace(directive, "i", "d", 1), v.Int64())
	case strings.ContainsAny(verb, "feEgG") && v.Type.IsNumeric():
		if !strings.Contains(spec, ".") {
			spec += ".6"
		}
		v, _ = types.Convert(v, types.Double.Type(), nil)
		c.buf = fmt.Appendf(c.buf, "%"+spec+verb, v.Float)
	default:
		c.fail("the directive %s does not take %s", directive, Const(v))
	}
	c.limit(len(c.buf))
}
