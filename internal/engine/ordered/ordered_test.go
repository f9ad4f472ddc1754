package ordered

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestTurnsWriteInOrderWithAnyPool(t *testing.T) {
	for _, size := range []int64{0, pageSize, 16 * pageSize} {
		pool, err := NewPool(t.Context(), size)
		if err != nil {
			t.Fatal(err)
		}
		var got, want bytes.Buffer
		var workers sync.WaitGroup
		lane, slots := pool.NewLane(&got), make(chan struct{}, 4)
		for i := range 600 {
			data := bytes.Repeat([]byte{byte(i)}, rand.N(100)/97*2*pageSize+rand.N(50))
			want.Write(data)
			want.WriteByte('|')
			slots <- struct{}{}
			turn := lane.Next()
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

// slowPages writes nothing until all other goroutines are stuck.
type slowPages struct {
	bytes.Buffer
	mostIdle, mostPages int
}

func (w *slowPages) WritePages(pages [][]byte, idle int) (int, error) {
	time.Sleep(time.Second)
	n := min(len(pages), 1+idle)
	w.mostIdle, w.mostPages = max(w.mostIdle, idle), max(w.mostPages, len(pages))
	w.Write(bytes.Join(pages[:n], nil))
	return n, nil
}

func TestAWriterThatIsBehindIsOfferedTheIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, turns = 8, 100
		pool, _ := NewPool(t.Context(), 16*pageSize)
		defer pool.Close()
		var got slowPages
		var want []byte
		var group sync.WaitGroup
		lane, slots := pool.NewLane(&got), make(chan struct{}, workers)
		for i := range turns {
			data := bytes.Repeat([]byte{byte(i)}, pageSize)
			want = append(want, data...)
			slots <- struct{}{}
			turn := lane.Next()
			group.Go(func() {
				defer func() { <-slots }()
				time.Sleep(time.Duration(turns - i)) // so that the oldest is the slowest
				_, err := turn.Write(data)
				if err := errors.Join(err, turn.Done(nil)); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if !bytes.Equal(got.Bytes(), want) {
			t.Error("the bytes are out of order")
		}
		if got.mostIdle != workers-1 || got.mostPages < workers {
			t.Errorf("the writer was offered up to %d processors and %d pages", got.mostIdle, got.mostPages)
		}
	})
}

func TestCancellingEndsAWait(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	pool, _ := NewPool(ctx, 0)
	defer pool.Close()
	lane := pool.NewLane(io.Discard)
	lane.Next()
	cause := errors.New("stop")
	go cancel(cause)
	if _, err := lane.Next().Write([]byte("x")); !errors.Is(err, cause) {
		t.Fatalf("error %v", err)
	}
}
