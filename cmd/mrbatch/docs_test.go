package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestDocs runs the commands in the manual. docs/development.md gives the rules.
func TestDocs(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	samples := t.TempDir()
	script, err := os.ReadFile(repository + "/testdata/docs/samples.sh")
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range runSteps(samples, []step{{command: string(script), whole: true}}) {
		t.Fatal("samples.sh", problem)
	}
	for _, page := range manualPages(t) {
		t.Run(strings.TrimSuffix(page, ".md"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join(repository, page))
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(samples)); err != nil {
				t.Fatal(err)
			}
			for _, problem := range checkPage(dir, string(text)) {
				t.Errorf("%s:%s", page, problem)
			}
		})
	}
}

// TestDocsCheckerFails shows that a wrong page would not pass.
func TestDocsCheckerFails(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the manual's commands need bash")
	}
	for page, want := range map[string]int{
		"```console\n$ cat a\nx  y\nz\n$ cat a\nx\ty\n...\n$ echo one |\n  cat\no...e\n```": 0,
		"<!-- not run: a reason -->\n```sh\nfalse\n```":                                     0,
		"```console\n$ echo a\nb\n$ false\n```":                                             2,
		"```console\n$ echo a; echo b\na\n```":                                              1,
		"```console\n$ false | cat\n```":                                                    1,
		"```console\n$ exit\n$ echo a\nb\n```":                                              1,
		"```sh\nfalse\ntrue\n```":                                                           1,
		"<!-- from: go.mod -->\n```\nmodule another\n```":                                   1,
	} {
		if got := checkPage(t.TempDir(), page); len(got) != want {
			t.Errorf("%q: got %q, want %d problems", page, got, want)
		}
	}
}

func manualPages(t *testing.T) []string {
	pages, err := fs.Glob(os.DirFS(repository), "README.md")
	if err == nil {
		err = fs.WalkDir(os.DirFS(repository), "docs", func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".md") {
				pages = append(pages, path)
			}
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// A block is one fenced piece of a page.
type block struct {
	line     int // of the opening fence
	language string
	comment  string // the HTML comment above it, without its brackets
	lines    []string
}

func blocksOf(page string) (blocks []block) {
	var open *block
	var margin, previous string
	for i, line := range strings.Split(strings.ReplaceAll(page, "\r\n", "\n"), "\n") {
		before, language, fence := strings.Cut(line, "```")
		fence = fence && strings.TrimSpace(before) == ""
		switch {
		case fence && open == nil:
			open, margin = &block{line: i + 1, language: language}, before
			if comment, ok := strings.CutPrefix(strings.TrimSpace(previous), "<!--"); ok {
				open.comment = strings.TrimSpace(strings.TrimSuffix(comment, "-->"))
			}
		case fence:
			blocks, open = append(blocks, *open), nil
		case open != nil:
			open.lines = append(open.lines, strings.TrimPrefix(line, margin))
		}
		previous = line
	}
	return blocks
}

// A step is one command of a console block, or a whole sh block.
type step struct {
	line    int
	command string
	whole   bool
	shown   []string
}

func (b block) steps() (steps []step) {
	if b.language == "sh" {
		return []step{{line: b.line, command: strings.Join(b.lines, "\n"), whole: true}}
	}
	if b.language != "console" {
		return nil
	}
	continued := false
	for i, line := range b.lines {
		command, starts := strings.CutPrefix(line, "$ ")
		switch last := len(steps) - 1; {
		case continued:
			steps[last].command += "\n" + line
		case starts || last < 0:
			steps = append(steps, step{line: b.line + 1 + i, command: command})
		default:
			steps[last].shown = append(steps[last].shown, line)
			continue
		}
		continued = strings.HasSuffix(line, `\`) || strings.HasSuffix(line, "|")
	}
	return steps
}

// checkPage runs a page in dir, and returns what is wrong, each as "LINE: problem".
func checkPage(dir, page string) (problems []string) {
	var steps []step
	for _, b := range blocksOf(page) {
		keyword, rest, _ := strings.Cut(b.comment, ":")
		missing := func(program string) bool { _, err := exec.LookPath(program); return err != nil }
		switch {
		case keyword == "not run", keyword == "needs" && slices.ContainsFunc(strings.Fields(rest), missing):
		case keyword == "from":
			source, err := os.ReadFile(filepath.Join(repository, strings.TrimSpace(rest)))
			if err != nil || !strings.Contains(squeeze(string(source)), squeeze(strings.Join(b.lines, "\n"))) {
				problems = append(problems, fmt.Sprintf("%d: this is not an excerpt of%s", b.line, rest))
			}
		default:
			steps = append(steps, b.steps()...)
		}
	}
	return append(problems, runSteps(dir, steps)...)
}

// runSteps runs steps in one shell. Each one's output is followed by its exit status, between marks.
func runSteps(dir string, steps []step) (problems []string) {
	const mark = "\x1e"
	if len(steps) == 0 {
		return nil
	}
	var script strings.Builder
	script.WriteString("set -o pipefail\ntouch -c -t 200001010000 *\n")
	for _, s := range steps {
		command := s.command
		if s.whole {
			command = "set -e\n" + command + "\nset +e"
		} else if name, ok := s.fileShown(); ok {
			// A sample, which was dated long ago above, gives way to the page's own version.
			fmt.Fprintf(&script, "if [ ! -e %[1]s ] || [ %[1]s -ot .. ]; then cat >%[1]s <<'END OF FILE'\n%[2]s\nEND OF FILE\nfi\n",
				name, strings.Join(s.shown, "\n"))
		}
		fmt.Fprintf(&script, "%s\nprintf '%s%%d%s' $?\n", command, mark, mark)
	}
	shell := exec.Command("bash", "-c", script.String())
	shell.Dir = dir
	output, _ := shell.CombinedOutput() // a shell that ends early leaves marks missing
	results := strings.Split(string(output), mark)
	for i, s := range steps {
		if len(results) < 2*i+3 {
			return append(problems, fmt.Sprintf("%d: failed:\n%s\n%s", s.line, s.command, results[len(results)-1]))
		}
		got, status := results[2*i], results[2*i+1]
		want := strings.TrimSpace(strings.Join(s.shown, "\n"))
		if want == "" && status != "0" {
			problems = append(problems, fmt.Sprintf("%d: status %s from %s\n%s", s.line, status, s.command, got))
		} else if want != "" && !matches(got, want) {
			problems = append(problems, fmt.Sprintf("%d: %s\nprints:\n%s\nnot:\n%s", s.line, s.command, got, want))
		}
	}
	return problems
}

// fileShown returns NAME if s is "cat NAME" and shows all of the file.
func (s step) fileShown() (string, bool) {
	words := strings.Fields(s.command)
	if len(words) != 2 || words[0] != "cat" || len(s.shown) == 0 || slices.Contains(s.shown, "...") || strings.Contains(words[1], "*") {
		return "", false
	}
	return words[1], true
}

func matches(got, want string) bool {
	pattern := "^"
	for line := range strings.Lines(squeeze(want)) {
		if line == "...\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*")
		}
	}
	return regexp.MustCompile(pattern + "$").MatchString(squeeze(got))
}

// squeeze evens out the spacing within and around lines, and ends each with a line break.
func squeeze(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.TrimSpace(text)) {
		b.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	return b.String()
}
