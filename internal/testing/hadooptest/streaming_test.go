//go:build hadoop

package hadooptest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

// A job is one line of testdata/streaming.txtar, whose opening comment explains it.
type job struct {
	name, outcome string
	args          []string
}

func TestStreaming(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/streaming.txtar")
	check(err)
	// Each side has its own copy: Hadoop changes the modes of scripts, and links files into its directory.
	ours, theirs := t.TempDir(), t.TempDir()
	for _, dir := range []string{ours, theirs} {
		writeInputs(dir)
		for _, file := range archive.Files {
			writeFile(dir, file.Name, string(file.Data))
			if strings.HasPrefix(file.Name, "bin/") {
				check(os.Chmod(filepath.Join(dir, file.Name), 0o755))
			}
		}
	}
	jobs := parseJobs(t, string(archive.Comment))
	var argFiles []string
	for _, j := range jobs {
		writeFile(theirs, "args/"+j.name, strings.Join(j.args, "\x00"))
		argFiles = append(argFiles, "args/"+j.name)
	}
	_, log := java(t, theirs, "RunJobs.java", argFiles...)

	for _, j := range jobs {
		t.Run(j.name, func(t *testing.T) {
			status, err := os.ReadFile(filepath.Join(theirs, "args", j.name+".status"))
			check(err)
			_, err = mrbatch(ours, append([]string{"stream", "-S", "64MiB", "--sort-buffer", "128KiB"}, j.args...)...)
			if fails := j.outcome == "fails"; (err != nil) != fails || (string(status) != "0") != fails {
				_, after, _ := strings.Cut(log, "job args/"+j.name+"\n")
				t.Fatalf("our error: %v\nHadoop's status: %s\n%.2000s", err, status, after)
			}
			if j.outcome != "fails" {
				compareParts(t, j, readParts(t, filepath.Join(ours, "out", j.name)), readParts(t, filepath.Join(theirs, "out", j.name)))
			}
		})
	}
}

// parseJobs has a shell cut the command lines into words.
func parseJobs(t *testing.T, text string) (jobs []job) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", "")) {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		out, err := exec.Command("bash", "-f", "-c", `printf '%s\0' `+line).Output()
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		words := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		jobs = append(jobs, job{words[0], words[1], append(words[2:], "-output", "out/"+words[0])})
	}
	return jobs
}

func compareParts(t *testing.T, j job, ours, theirs map[string]string) {
	names := slices.Sorted(maps.Keys(ours))
	if want := slices.Sorted(maps.Keys(theirs)); !slices.Equal(names, want) {
		t.Fatalf("we wrote %q and Hadoop wrote %q", names, want)
	}
	size := 0
	for _, name := range names {
		a, b := ours[name], theirs[name]
		if j.outcome == "unordered" {
			a, b = sortValues(a), sortValues(b)
		}
		if diff := difference(a, b); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
		size += len(a)
	}
	if size == 0 {
		t.Error("the job wrote nothing, so it shows nothing")
	}
}

// sortValues sorts each run of lines that share a first field.
func sortValues(text string) string {
	lines := strings.SplitAfter(text, "\n")
	key := func(i int) string { return strings.SplitN(lines[i], "\t", 2)[0] }
	for start, end := 0, 0; start < len(lines); start = end {
		for end < len(lines) && key(end) == key(start) {
			end++
		}
		slices.Sort(lines[start:end])
	}
	return strings.Join(lines, "")
}

// readParts returns the files of an output directory, decompressed, and SequenceFiles as text.
func readParts(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	check(err)
	parts := map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, ".crc") {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		check(err)
		if i := slices.IndexFunc(readCodecs, func(c hadoopcodec.Codec) bool { return strings.HasSuffix(name, c.Extension()) }); i >= 0 {
			decoder, _ := readCodecs[i].NewDecoder()
			if err = decoder.Reset(bytes.NewReader(data)); err == nil {
				data, err = io.ReadAll(decoder)
			}
		} else if (seqfile.Input{}).Recognizes(data) {
			data, err = sequenceAsText(data)
		}
		if err != nil {
			t.Fatalf("%s/%s: %v", dir, name, err)
		}
		parts[name] = string(data)
	}
	return parts
}

func sequenceAsText(file []byte) ([]byte, error) {
	r, err := seqfile.NewReader(bytes.NewReader(file), 1<<20)
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "%+v\n", r.Header())
	for {
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return text, nil
		} else if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "%q\t%q\n", key, value)
	}
}

func words(random *rand.Rand, count int) string {
	syllables := []string{"ti", "de", "moon", "E", "bb", "é", "山", "🌊", "ﬁ", "'", "7"}
	var text []string
	for range count {
		word := ""
		for range 1 + random.IntN(3) {
			word += syllables[random.IntN(len(syllables))]
		}
		text = append(text, word)
	}
	return strings.Join(text, " ")
}

// writeInputs makes the inputs that are too large or too odd for the archive.
func writeInputs(dir string) {
	random := rand.New(rand.NewPCG(3, 3))
	lines := func(count int, line func(i int) string) string {
		var text strings.Builder
		for i := range count {
			text.WriteString(line(i) + "\n")
		}
		return text.String()
	}
	prose := func(int) string { return words(random, random.IntN(12)) }
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	fmt.Fprint(z, lines(900, prose))
	check(z.Close())
	for name, content := range map[string]string{
		"books/a.txt": lines(300, prose), "books/b.txt": lines(9000, prose), "books/c.txt.gz": packed.String(),
		"books/empty.txt": "", "books/_hidden": "never read\n",
		"ends/mixed.txt": "\uFEFFa\tb\r\nlone\rCR\r\r\n\nx\t\ny\tz\tw\nno end",
		"ends/mac.txt":   "one\rtwo\t2\r\rthree\r",
		"latin1.txt":     "caf\xe9\t1\nna\xefve\t2\n\xe5\xb1\t3\n\xc3\t4\nx\xf0\x9f\x8cy\t5\n",
		"readings.tsv": lines(4000, func(i int) string {
			return fmt.Sprintf("%s\t%d\t%.2f\t%d", words(random, 1), 1990+random.IntN(20), float64(i*7919%4001-2000)/4, i)
		}),
		"addresses.txt": lines(2000, func(i int) string {
			return fmt.Sprintf("%d.%d.%d.%d", 10+random.IntN(3), random.IntN(12), i, random.IntN(256))
		}),
		"paragraphs.txt": lines(3000, func(i int) string { return strings.Repeat(words(random, 3), min(i%4, 1)) }),
	} {
		writeFile(dir, name, content)
	}

	sequence := func(name string, h seqfile.Header, record func(i int) (key, value []byte)) {
		var file bytes.Buffer
		w, err := seqfile.NewWriter(&file, h)
		check(err)
		for i := range 9000 {
			check(w.Append(record(i)))
		}
		check(w.Close())
		writeFile(dir, name, file.String())
	}
	sequence("text.seq", seqfile.Header{KeyClass: writable.Text.Class(), ValueClass: writable.Text.Class()}, func(i int) (_, _ []byte) {
		return writable.Text.Append(nil, fmt.Appendf(nil, "k\t%d", i)), writable.Text.Append(nil, []byte(words(random, 5)+"\nmore"[:i%2*5]))
	})
	sequence("bytes.seq", seqfile.Header{
		KeyClass: writable.Double.Class(), ValueClass: writable.Bytes.Class(), Compression: seqfile.PerBlock, Codec: string(hadoopcodec.Snappy),
	}, func(i int) (_, _ []byte) {
		return writable.Double.Append(nil, float64(i)/8), writable.Bytes.Append(nil, []byte(words(random, 2)))
	})
	sequence("null.seq", seqfile.Header{KeyClass: writable.Null.Class(), ValueClass: writable.Int.Class()}, func(i int) (_, _ []byte) {
		return nil, writable.Int.Append(nil, int32(i-5))
	})
}
