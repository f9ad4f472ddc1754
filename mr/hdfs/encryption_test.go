package hdfs_test

import (
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
)

func TestEncryptionZone(t *testing.T) {
	s := newSession(t, "--kms")
	text := s.ok("gen text 3MiB")
	s.write("in", text)
	sorted := s.ok("sort in")
	s.ok("fs mkdir @zone")
	s.control("encrypt @zone")
	s.fails("sort in -O @zone --overwrite", "the root of an encryption zone")
	s.control("fs -put ./in @zone/in")
	users := []*session{s}
	if clustertest.Has("--kerberos") {
		users = append(users, s.asTask("etl/localhost"))
	}
	for _, user := range users {
		user.ok("sort @zone/in --split-size 100001B -o @zone/out")
		s.control("fs -get -f @zone/out ./out")
		if s.read("out") != sorted {
			t.Error("Hadoop's client reads something else")
		}
	}

	s.ok("fs rm @zone/in")
	inTrash := "@zone/.Trash/*/Current" + strings.TrimPrefix(s.dir, "hdfs://") + "/zone/in"
	s.prints("fs cat "+inTrash, text)
	s.ok("fs rm " + inTrash)
	s.fails("fs cat "+inTrash, "does not exist")
}
