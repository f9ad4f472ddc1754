package seqfile_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/mrbatch/mrbatch/codec/writable"
	"github.com/mrbatch/mrbatch/mr/seqfile"
)

// A file of one record is written, and read back.
func Example() {
	var file bytes.Buffer
	w, err := seqfile.NewWriter(&file, seqfile.Header{
		KeyClass:   writable.Text.Class(),
		ValueClass: writable.Text.Class(),
		Metadata:   map[string]string{"source": "almanac"},
	})
	if err != nil {
		log.Fatal(err)
	}
	err = w.Append(writable.Text.Append(nil, []byte("tide")), writable.Text.Append(nil, []byte("high")))
	if err := errors.Join(err, w.Close()); err != nil {
		log.Fatal(err)
	}

	r, err := seqfile.NewReader(&file, 1<<20)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Header().Metadata)
	for {
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%q %q\n", key, value)
	}
	// Output:
	// map[source:almanac]
	// "\x04tide" "\x04high"
}
