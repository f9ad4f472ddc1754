package ordered

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
)

func TestTurnsWriteInOrderWithAnyPool(t *testing.T) {
	for _, size := range []int64{0, pageSize, 16 * pageSize} {
		pool, err := NewPages(t.Context(), size)
		if err != nil {
			t.Fatal(err)
		}
		var got, want bytes.Buffer
		var workers sync.WaitGroup
		sequence, slots := pool.NewSequence(&got), make(chan struct{}, 4)
		for i := range 600 {
			data := bytes.Repeat([]byte{byte(i)}, rand.N(100)/97*2*pageSize+rand.N(50))
			want.Write(data)
			want.WriteByte('|')
			slots <- struct{}{}
			turn := sequence.Next()
			workers.Go(func() {
				defer func() { <-slots }()
				_, first := turn.Write(data[:len(data)/3])
				_, second := turn.Write(data[len(data)/3:])
				if err := errors.Join(first, second, turn.Done(func() error { return got.WriteByte('|') })); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()
		pool.Close()
		if !bytes.Equal(got.Bytes(), want.Bytes()) {
			t.Errorf("with a pool of %d, the bytes are out of order", size)
		}
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	pool, _ := NewPages(ctx, 0)
	defer pool.Close()
	sequence := pool.NewSequence(io.Discard)
	sequence.Next()
	cause := errors.New("stop")
	go cancel(cause)
	if _, err := sequence.Next().Write([]byte("x")); !errors.Is(err, cause) {
		t.Fatalf("error %v", err)
	}
}
