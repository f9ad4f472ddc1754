package dfs

import (
	"context"
	"fmt"
	"math"
	"net"

	"github.com/mrbatch/mrbatch/internal/storage/dfs/ipc"
)

// dialRelay gives the library what it takes for a connection to a namenode that never fails.
func (cl *cluster) dialRelay(context.Context, string, string) (net.Conn, error) {
	library, relay := net.Pipe()
	go ipc.Serve(relay, cl.relay)
	return library, nil
}

func (cl *cluster) relay(call ipc.Call) (ipc.Message, error) {
	switch call.Method {
	case "addBlock":
		return cl.addBlock(call.Request)
	case "getBlockLocations":
		return cl.locateBlocks(call.Request)
	case "create", "getFileInfo":
		response, err := cl.namenode.call(call.Method, call.Request)
		return hideEncryption(response), err
	}
	return cl.namenode.call(call.Method, call.Request)
}

// addBlock asks until it gets a block whose datanodes are all up. The namenode
// offers a dead one for ten minutes, and the library would fail on it.
func (cl *cluster) addBlock(request ipc.Message) (ipc.Message, error) {
	const mostAttempts = 10
	for range mostAttempts {
		asked := request.Without(addExcluded)

		for _, node := range cl.datanodes.dead() {
			asked = asked.Add(addExcluded, node)
		}
		response, err := cl.namenode.call("addBlock", asked)
		if err != nil {
			cl.datanodes.forget() // they may be all that there are
			return nil, err
		}
		block := response.Get(responseValue)
		if cl.datanodes.allUp(block) {
			return response, nil
		}
		abandon := ipc.Message{}.Add(abandonBlock, block.Get(blockID)).Add(abandonPath, request.Get(requestPath)).
			Add(abandonClient, request.Get(addClient)).AddUint(abandonFileID, request.Uint(addFileID))
		if _, err := cl.namenode.call("abandonBlock", abandon); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%d datanodes cannot be reached", len(cl.datanodes.dead()))
}

// locateBlocks makes the list of an open file's blocks end with the last that holds any bytes.
// The library asks only for those within the namenode's stale length, and ignores the separate last block.
func (cl *cluster) locateBlocks(request ipc.Message) (ipc.Message, error) {
	response, err := cl.namenode.call("getBlockLocations", request.Without(locateLength).AddUint(locateLength, math.MaxInt64/2))
	file := response.Get(responseValue)
	last := growingBlock(file)
	if last == nil {
		return response, err
	}
	size, node, err := cl.datanodes.flushedSize(last)
	if err != nil {
		return nil, err
	}
	amended := file.Without(fileBlocks)
	for block := range file.All(fileBlocks) {
		if block.Uint(blockOffset) < last.Uint(blockOffset) {
			amended = amended.Add(fileBlocks, block)
		}
	}
	if size > 0 {
		// The library asks for the size again, and believes the first datanode.
		amended = amended.Add(fileBlocks, append(ipc.Message{}.Add(blockNodes, node), last...))
	}
	return ipc.Message{}.Add(responseValue, amended), nil
}

// growingBlock returns the last block of a file if the namenode does not know its size, or else nil.
func growingBlock(file ipc.Message) ipc.Message {
	if file.Uint(fileIsOpen) == 0 || file.Uint(fileLastIsComplete) != 0 {
		return nil
	}
	return file.Get(fileLastBlock)
}
