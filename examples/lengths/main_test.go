package main

import (
	"testing"

	"github.com/mrbatch/mrbatch/mr/mrtest"
)

func TestLengths(t *testing.T) {
	result, err := mrtest.Strict("one\ntwo\nthree\n", lengths.Stage())
	if want := "3\t2\n5\t1\n"; err != nil || result.Output != want {
		t.Errorf("got %q, %v; want %q", result.Output, err, want)
	}
}
