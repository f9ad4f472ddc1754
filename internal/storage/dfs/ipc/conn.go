// Package ipc speaks Hadoop's protocol for remote calls.
//
// A client opens with a preamble, signs in by SASL if the cluster has Kerberos,
// names the protocol that it wants, and then sends one call at a time. A call and
// its answer are each a packet of protocol buffers. Under "integrity" or
// "privacy", every packet after the sign-in travels signed or encrypted inside
// another. Hadoop's RpcHeader.proto defines the messages.
package ipc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"

	"google.golang.org/protobuf/encoding/protowire"
)

// The numbers of calls that belong to the connection itself.
const (
	contextCall = -3
	saslCall    = -33
)

// A Login says who the client is.
type Login struct {
	User       string       // taken on trust where there is no Mechanism
	Mechanism  Mechanism    // a [Token] or a [Kerberos]
	Protection []Protection // in order of preference; none accepts any
}

// A Call is a request with its identity. A namenode remembers the Client and ID of
// a change, even across a failover, so that a repeated call takes effect once.
type Call struct {
	Client  [16]byte
	ID      int32
	Retries int
	Method  string
	Request Message
}

func (c Call) header() Message {
	const protocolBuffers, finalPacket = 2, 0
	return Message{}.AddUint(requestKind, protocolBuffers).AddUint(requestOperation, finalPacket).
		AddUint(requestCall, protowire.EncodeZigZag(int64(c.ID))).
		Add(requestClient, c.Client[:]).AddUint(requestRetries, protowire.EncodeZigZag(int64(c.Retries)))
}

// A Conn is a client's connection, for one goroutine.
type Conn struct {
	conn     net.Conn
	protocol string
	layer    layer // nil if packets travel bare
}

// Open signs in over conn, which stays the caller's to close. The protocol is the name of a Java interface.
func Open(conn net.Conn, protocol string, login Login) (*Conn, error) {
	const (
		noSASL, withSASL             = "\x00", "\xdf"
		contextUser, contextProtocol = 2, 3
		userName                     = 1
	)
	c := &Conn{conn: conn, protocol: protocol}
	context, opening := Message{}.AddText(contextProtocol, protocol), preamble+withSASL
	if login.Mechanism == nil {
		context, opening = context.Add(contextUser, Message{}.AddText(userName, login.User)), preamble+noSASL
	}
	_, err := io.WriteString(conn, opening)
	if err == nil && login.Mechanism != nil {
		err = c.signIn(login)
	}
	if err != nil {
		return nil, err
	}
	return c, c.send(pack(Call{ID: contextCall}.header(), context))
}

// Do makes a call. The connection is of no further use after any error but an [*Exception] that is not fatal.
func (c *Conn) Do(call Call) (Message, error) {
	method := Message{}.AddText(methodName, call.Method).AddText(methodProtocol, c.protocol).AddUint(methodVersion, 1)
	if err := c.send(pack(call.header(), method, call.Request)); err != nil {
		return nil, err
	}
	if c.layer == nil {
		return receive(c.conn, call.ID)
	}
	wrapped, err := receive(c.conn, saslCall)
	if exception, ok := errors.AsType[*Exception](err); ok {
		// It is not signed, so it must not pass for the call's answer.
		return nil, fmt.Errorf("%w: %s", errForged, exception.Error())
	}
	if err != nil {
		return nil, err
	}
	packet, err := c.layer.unwrap(wrapped.Get(saslToken))
	if err != nil {
		return nil, err
	}
	return receive(bytes.NewReader(packet), call.ID)
}

func (c *Conn) send(packet []byte) error {
	if c.layer != nil {
		token, err := c.layer.wrap(packet)
		if err != nil {
			return err
		}
		packet = pack(Call{ID: saslCall}.header(), Message{}.AddUint(saslState, stateWrap).Add(saslToken, token))
	}
	_, err := c.conn.Write(packet)
	return err
}
