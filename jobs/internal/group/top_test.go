package group

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// threeCopies makes a row that is three times as long as its value.
var threeCopies = []string{"--by=k", "--count", "--min=a:text", "--max=a:text", "--median=a:text", "--top=1"}

// advised runs a job that must lack memory, and returns the memory that it asks for.
func advised(t *testing.T, args []string, cfg mr.Config, inputs ...string) int64 {
	t.Helper()
	_, err := jobtest.Run(Command(), args, cfg, inputs...)
	short, ok := errors.AsType[*mr.MemoryError](err)
	if !ok {
		t.Fatalf("in %d bytes: got %v, want a lack of memory", cfg.Memory, err)
	}
	return short.Need
}

func checkTopRow(t *testing.T, cfg mr.Config, value string, inputs ...string) {
	t.Helper()
	result, err := jobtest.Run(Command(), threeCopies, cfg, inputs...)
	if want := "k0\t1" + strings.Repeat("\t"+value, 3) + "\n"; err != nil || result.Output != want {
		t.Errorf("in %d bytes: got %.20q, %v", cfg.Memory, result.Output, err)
	}
}

func TestTopInTheLeastMemory(t *testing.T) {
	cfg := mr.Config{Memory: 24 << 20, MaxRecord: 8 << 20}
	cfg.Memory = advised(t, threeCopies, cfg, "k,a\nk0,x\n")

	fitting := strings.Repeat("x", 1<<20)
	checkTopRow(t, cfg, fitting, "k,a\nk0,"+fitting+"\n")

	long := strings.Repeat("x", 3<<20)
	cfg.Memory = advised(t, threeCopies, cfg, "k,a\nk0,"+long+"\n")
	checkTopRow(t, cfg, long, "k,a\nk0,"+long+"\n")
}

func TestTopLeavesRoomToDecompressAPipe(t *testing.T) {
	var packed bytes.Buffer
	w, err := zstd.NewWriter(&packed, zstd.WithWindowSize(32<<20))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = w.Write([]byte("k,a\nk0,x\n")) // a Buffer never fails
	if err := errors.Join(w.Flush(), w.Close()); err != nil {
		t.Fatal(err)
	}
	piped := func(memory int64) mr.Config {
		return mr.Config{Memory: memory, Inputs: []string{"-"}, Stdin: bytes.NewReader(packed.Bytes())}
	}
	least := advised(t, []string{"--by=k", "--top=1"}, piped(24<<20))
	checkTopRow(t, piped(least), "x")
}
