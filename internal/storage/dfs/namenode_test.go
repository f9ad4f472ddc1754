package dfs

import (
	"errors"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

// A script gives the answers of all namenodes, in turn; the last is repeated. Each is the name of an
// exception with its message, "hang up", or "" for success.
type script struct {
	mu      sync.Mutex
	answers []string
	calls   []ipc.Call
}

func (s *script) namenode(t *testing.T, count int, failoverTime time.Duration) *namenode {
	var addresses []string
	for range count {
		addresses = append(addresses, listen(t, func(conn net.Conn) {
			ipc.Serve(conn, func(call ipc.Call) (ipc.Message, error) { return s.answer(conn, call) })
		}))
	}
	n := newNamenode(addresses, ipc.Login{User: "ann"}, dialer(time.Minute), failoverTime)
	t.Cleanup(n.close)
	return n
}

func (s *script) answer(conn net.Conn, call ipc.Call) (ipc.Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	answer := s.answers[min(len(s.calls), len(s.answers)-1)]
	s.calls = append(s.calls, call)
	switch answer {
	case "":
		return call.Request, nil
	case "hang up":
		return nil, conn.Close()
	}
	name, message, _ := strings.Cut(answer, ": ")
	return nil, &ipc.Exception{Class: "org.apache.hadoop." + name, Message: message + "\n\tat Stack.trace"}
}

func TestCallIsRepeatedUnderItsOwnNumber(t *testing.T) {
	s := &script{answers: []string{
		"", "hang up", "StandbyException", "StandbyException", "RetriableException",
		"SafeModeException: Safe mode will be turned off automatically in 2 seconds.", "NotReplicatedYetException", "",
	}}
	n := s.namenode(t, 2, time.Minute)
	for _, path := range []string{"/a", "/b"} {
		if response, err := n.call("delete", ipc.Message{}.AddText(requestPath, path)); err != nil || response.Text(requestPath) != path {
			t.Fatal(response, err)
		}
	}
	first, repeated := s.calls[0], s.calls[1:]
	if len(s.calls) != len(s.answers) || first.ID == repeated[0].ID {
		t.Fatalf("%+v", s.calls)
	}
	for i, call := range repeated {
		if call.ID != repeated[0].ID || call.Client != first.Client || call.Retries != i {
			t.Errorf("attempt %d is %+v", i, call)
		}
	}
}

func TestCallIsNotRepeatedInVain(t *testing.T) {
	for _, test := range []struct {
		namenodes int
		answer    string
		want      string
	}{
		{1, "StandbyException", "is on standby"},
		{2, "hang up", "closed the connection"},
		{1, "SafeModeException: It was turned on manually.", "turned on manually"},
		{1, "DSQuotaExceededException: The quota is exceeded", "quota is exceeded"},
	} {
		s := &script{answers: []string{test.answer}}
		_, err := s.namenode(t, test.namenodes, time.Minute).call("create", nil)
		s.mu.Lock()
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "\n") || len(s.calls) != test.namenodes {
			t.Errorf("%s: %v, after %d calls", test.answer, err, len(s.calls))
		}
		s.mu.Unlock()
	}
}

func TestCallsShareOneWait(t *testing.T) {
	s := &script{answers: []string{"StandbyException"}}
	n := s.namenode(t, 2, 50*time.Millisecond)
	var attempts []int
	for range 3 {
		if _, err := n.call("getFileInfo", nil); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		attempts = append(attempts, n.last.Retries)
	}
	if attempts[0] <= 2 || !slices.Equal(attempts[1:], []int{2, 2}) {
		t.Errorf("the calls made %v attempts", attempts)
	}
}

func TestCloseEndsAWait(t *testing.T) {
	n := (&script{answers: []string{"StandbyException"}}).namenode(t, 2, time.Hour)
	time.AfterFunc(20*time.Millisecond, n.close)
	if _, err := n.call("renewLease", nil); !errors.Is(err, net.ErrClosed) {
		t.Error(err)
	}
}

func TestSettingsOfATask(t *testing.T) {
	t.Setenv("fs_defaultFS", "hdfs://prod-1")
	t.Setenv("dfs_ha_namenodes_prod_1", "a")
	t.Setenv("dfs_namenode_rpc_address_prod_1_a", "a.example:1")
	name, namenodes, err := settings{map[string]string{"fs.defaultFS": "hdfs://other"}}.namenodes("")
	if name != "prod-1" || !slices.Equal(namenodes, []string{"a.example:1"}) {
		t.Error(name, namenodes, err)
	}
}
