package ipc

import (
	"errors"
	"io"
	"net"

	"google.golang.org/protobuf/encoding/protowire"
)

// Serve answers a client that does not sign in, until the connection fails, and closes that.
// An error that is no [*Exception] reaches the client as one without a class.
func Serve(conn net.Conn, answer func(Call) (Message, error)) {
	defer conn.Close()
	_, err := io.CopyN(io.Discard, conn, int64(len(preamble))+1)
	for err == nil {
		var messages [3]Message
		if messages, err = unpack(conn); err != nil {
			return
		}
		header := messages[0]
		call := Call{
			ID:      int32(protowire.DecodeZigZag(header.Uint(requestCall))),
			Retries: int(protowire.DecodeZigZag(header.Uint(requestRetries))),
			Method:  messages[1].Text(methodName),
			Request: messages[2],
		}
		copy(call.Client[:], header.Get(requestClient))
		if call.ID != contextCall {
			response, failure := answer(call)
			_, err = conn.Write(reply(call.ID, response, failure))
		}
	}
}

func reply(call int32, response Message, failure error) []byte {
	header := Message{}.AddUint(responseCall, uint64(uint32(call)))
	if failure == nil {
		return pack(header.AddUint(responseStatus, statusSuccess), response)
	}
	exception, ok := errors.AsType[*Exception](failure)
	if !ok {
		exception = &Exception{Message: failure.Error()}
	}
	return pack(header.AddUint(responseStatus, statusError).AddText(responseClass, exception.Class).AddText(responseMessage, exception.Message))
}
