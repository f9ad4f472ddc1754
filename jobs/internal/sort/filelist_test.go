package sort

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mrbatch/mrbatch/mr"
)

func TestLongFileList(t *testing.T) {
	var names []string
	for i := range 5000 {
		names = append(names, fmt.Sprintf("%s\n%d", strings.Repeat("n", i%300), i))
	}
	load := func(memory int64) (*fileList, []string, error) {
		list := &fileList{path: "-"}
		cfg := mr.Config{Memory: memory, Stdin: iotest.HalfReader(strings.NewReader(strings.Join(names, "\x00")))}
		err := list.load(&cfg, false)
		return list, cfg.Inputs, err
	}

	const little = 512 << 10
	list, _, err := load(little)
	short, ok := errors.AsType[*mr.MemoryError](err)
	if !ok {
		t.Fatalf("a list larger than the memory gave %v", err)
	}
	if kept := len(strings.Join(list.blocks, "")); kept > little/2 {
		t.Errorf("%d bytes were kept of a list that does not fit", kept)
	}
	if _, got, err := load(short.Need); err != nil || !slices.Equal(got, names) {
		t.Errorf("with the memory that it asked for: %v, and %d of %d names", err, len(got), len(names))
	}
}
