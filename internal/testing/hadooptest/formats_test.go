//go:build hadoop

package hadooptest

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

func askHadoop(t *testing.T, dir string, requests []string) string {
	writeFile(dir, "requests", strings.Join(requests, "\n")+"\n")
	answers, _ := java(t, dir, "Formats.java", "requests")
	return answers
}

// A question is one Writable: how Hadoop is told its value, and how we describe it.
type question struct{ request, bytes, hash, text string }

func ask[T any](c writable.Codec[T], v T, value string) question {
	return question{
		"describe " + c.Class() + " " + value,
		hex.EncodeToString(c.Append(nil, v)), fmt.Sprint(c.Hash(v)), string(c.AppendText(nil, v)),
	}
}

func TestWritables(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	questions := []question{ask(writable.Null, struct{}{}, ""), ask(writable.Boolean, true, "true"), ask(writable.Boolean, false, "false")}
	integers := []int64{-113, -112, 127, 128, math.MaxInt64}
	for shift := range 64 {
		integers = append(integers, 1<<shift, 1<<shift-1, -1<<shift, -1<<shift-1, int64(random.Uint64())>>shift)
	}
	for _, n := range integers {
		long, short := fmt.Sprint(n), fmt.Sprint(int32(n))
		questions = append(questions, ask(writable.Long, n, long), ask(writable.VLong, n, long),
			ask(writable.Int, int32(n), short), ask(writable.VInt, int32(n), short))
	}
	floats := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1e-3, 9.99e-4, 1e7, 9999999, 100, 1e300}
	for range 500 {
		floats = append(floats, random.NormFloat64()*math.Pow(10, float64(random.IntN(30)-15)), float64(random.IntN(1e6))/100)
	}
	for _, x := range floats {
		questions = append(questions, ask(writable.Double, x, fmt.Sprint(math.Float64bits(x))),
			ask(writable.Float, float32(x), fmt.Sprint(math.Float32bits(float32(x)))))
	}
	for _, text := range []string{"", "a", "é", "\x00", "山 and 🌊", strings.Repeat("é", 64), strings.Repeat("long", 20_000)} {
		value := hex.EncodeToString([]byte(text))
		questions = append(questions, ask(writable.Text, []byte(text), value), ask(writable.Bytes, []byte(text), value))
	}

	var requests []string
	for _, q := range questions {
		requests = append(requests, q.request)
	}
	answers := strings.Split(askHadoop(t, t.TempDir(), requests), "\n")
	for i, ours := range questions {
		words := strings.Split(answers[i], " ")
		text, _ := hex.DecodeString(words[2])
		theirs := question{ours.request, words[0], words[1], string(text)}
		if len(theirs.text) > len(ours.text) && strings.Contains(theirs.text, "E") && sameNumber(ours, theirs.text) {
			theirs.text = ours.text // Java before 19 prints some large numbers with more digits than they need
		}
		if ours != theirs {
			t.Errorf("we have %.200q and Hadoop has %.200q", ours, theirs)
		}
	}
}

func sameNumber(q question, text string) bool {
	bits := 4 * len(q.bytes)
	x, err := strconv.ParseFloat(text, bits)
	y, _ := strconv.ParseFloat(q.text, bits)
	return err == nil && x == y
}

// sampleLines fill several of Hadoop's blocks, one is longer than a Snappy chunk,
// and one is so repetitive that Hadoop's bzip2 randomises it.
func sampleLines() []string {
	random := rand.New(rand.NewPCG(2, 2))
	lines := []string{""}
	for range 1500 {
		lines = append(lines, words(random, random.IntN(300)))
	}
	return append(lines, words(random, 100_000), strings.Repeat("ebb and flow ", 20_000), "last")
}

// Hadoop has ZStandardCodec only in its native library, which Maven does not bring.
var (
	writtenCodecs = []hadoopcodec.Codec{hadoopcodec.Default, hadoopcodec.Gzip, hadoopcodec.Snappy}
	readCodecs    = append([]hadoopcodec.Codec{hadoopcodec.LZ4, hadoopcodec.BZip2}, writtenCodecs...)
)

func TestWeReadHadoopsSequenceFiles(t *testing.T) {
	dir, lines := t.TempDir(), sampleLines()
	writeFile(dir, "lines", strings.Join(lines, "\n")+"\n")
	var want strings.Builder
	for i, line := range lines {
		fmt.Fprintf(&want, "%d\t%s\n", i, line)
	}
	files := []string{"NONE"}
	requests := []string{"write NONE lines NONE " + string(hadoopcodec.Default)}
	for _, c := range readCodecs {
		for _, layout := range []string{"RECORD", "BLOCK"} {
			file := c.Extension()[1:] + "-" + layout
			files, requests = append(files, file), append(requests, fmt.Sprintf("write %s lines %s %s", file, layout, c))
		}
	}
	askHadoop(t, dir, requests)
	for _, file := range files {
		got, err := mrbatch(dir, "sort", "-n", "--split-size", "70KB", file)
		if diff := difference(got, want.String()); err != nil || diff != "" {
			t.Errorf("%s: %v %s", file, err, diff)
		}
	}
}

func TestHadoopReadsOurSequenceFiles(t *testing.T) {
	dir, lines := t.TempDir(), sampleLines()
	var requests, wants []string
	expect := func(file string, records string) {
		requests, wants = append(requests, "read "+file+" 70000"), append(wants, records)
	}
	write := func(h seqfile.Header, lines []string) {
		var file, records bytes.Buffer
		w, err := seqfile.NewWriter(&file, h)
		check(err)
		for i, line := range lines {
			key, value := writable.VLong.Append(nil, int64(i)), writable.Text.Append(nil, []byte(line))
			if h.ValueClass == writable.Null.Class() {
				value = nil
			}
			check(w.Append(key, value))
			fmt.Fprintf(&records, "%x %x\n", key, value)
		}
		check(w.Close())
		name := fmt.Sprint("file", len(requests))
		writeFile(dir, name, file.String())
		expect(name, records.String())
	}
	h := seqfile.Header{KeyClass: writable.VLong.Class(), ValueClass: writable.Text.Class(), Metadata: map[string]string{"b": "2", "a": "1"}}
	write(h, lines)
	for _, c := range writtenCodecs {
		for _, h.Compression = range []seqfile.Compression{seqfile.PerRecord, seqfile.PerBlock} {
			h.Codec, h.ValueClass = string(c), writable.Text.Class()
			write(h, lines)
			write(h, nil)
			h.ValueClass = writable.Null.Class()
			write(h, lines)
		}
	}

	writeFile(dir, "words", "tide moon tide\n")
	if _, err := mrbatch(dir, "wordcount", "--format", "seq", "-o", "counts", "words"); err != nil {
		t.Fatal(err)
	}
	expect("counts", fmt.Sprintf("04%x 01%x\n04%x 01%x\n", "moon", "1", "tide", "2"))

	answers := strings.Split(askHadoop(t, dir, requests), "end\n")
	for i, want := range wants {
		if diff := difference(want, answers[i]); diff != "" {
			t.Errorf("%s: %s", requests[i], diff)
		}
	}
}
