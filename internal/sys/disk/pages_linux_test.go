package disk

import (
	"bytes"
	"os"
	"testing"
)

// A window past the end of a file raises SIGBUS, as one on a failing disk does.
func TestAFaultInAWindowIsNoCrash(t *testing.T) {
	f, path := stagedFile(t.Context(), t)
	want := bytes.Repeat([]byte("ab"), Window/2)
	pieces := [][]byte{want[:1001], want[1001:]}
	if writeMapped(f.os, pieces, 0) {
		t.Error("a window that the file does not have counts as written")
	}
	if _, ok := reserve(f.os, Window); !ok {
		t.Skip("this file system is not written through mappings")
	}
	written := writeMapped(f.os, pieces, 0)
	if got, err := os.ReadFile(path); !written || err != nil || !bytes.Equal(got, want) {
		t.Errorf("written %v, %d bytes, error %v", written, len(got), err)
	}
}
