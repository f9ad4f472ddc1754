package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	longestStderrLine = 1 << 10
	tailLines         = 5
	longestTail       = 600
	// mostCounters bounds their memory. Hadoop stops at 120.
	mostCounters = 1000
)

// A stderrLog takes the lines of a script's stderr: counters, status and messages.
type stderrLog struct {
	prefix []byte    // opens a line that is addressed to the framework
	echo   io.Writer // if set, gets every message

	counters  map[string]*int64 // by GROUP,NAME
	status    []byte
	malformed string // the first reporter line that could not be read

	messages int
	tail     [tailLines][]byte
}

func (l *stderrLog) add(line []byte) error {
	report, isReport := bytes.CutPrefix(line, l.prefix)
	if !isReport {
		l.addMessage(line)
		return nil
	}
	if status, ok := bytes.CutPrefix(report, []byte("status:")); ok {
		l.status = append(l.status[:0], bytes.TrimSpace(status)...)
		if l.echo != nil {
			fmt.Fprintf(l.echo, "status: %s\n", l.status)
		}
		return nil
	}
	counter, isCounter := bytes.CutPrefix(report, []byte("counter:"))
	counter = bytes.TrimSpace(counter)
	comma := bytes.LastIndexByte(counter, ',')
	amount, err := strconv.ParseInt(string(counter[comma+1:]), 10, 64)
	if !isCounter || err != nil || bytes.Count(counter, []byte{','}) != 2 {
		if l.malformed == "" {
			l.malformed = string(line)
		}
		return nil
	}
	return l.count(counter[:comma], amount)
}

func (l *stderrLog) count(name []byte, amount int64) error {
	total := l.counters[string(name)]
	if total == nil {
		if len(l.counters) == mostCounters {
			return errManyCounters
		}
		total = new(int64)
		l.counters[string(name)] = total
	}
	*total += amount
	return nil
}

var errManyCounters = errors.New("too many counters")

func (l *stderrLog) addMessage(line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	kept := &l.tail[l.messages%tailLines]
	*kept = append(append((*kept)[:0], line...), '\n')
	l.messages++
	if l.echo != nil {
		_, _ = l.echo.Write(*kept) // a closed stderr is no reason to fail
	}
}

// ending returns the last messages as one line that is safe to print.
func (l *stderrLog) ending() string {
	var lines []string
	for i := max(0, l.messages-tailLines); i < l.messages; i++ {
		lines = append(lines, string(bytes.TrimSpace(l.tail[i%tailLines])))
	}
	text := strings.Join(lines, " | ")
	if len(text) > longestTail {
		text = "..." + text[len(text)-longestTail:]
	}
	return printable(text)
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !strconv.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
