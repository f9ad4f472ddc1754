package gen

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"testing"
)

func generate(t *testing.T, kind string, size int64, seed uint64) []byte {
	t.Helper()
	var buf bytes.Buffer
	if err := Write(&buf, kind, size, seed); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

// rows returns the lines below the header.
func rows(t *testing.T, name string, size int64) []string {
	t.Helper()
	kind, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.TrimPrefix(string(generate(t, name, size, 1)), kind.header)
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func TestSizeAndSeed(t *testing.T) {
	for _, kind := range Kinds() {
		for _, size := range []int{1, 100, 5000, blockSize + 1} {
			data := generate(t, kind.Name, int64(size), 7)
			lastLine := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
			if len(data) < size || lastLine >= size || data[len(data)-1] != '\n' {
				t.Errorf("%s: asked for %d bytes, got %d with the last line at %d", kind.Name, size, len(data), lastLine)
			}
			if !bytes.Equal(data, generate(t, kind.Name, int64(size), 7)) {
				t.Errorf("%s: one seed gave two outputs", kind.Name)
			}
			if size > 100 && bytes.Equal(data, generate(t, kind.Name, int64(size), 8)) {
				t.Errorf("%s: two seeds gave one output", kind.Name)
			}
		}
		if data := generate(t, kind.Name, 0, 7); len(data) != 0 {
			t.Errorf("%s: size 0 gave %q", kind.Name, data)
		}
	}
}

func TestShapes(t *testing.T) {
	for kind, shape := range map[string]string{
		"text":    `([A-Za-z]+[.,;?!]? ?)*`,
		"log":     `[\d.]+ - - \[\d\d/Mar/2024:\d\d:\d\d:\d\d \+0000\] "[A-Z]+ /\S* HTTP/1.1" \d{3} (\d+|-) "[^"]+" "[^"]+"`,
		"records": `[ -~]{10}  [0-9A-F]{32}  [0-9A-F]{53}`,
		"events":  `user\d+,item\d+,(click|view|cart|purchase),\d{10}`,
		"users":   `user\d+,\w+ \w+,[A-Z]{2},\d\d,\d{4}-\d\d-\d\d`,
		"friends": `\w+:\w+(,\w+)*`,
		"links":   `\d+\t\d+`,
		"traffic": `\d{11}\thttps?://[a-z.]+/[a-z]+\t\d+\t\d+`,
	} {
		pattern := regexp.MustCompile("^" + shape + "$")
		for _, row := range rows(t, kind, 50_000) {
			if !pattern.MatchString(row) {
				t.Fatalf("%s: odd line %q", kind, row)
			}
		}
	}
	for _, row := range rows(t, "ratings", 50_000) {
		var rating struct{ Movie, Rate int }
		if err := json.Unmarshal([]byte(row), &rating); err != nil || rating.Movie < 1 || rating.Rate < 1 || rating.Rate > 5 {
			t.Fatalf("odd rating %q: %v", row, err)
		}
	}
}

func firstFields(rows []string, separator string) map[string]bool {
	fields := map[string]bool{}
	for _, row := range rows {
		field, _, _ := strings.Cut(row, separator)
		fields[field] = true
	}
	return fields
}

func TestEventsJoinUsers(t *testing.T) {
	events, users := rows(t, "events", 2_000_000), rows(t, "users", 400_000)
	active, known := firstFields(events, ","), firstFields(users, ",")
	if len(known) != len(users) {
		t.Errorf("%d users have %d ids", len(users), len(known))
	}
	if perUser := float64(len(events)) / float64(len(active)); perUser < 2.8 || perUser > 3.4 {
		t.Errorf("%.2f events for each user, want about 3", perUser)
	}
	matched := 0
	for user := range active {
		if known[user] {
			matched++
		}
	}
	if percent := 100 * matched / len(active); percent < 40 || percent > 70 {
		t.Errorf("%d%% of active users are known, want about half", percent)
	}
}

func TestPeopleAreDistinct(t *testing.T) {
	lines := rows(t, "friends", 1_000_000)
	if people := firstFields(lines, ":"); len(people) != len(lines) {
		t.Errorf("%d lines have %d names", len(lines), len(people))
	}
}

func TestZipfHalvesAsRankDoubles(t *testing.T) {
	var src source
	var counts [1 << 8]float64
	for range 400_000 {
		counts[src.zipf(8)]++
	}
	for _, rank := range []int{4, 10, 40} {
		if ratio := counts[rank] / counts[2*rank+1]; ratio < 1.7 || ratio > 2.3 {
			t.Errorf("rank %d is %.2f times as frequent as rank %d", rank, ratio, 2*rank+1)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	const size = 32 << 20
	for _, kind := range Kinds() {
		b.Run(kind.Name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				if err := Write(io.Discard, kind.Name, size, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
