//go:build !unix

package contest

import "os"

// peakRSS is not known here, which fails any check of a cap.
func peakRSS(*os.ProcessState) int64 { return 0 }

func syncDisks() {}
