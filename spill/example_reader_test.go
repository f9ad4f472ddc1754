package spill_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/mrbatch/mrbatch/spill"
)

// A reader tells a damaged run from other failures.
func ExampleReader_Block() {
	file, err := spill.Create(context.Background(), spill.Options{BlockSize: 8 << 10})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer file.Close()
	file.Add([]byte("to"), []byte("be"))
	run, err := file.Finish()
	if err != nil {
		fmt.Println(err)
		return
	}

	reader := run.NewReader(0, make([]byte, run.BufferSize()), make([]byte, 8<<10))
	fmt.Println(run.Records(), "record, read from position", reader.Position())
	switch block, err := reader.Block(); {
	case errors.Is(err, spill.ErrCorrupt):
		fmt.Println("the disk changed the data")
	case err != nil:
		fmt.Println(err)
	default:
		key, value, end := spill.CutRecord(block)
		fmt.Printf("%s %s\n", block[key:value], block[value:end])
	}
	// Output:
	// 1 record, read from position 0
	// to be
}
