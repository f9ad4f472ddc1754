package hdfs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
)

func TestOpenFileIsReadAsFarAsItIsFlushed(t *testing.T) {
	s := newSession(t)
	s.ok("fs mkdir @logs")
	var all strings.Builder
	// The lines are of 16 bytes, so one flush ends with a block, and the last passes two more.
	for _, lines := range []int{0, 100, 10_000, 1 << 16, 1<<16 + 1, 200_000} {
		start := all.Len()
		for all.Len() < 16*lines {
			fmt.Fprintf(&all, "%015d\n", all.Len())
		}
		s.write("more", all.String()[start:])
		s.control("flush ./more @logs/open")
		s.prints("sort @logs/open --split-size 100KiB", all.String())
		s.prints("sort @logs", all.String())
		s.prints("fs cat @logs/open", all.String())
	}
	defer s.control("restart")
	s.control("stop datanode")
	s.prints("sort @logs", all.String())
	// A copy whose datanode has restarted has no length until it is recovered.
	s.control("restart")
	for range 6 { // the namenode shuffles the copies
		s.prints("fs cat @logs/open", all.String())
	}
	s.control("stop datanode")
	s.control("stop datanode")
	if clustertest.Has("--ha") {
		s.control("stop datanode")
	}
	s.fails("sort @logs", "it is still being written, and no datanode tells its length")
	s.control("restart")
	s.fails("sort @logs", "it is still being written, and no datanode tells its length")
}

func TestDirectoryOfSeveralPages(t *testing.T) {
	s := newSession(t)
	var want strings.Builder
	for i := range 25 { // the cluster lists ten at a time
		s.write(fmt.Sprint("in/", i), fmt.Sprintf("%02d\n", i))
		fmt.Fprintf(&want, "%02d\n", i)
	}
	s.ok("fs put in @")
	s.prints("sort @in", want.String())
}
