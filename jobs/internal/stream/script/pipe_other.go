//go:build !linux

package script

import "os"

// pipeFillTime is zero because these pipes are small: a pause would stall the script.
const pipeFillTime = 0

func newPipe() (r, w *os.File, err error) { return os.Pipe() }
