package dfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
)

const (
	// A wrong address should fail quickly, but a server that has once answered may be pausing to collect garbage.
	firstAnswerWithin  = 5 * time.Second
	laterAnswersWithin = 60 * time.Second
)

// dialer makes connections on which no wait is endless.
func dialer(firstAnswer time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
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
	// The library would take these four bytes for a length, and allocate a gigabyte.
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

// explain turns the failure of a call to the namenode into its cause, in one
// line. The result never wraps io.EOF, which a caller could take for a file's end.
func (cl *cluster) explain(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	var remote hdfs.Error
	namenode := strings.Join(cl.namenodes, " or ")
	_, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.As(err, &remote):
		message, _, _ := strings.Cut(remote.Message(), "\n") // a Java stack trace follows
		return fmt.Errorf("the namenode says: %s", message)
	case errors.Is(err, fs.ErrPermission) && !isNetwork && cl.rpc != nil:
		return fmt.Errorf("%w to the HDFS user %q (HADOOP_USER_NAME names another)", fs.ErrPermission, cl.rpc.User())
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the namenode at %s does not answer: %w", namenode, os.ErrDeadlineExceeded)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the namenode at %s closed the connection: it has stopped, or that is not its RPC port", namenode)
	case isNetwork:
		return fmt.Errorf("cannot reach the namenode at %s: %w", namenode, err)
	}
	// The library gives this failure only as text.
	if cause, found := strings.CutPrefix(err.Error(), "no available namenodes: "); found {
		return fmt.Errorf("cannot reach the namenode at %s: %s", namenode, cause)
	}
	return err
}
