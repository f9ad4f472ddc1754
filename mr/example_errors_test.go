package mr_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mrbatch/mrbatch/mr"
)

// What cannot fit is refused before the work, with a budget that would do.
func ExampleMemoryError() {
	job := mr.MapOnly{Map: func(*mr.Input, *mr.Output) error { return nil }}
	cfg := mr.Config{Stdin: strings.NewReader(""), Stdout: io.Discard, Memory: 16 << 20, MaxRecord: 32 << 20}
	_, err := mr.Run(context.Background(), cfg, job.Stage())
	if short, ok := errors.AsType[*mr.MemoryError](err); ok {
		fmt.Println("no room for", short.What)
		cfg.Memory = short.Need
		stats, err := mr.Run(context.Background(), cfg, job.Stage())
		fmt.Println(stats.Plan.Memory == short.Need, err)
	}
	// Output:
	// no room for records of up to 32 MiB (--max-record)
	// true <nil>
}

func ExampleConfigError() {
	_, err := mr.Run(context.Background(), mr.Config{Output: "out.txt", OutputDir: "out"})
	if wrong, ok := errors.AsType[*mr.ConfigError](err); ok {
		fmt.Println(wrong.Reason)
	}
	// Output: the output is either a file (-o) or a directory (-O), not both
}
