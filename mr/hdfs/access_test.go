package hdfs_test

import "testing"

func (s *session) allows(name, want string) {
	s.t.Helper()
	if got := s.control("access @" + name); got != want {
		s.t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
}

func TestReplacedOutputKeepsItsAccess(t *testing.T) {
	s := newSession(t)
	s.write("a", "one two\n")
	s.ok("wordcount a -O @out")
	for _, name := range []string{"listed", "plain"} {
		s.ok("fs put a @" + name)
	}
	s.control("fs -chown -R ann:secret @out @listed")
	s.control("fs -chmod 1700 @out")
	s.control("fs -chmod 600 @out/part-r-00000 @plain")
	s.control("fs -setfacl -m default:user:guest:r-x @out")
	s.control("fs -setfacl --set user::rw-,user:guest:rw-,group::---,mask::r--,other::--- @listed")
	s.control("fs -setfacl -m default:user:guest:rwx @") // which the new files must not take after

	before := map[string]string{}
	for _, name := range []string{"out", "out/_SUCCESS", "out/part-r-00000", "listed", "plain"} {
		before[name] = s.control("access @" + name)
	}
	s.ok("wordcount a --reducers 2 -O @out --overwrite")
	s.ok("wordcount a -o @listed")
	s.ok("fs put -f a @plain")
	for name, want := range before {
		s.allows(name, want)
	}
	s.allows("out/part-r-00001", "ann:secret user::rw-,group::---,other::---")
	s.allows("listed", "ann:secret user::rw-,user:guest:rw-,group::---,mask::r--,other::---")
	s.as("guest").prints("fs cat @listed", "one\t1\ntwo\t1\n")
	s.as("guest").fails("fs cat @plain", "permission denied")
}

func TestGroupThatCannotBeKeptWidensNothing(t *testing.T) {
	s := newSession(t)
	s.write("a", "one\n")
	s.control("fs -chmod 777 @")
	ann := s.as("ann")
	for _, test := range []struct{ group, acl, want string }{
		{"secret", "user::rw-,group::r--,other::---", "ann:secret user::rw-,group::r--,other::---"},
		{"board", "user::rw-,group::r--,other::---", "ann:supergroup user::rw-,group::---,other::---"},
		{"board", "user::rw-,group::rw-,other::r--", "ann:supergroup user::rw-,group::r--,other::r--"},
		{"board", "user::rw-,group::---,other::r--", "ann:supergroup user::rw-,group::---,other::---"},
		{"board", "user::rw-,user:guest:r--,group::r--,group:staff:---,mask::r--,other::r--",
			"ann:supergroup user::rw-,user:guest:r--,group::---,group:staff:---,mask::r--,other::---"},
	} {
		s.ok("fs put -f a @out")
		s.control("fs -chown bo:" + test.group + " @out")
		s.control("fs -setfacl --set " + test.acl + " @out")
		ann.ok("wordcount a -o @out")
		s.allows("out", test.want)
	}
}
