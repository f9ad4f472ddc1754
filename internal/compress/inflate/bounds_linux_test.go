package inflate

import (
	"io"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
)

// fenced returns a page between two that fault.
func fenced(t *testing.T) []byte {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(pages) })
	page := pages[size : 2*size]
	if err := syscall.Mprotect(page, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return page
}

func TestStaysWithinBuffers(t *testing.T) {
	random, d := rand.New(rand.NewPCG(7, 7)), new(decoder)
	inPage, outPage := fenced(t), fenced(t)
	for range 50 {
		packed := unusualStream(random, 400)
		for range 100 {
			in := inPage[len(inPage)-1-random.IntN(min(len(packed), len(inPage))):]
			copy(in, packed)
			in[random.IntN(len(in))] ^= byte(random.Uint32())
			out := outPage[random.IntN(2)*random.IntN(len(outPage)):]
			d.in = input{buf: in, err: io.EOF}
			d.begin()
			for err := error(nil); err == nil && d.state != ended; {
				_, err = d.read(out, fastestLoop())
			}
		}
	}
}
