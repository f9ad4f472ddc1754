package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/mr/internal/shellquote"
	"github.com/mrbatch/mrbatch/mr/tool/internal/human"
	"github.com/mrbatch/mrbatch/mr/tool/internal/terminal"
)

//go:embed style.css
var style string

// markup is trusted HTML. Only a constant becomes one without a conversion.
type markup string

// A page is HTML being written. html/template is not used, because it would
// keep every method of every type in the program, and the program's size comes
// out of the memory cap.
type page struct{ *bufio.Writer }

// printf escapes every argument that is not a number. Each must stand in an
// element's text or in a quoted attribute that holds no URL, style or script.
func (p page) printf(format markup, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64:
		default:
			args[i] = html.EscapeString(terminal.Printable(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(p, string(format)+"\n", args...)
}

// HTMLOpening starts what WriteHTML writes.
const HTMLOpening = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
`

// WriteHTML writes the run as one page, with no script and no outside request.
func (r *Run) WriteHTML(w io.Writer) error {
	p := page{bufio.NewWriter(w)}
	p.printf(HTMLOpening+`<title>%s: %s</title>`, r.Name, r.outcome())
	fmt.Fprintf(p, "<style>\n%s</style>\n", style)

	p.printf(`<h1>%s <span>%s</span></h1>`, r.Name, r.outcome())
	p.printf(`<p class="command"><code>%s</code><br>%s</p>`, commandLine(r.Args), r.Started.Format(time.RFC1123))
	if r.Err != nil {
		p.printf(`<p class="note error"><b>Failed:</b> %s</p>`, r.Err)
	}
	for _, warning := range r.Warnings {
		p.printf(`<p class="note"><b>Warning:</b> %s</p>`, warning)
	}
	if advice := r.advice(); advice != "" {
		p.printf(`<p class="note"><b>Advice:</b> %s</p>`, advice)
	}
	p.printf(`<dl class="totals">`)
	for _, total := range r.totals() {
		p.printf(`<div><dt>%s</dt><dd>%s</dd></div>`, total.name, total.value)
	}
	p.printf(`</dl>`)

	r.drawTimeline(p)
	r.drawHistory(p)
	r.drawParts(p)
	if len(r.Stages) > 0 {
		p.table("Stages", r.stages())
	}
	r.listBadRecords(p)
	p.printf(`<div class="columns">`)
	p.table("Settings", r.settings())
	p.table("Counters", r.counters())
	p.table("Memory reserved at peak", r.memoryPeaks())
	p.printf(`</div></html>`)
	return p.Flush()
}

func (p page) table(heading string, rows []row) {
	p.printf(`<section><h2>%s</h2><table>`, heading)
	for _, row := range rows {
		p.printf(`<tr><th>%s<td>%s`, row.name, row.value)
	}
	p.printf(`</table></section>`)
}

func (r *Run) listBadRecords(p page) {
	if len(r.BadSamples) == 0 {
		return
	}
	p.printf(`<h2>Bad records <span>%d of %s</span></h2>`, len(r.BadSamples), human.Number(r.BadRecords))
	p.printf(`<table><tr><th>place<th>reason<th>record`)
	for _, bad := range r.BadSamples {
		p.printf(`<tr><td>%s:%d<td>%s<td><code>%s</code>`, bad.File, bad.Line, bad.Reason, strings.TrimRight(bad.Text, "\r\n"))
	}
	p.printf(`</table>`)
}

// commandLine quotes args for a POSIX shell, and cuts a long list of them short.
func commandLine(args []string) string {
	const mostShown = 100
	line := shellquote.Join(args[:min(len(args), mostShown)])
	if len(args) > mostShown {
		line += " # and " + human.Number(int64(len(args)-mostShown)) + " more"
	}
	return line
}
