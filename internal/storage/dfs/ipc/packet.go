package ipc

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of RpcRequestHeaderProto, RequestHeaderProto and RpcResponseHeaderProto.
const (
	requestKind, requestOperation              = 1, 2
	requestCall, requestClient, requestRetries = 3, 4, 5
	methodName, methodProtocol, methodVersion  = 1, 2, 3
	responseCall, responseStatus               = 1, 2
	responseClass, responseMessage             = 4, 5
)

const (
	statusSuccess = iota
	statusError
	statusFatal
)

const (
	preamble      = "hrpc\x09\x00" // version 9, and the default class of service
	longestPacket = 128 << 20      // Hadoop's own limit for an answer
)

var errMalformed = errors.New("the answer is not in Hadoop's protocol")

// An Exception is a failure that a server reports.
type Exception struct {
	Class   string // Java's, in full
	Message string // a stack trace may follow its first line
	Fatal   bool   // the server hangs up after it
}

func (e *Exception) Error() string {
	line, _, _ := strings.Cut(e.Message, "\n")
	return line
}

// Name returns the class without its package.
func (e *Exception) Name() string { return e.Class[strings.LastIndexAny(e.Class, ".$")+1:] }

// Is knows [fs.ErrNotExist] and [fs.ErrPermission].
func (e *Exception) Is(target error) bool {
	return target == fs.ErrNotExist && e.Name() == "FileNotFoundException" ||
		target == fs.ErrPermission && e.Name() == "AccessControlException" && !e.Fatal
}

// pack makes a packet: its length, and then each message after its own.
func pack(messages ...Message) []byte {
	packet := make([]byte, 4)
	for _, m := range messages {
		packet = protowire.AppendBytes(packet, m)
	}
	binary.BigEndian.PutUint32(packet, uint32(len(packet)-4))
	return packet
}

// unpack reads a packet of up to three messages. Those that it lacks are nil.
func unpack(r io.Reader) (messages [3]Message, err error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return messages, err
	}
	if length == 0 || length > longestPacket {
		return messages, errMalformed
	}
	packet := make([]byte, length)
	if _, err := io.ReadFull(r, packet); err != nil {
		return messages, err
	}
	for i := 0; i < len(messages) && len(packet) > 0; i++ {
		m, size := protowire.ConsumeBytes(packet)
		if size < 0 {
			return messages, errMalformed
		}
		messages[i], packet = m[:len(m):len(m)], packet[size:]
	}
	return messages, nil
}

// receive reads the answer to a call.
func receive(r io.Reader, call int32) (Message, error) {
	messages, err := unpack(r)
	switch header := messages[0]; {
	case err != nil:
		return nil, err
	case header.Uint(responseStatus) != statusSuccess:
		return nil, &Exception{header.Text(responseClass), header.Text(responseMessage), header.Uint(responseStatus) == statusFatal}
	case int32(header.Uint(responseCall)) != call:
		return nil, errMalformed
	}
	return messages[1], nil
}
