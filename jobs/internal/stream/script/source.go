package script

import (
	"errors"
	"io"
	"os"
	"time"
)

// A source is a script's stdout or stderr. Two buffers take turns, so that one
// fills while the other is used.
type source struct {
	pieces chan piece // nil after the end
	empty  chan []byte
}

type piece struct {
	data []byte
	err  error
}

// open returns the script's end of the pipe.
func (s *source) open(pieceSize int) (*os.File, error) {
	r, w, err := newPipe()
	if err != nil {
		return nil, err
	}
	s.pieces, s.empty = make(chan piece, 2), make(chan []byte, 2)
	for range cap(s.empty) {
		s.empty <- make([]byte, pieceSize)
	}
	go readPieces(r, s.empty, s.pieces)
	return w, nil
}

func readPieces(pipe *os.File, empty <-chan []byte, pieces chan<- piece) {
	defer pipe.Close()
	reads := 0
	for buffer := range empty {
		n, err := pipe.Read(buffer)
		pieces <- piece{buffer[:n], err}
		if err != nil {
			return
		}
		// Most scripts write 4 KiB at a time. Waking for each write would cost more
		// than the work on it, so let a busy pipe fill. A short run is not delayed.
		if reads++; reads > 16 && n < len(buffer)/2 {
			time.Sleep(pipeFillTime)
		}
	}
}

func (s *source) deliver(p piece, use func([]byte) error) error {
	if p.err != nil {
		s.pieces = nil
		if errors.Is(p.err, io.EOF) {
			return nil
		}
		return p.err
	}
	err := use(p.data)
	s.empty <- p.data[:cap(p.data)]
	return err
}

func (s *source) close() {
	if s.empty != nil {
		close(s.empty)
	}
}
