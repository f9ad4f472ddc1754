package main

import (
	"strings"
	"testing"
)

// One program fills pipes in turn, each with more than a pipe holds.
func TestPipesAreAwaitedInTheOrderOfReading(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`(seq 30000 >p; seq 30000 >q) | "$M" sort p q`:                                        "60000",
		`(seq 30000 >p; seq 30000 | gzip >q) | "$M" sort p q`:                                 "60000",
		`(seq 30000 >p; seq 30000) | "$M" sort p -`:                                           "60000",
		`(seq 30000; exec >&-; seq 30000 >p) | "$M" sort - p`:                                 "60000",
		`(seq 30000 >q; seq 30000 >p) | "$M" join p q --no-header --on 1 --broadcast`:         "30000",
		`(seq 30000 >q; seq 30000) | "$M" join - q --no-header --on 1 --broadcast`:            "30000",
		`(seq 9 >q; seq 30000 >n; tar cf - n) | "$M" join - q --no-header --on 1 --broadcast`: "9",
	} {
		s := newSite(t)
		s.shell("mkfifo p q; " + script + " | wc -l >count").succeeds()
		s.wantText("count", want+"\n")
	}
}

// A log that takes both standard streams gets all that is written to either, under any name.
func TestOutputsShareAnInheritedFile(t *testing.T) {
	t.Parallel()
	for _, args := range []string{
		"--rejects /dev/stderr --stats - >log 2>&1",
		"--rejects /dev/stdout --stats /dev/stderr >>log 2>&1",
		"-o /dev/stdout --rejects /dev/fd/3 --stats /dev/fd/3 >log 2>&1 3>&1",
		"-o /dev/fd/3 --rejects /dev/stderr --stats /dev/fd/3 2>>log 3>>log",
	} {
		s := newSite(t)
		s.write("a.csv", []byte(someRows))
		s.write("log", []byte("earlier\n"))
		s.mrbatch("group --by k a.csv " + args).succeeds()
		wanted := []string{"a\t1\nb\t1\n", "ragged,3,4\n", "mrbatch: warning", `"input_bytes"`}
		if strings.Contains(args, ">>") {
			wanted = append(wanted, "earlier\n")
		}
		for _, text := range wanted {
			if log := string(s.read("log")); !strings.Contains(log, text) {
				t.Errorf("%s: no %q in %.300q", args, text, log)
			}
		}
	}
}
