package dfs

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

const (
	datanodeProtocol = "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol"

	trustedFor = 5 * time.Second  // spares many small files a check each
	shunnedFor = 10 * time.Minute // as in Hadoop's client; by then the namenode has noticed
)

// datanodes asks a cluster's datanodes what the namenode does not know yet.
type datanodes struct {
	byName bool
	login  ipc.Login

	mu     sync.Mutex
	checks map[string]check // by address
}

type check struct {
	dead    ipc.Message // the node, or nil if it was up
	expires time.Time
}

func (d *datanodes) address(node ipc.Message, port protowire.Number) string {
	id := node.Get(nodeID)
	host := id.Text(nodeIP)
	if d.byName {
		host = id.Text(nodeName)
	}
	return net.JoinHostPort(host, strconv.FormatUint(id.Uint(port), 10))
}

// allUp reports whether each datanode of a block accepts a connection.
func (d *datanodes) allUp(block ipc.Message) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	up := true
	for node := range block.All(blockNodes) {
		address := d.address(node, nodeDataPort)
		if time.Now().After(d.checks[address].expires) {
			d.checks[address] = probe(address, node)
		}
		up = up && d.checks[address].dead == nil
	}
	return up
}

func probe(address string, node ipc.Message) check {
	conn, err := net.DialTimeout("tcp", address, firstAnswerWithin)
	if err != nil {
		return check{node, time.Now().Add(shunnedFor)}
	}
	_ = conn.Close() // nothing was written
	return check{nil, time.Now().Add(trustedFor)}
}

// dead returns those that have lately failed a check.
func (d *datanodes) dead() (nodes []ipc.Message) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.checks {
		if c.dead != nil && time.Now().Before(c.expires) {
			nodes = append(nodes, c.dead)
		}
	}
	return nodes
}

func (d *datanodes) forget() {
	d.mu.Lock()
	defer d.mu.Unlock()
	clear(d.checks)
}

// flushedSize returns how much can be read of a block that is being written, and a datanode that has it.
func (d *datanodes) flushedSize(block ipc.Message) (int64, ipc.Message, error) {
	failure := errors.New("the namenode names none")
	// A block that the writer has only just been given is on no datanode yet.
	begun := block.Get(blockNodes) == nil || block.Get(blockID).Uint(idSize) > 0
	for node := range block.All(blockNodes) {
		size, err := d.askSize(d.address(node, nodeCallPort), block)
		if err == nil {
			return size, node, nil
		}
		failure, begun = err, begun || exceptionName(err) != "ReplicaNotFoundException"
	}
	if !begun {
		return 0, nil, nil
	}
	return 0, nil, fmt.Errorf("it is still being written, and no datanode tells its length: %s", failure.Error())
}

func (d *datanodes) askSize(address string, block ipc.Message) (int64, error) {
	raw, err := dialer(laterAnswersWithin)(context.Background(), "tcp", address)
	if err != nil {
		return 0, err
	}
	defer raw.Close()
	login, token := d.login, block.Get(blockToken)
	if login.Mechanism = nil; len(token.Get(tokenIdentifier)) > 0 {
		login.Mechanism = ipc.Token{Identifier: token.Get(tokenIdentifier), Password: token.Get(tokenPassword)}
	}
	conn, err := ipc.Open(raw, datanodeProtocol, login)
	if err != nil {
		return 0, err
	}
	response, err := conn.Do(ipc.Call{Method: "getReplicaVisibleLength", Request: ipc.Message{}.Add(replicaBlock, block.Get(blockID))})
	size := int64(response.Uint(responseValue))
	if size < 0 {
		return 0, errors.New("the copy was cut off by a restart, and awaits recovery (hdfs debug recoverLease)")
	}
	return size, err
}
