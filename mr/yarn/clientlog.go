package yarn

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/mrbatch/mrbatch/mr"
)

// A clientLog follows what Hadoop's client prints, which is its only account of a job.
type clientLog struct {
	say      func(string)
	progress func(phase mr.Phase, percent int)

	job, application string
	ended            bool
	warned           bool

	taskError, verdict, firstError, last string
}

func (l *clientLog) read(line string) {
	line = strings.TrimSpace(line)
	var rest string
	after := func(marker string) (found bool) {
		_, rest, found = strings.Cut(line, marker)
		return found
	}
	var mapped, reduced int
	switch {
	case line == "" || strings.HasPrefix(line, "at "): // a stack trace
		return
	case after("Submitting tokens for job: "), after("Running job: "):
		l.job = rest
	case after("Submitted application "):
		l.application = rest
	case after("The url to track the job: "):
		l.say(fmt.Sprintf("submitted %s; track it at %s", cmp.Or(l.application, l.job), rest))
	case after(" map "):
		if n, _ := fmt.Sscanf(rest, "%d%% reduce %d%%", &mapped, &reduced); n == 2 && mapped < 100 {
			l.progress(mr.PhaseMap, mapped)
		} else if n == 2 {
			l.progress(mr.PhaseReduce, reduced)
		}
	case after("Retrying connect to server: ") && !l.warned:
		// By default the client goes on for a quarter of an hour.
		server, _, _ := strings.Cut(rest, ". ")
		l.say("hadoop cannot reach " + server + ", and keeps trying")
		l.warned = true
	case after(" completed successfully"):
		l.ended = true
	case after(" failed with state "):
		l.ended, l.verdict = true, "it ended in the state "+rest
	case strings.HasPrefix(line, "Error: "), strings.Contains(line, " is running ") && strings.Contains(line, " beyond "):
		l.taskError = cmp.Or(l.taskError, strings.TrimPrefix(line, "Error: "))
	case after(" ERROR "), after(`Exception in thread "main" `):
		l.firstError = cmp.Or(l.firstError, rest)
	}
	l.last = line
}

// cause is the line that says most about a failure.
func (l *clientLog) cause() string {
	if strings.Contains(l.verdict, "KILLED") {
		return l.verdict
	}
	return cmp.Or(l.taskError, l.verdict, l.firstError, l.last)
}

// A lineWriter calls each for every line written to it, and cuts long ones short.
type lineWriter struct {
	each func(string)
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const longest = 2000
	for piece := range bytes.Lines(p) {
		text, ended := bytes.CutSuffix(piece, []byte("\n"))
		if w.line = append(w.line, text[:min(len(text), longest-len(w.line))]...); ended {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.line) > 0 {
		w.each(string(w.line))
	}
	w.line = w.line[:0]
}
