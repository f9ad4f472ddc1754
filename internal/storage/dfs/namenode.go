package dfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

const clientProtocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"

// A namenode is whichever of a cluster's is active. It takes one call at a time.
type namenode struct {
	addresses    []string
	login        ipc.Login
	dial         dialFunc
	failoverTime time.Duration
	ctx          context.Context
	close        context.CancelFunc

	mu       sync.Mutex
	last     ipc.Call
	current  int       // among the addresses
	conn     *ipc.Conn // nil if there is none
	hangUp   func()
	answered bool      // ever; until then an address may be wrong, and waiting is of no use
	lostAt   time.Time // zero while one is active
}

func newNamenode(addresses []string, login ipc.Login, dial dialFunc, failoverTime time.Duration) *namenode {
	n := &namenode{addresses: addresses, login: login, dial: dial, failoverTime: failoverTime}
	n.ctx, n.close = context.WithCancel(context.Background())
	rand.Read(n.last.Client[:])
	return n
}

// call repeats a call while the namenode is not ready for it, or none is active.
// It keeps its number, so a change whose answer was lost is not made twice.
func (n *namenode) call(method string, request ipc.Message) (ipc.Message, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.last = ipc.Call{Client: n.last.Client, ID: (n.last.ID + 1) & (1<<31 - 1), Method: method, Request: request}
	began := time.Now()
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		response, err := n.tryEach()
		if _, absent := errors.AsType[noneActive](err); absent {
			// The calls that have queued up meanwhile share one wait.
			if n.lostAt.IsZero() {
				n.lostAt = time.Now()
			}
			if !n.answered || time.Since(n.lostAt) >= n.failoverTime {
				return nil, err
			}
		} else if n.lostAt = (time.Time{}); !isNotReady(err) || time.Since(began) >= max(n.failoverTime, laterAnswersWithin) {
			return response, err
		}
		select {
		case <-time.After(pause):
		case <-n.ctx.Done():
			return nil, net.ErrClosed
		}
	}
}

// noneActive says what is wrong with each namenode.
type noneActive []string

func (causes noneActive) Error() string { return strings.Join(causes, "; ") }

func (n *namenode) tryEach() (ipc.Message, error) {
	var causes noneActive
	for range n.addresses {
		response, err := n.try()
		n.last.Retries++
		cause := absence(n.addresses[n.current], err)
		if cause == "" {
			n.answered = true
			return response, err
		}
		// A standby is a sign that a failover is under way, unless it is all that was named.
		n.answered = n.answered || isStandby(err) && len(n.addresses) > 1
		n.current = (n.current + 1) % len(n.addresses)
		causes = append(causes, cause)
	}
	return nil, causes
}

func (n *namenode) try() (ipc.Message, error) {
	if n.conn == nil {
		if err := n.connect(n.addresses[n.current]); err != nil {
			return nil, err
		}
	}
	response, err := n.conn.Do(n.last)
	if exception, ok := errors.AsType[*ipc.Exception](err); err != nil && (!ok || exception.Fatal || isStandby(err)) {
		n.hangUp()
		n.conn = nil
		if ok && exception.Name() == "AccessControlException" {
			return nil, n.refusal(err)
		}
	}
	return response, err
}

func (n *namenode) connect(address string) error {
	conn, err := n.dial(n.ctx, "tcp", address)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(n.ctx, func() { _ = conn.Close() })
	n.hangUp = func() { _, _ = stop(), conn.Close() }
	if n.conn, err = ipc.Open(conn, clientProtocol, n.login); err == nil {
		return nil
	}
	n.hangUp()
	if n.conn = nil; absence(address, err) != "" || isNotReady(err) {
		return err
	}
	return n.refusal(err)
}

// refusal does not wrap the cause: a missing ticket cache is not a missing file on HDFS.
func (n *namenode) refusal(err error) error {
	proof := "with Kerberos"
	switch n.login.Mechanism.(type) {
	case nil:
		proof = "without Kerberos (HADOOP_CONF_DIR has the cluster's settings)"
	case ipc.Token:
		proof = "with the delegation token in HADOOP_TOKEN_FILE_LOCATION"
	}
	return fmt.Errorf("cannot sign in to the namenode at %s %s: %s", n.addresses[n.current], proof, err.Error())
}

// absence describes an error after which another namenode is to be tried, and is "" for any other.
func absence(address string, err error) string {
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isStandby(err):
		return "the namenode at " + address + " is on standby"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "the namenode at " + address + " does not answer"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the namenode at " + address + " closed the connection: it has stopped, or that is not its RPC port"
	case isNetwork:
		return "cannot reach the namenode at " + address + ": " + network.Err.Error()
	}
	return ""
}

func exceptionName(err error) string {
	if exception, ok := errors.AsType[*ipc.Exception](err); ok {
		return exception.Name()
	}
	return ""
}

func isStandby(err error) bool {
	name := exceptionName(err)
	return name == "StandbyException" || name == "ObserverRetryOnActiveException"
}

// isNotReady reports whether the namenode is busy, or has yet to hear from the datanodes.
func isNotReady(err error) bool {
	exception, ok := errors.AsType[*ipc.Exception](err)
	return ok && (exception.Name() == "RetriableException" || exception.Name() == "NotReplicatedYetException" ||
		exception.Name() == "SafeModeException" && strings.Contains(exception.Message, "turned off automatically"))
}
