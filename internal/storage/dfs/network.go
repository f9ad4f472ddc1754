package dfs

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"time"
)

const (
	// A wrong address should fail quickly, but a server that has once answered may be pausing to collect garbage.
	firstAnswerWithin  = 5 * time.Second
	laterAnswersWithin = 60 * time.Second
)

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// dialer makes connections on which no wait is endless.
func dialer(firstAnswer time.Duration) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: firstAnswerWithin}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		timed := &timedConn{Conn: conn}
		timed.patience.Store(int64(firstAnswer))
		return timed, nil
	}
}

// A timedConn limits each read and write, where the library's deadlines would limit a whole transfer.
type timedConn struct {
	net.Conn
	patience atomic.Int64 // a time.Duration
	answered bool
}

func (c *timedConn) deadline() time.Time { return time.Now().Add(time.Duration(c.patience.Load())) }

func (c *timedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(c.deadline()); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	// These four bytes would be taken for a length.
	if !c.answered && bytes.HasPrefix(p[:n], []byte("HTTP")) {
		return 0, fmt.Errorf("%s is a web server; a namenode's RPC port is often 8020 or 9000", c.RemoteAddr())
	}
	if n > 0 {
		c.answered = true
		c.patience.Store(int64(laterAnswersWithin))
	}
	return n, err
}

func (c *timedConn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(c.deadline()); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}
