package sortmerge_test

import (
	"context"
	"fmt"
	"strconv"

	"github.com/mrbatch/mrbatch/sortmerge"
)

// Observe shows what a small sort buffer and merge factor cost.
func ExampleEvent() {
	seen := map[sortmerge.EventKind]bool{}
	sorter, err := sortmerge.New(context.Background(), sortmerge.Options{
		Memory: 16 << 20, SortBuffer: 64 << 10, MergeFactor: 2,
		Observe: func(e sortmerge.Event) { seen[e.Kind] = true },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	defer sorter.Close()
	for i := range 10000 {
		sorter.Writer(0).Add([]byte(strconv.Itoa(i)), nil)
	}
	_, err = sorter.Merge(sortmerge.MergeOptions{})
	fmt.Println(seen[sortmerge.Sorted], seen[sortmerge.Spilled], seen[sortmerge.Merged], err)
	// Output: true true true <nil>
}
