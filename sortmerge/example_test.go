package sortmerge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/mrbatch/mrbatch/sortmerge"
)

// A sorter on its own is an external sort: the same code takes terabytes.
func Example() {
	if err := sortPlanets(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// earth 3
	// mercury 1
	// venus 2
}

func sortPlanets() error {
	sorter, err := sortmerge.New(context.Background(), sortmerge.Options{Memory: 16 << 20})
	if err != nil {
		return err
	}
	defer sorter.Close()

	w := sorter.Writer(0)
	w.Add([]byte("mercury"), []byte("1"))
	w.Add([]byte("venus"), []byte("2"))
	w.Add([]byte("earth"), []byte("3"))

	merge, err := sorter.Merge(sortmerge.MergeOptions{})
	if err != nil {
		return err
	}
	records, err := merge.Next(0)
	if err != nil {
		return err
	}
	for records.Next() {
		fmt.Printf("%s %s\n", records.Key(), records.Value())
	}
	return records.Err()
}
