package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const someRows = "k,v\na,1\nb,2\nragged,3,4\n"

// refused requires status 2, a message with the words, and no file changed.
func (s site) refused(args string, words ...string) {
	s.Helper()
	before := s.files()
	c := s.mrbatch(args)
	if status, said := c.status(), c.stderr.String(); status != 2 || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(said, w) }) {
		s.Fatalf("%s: status %d and %q; want 2 and %q", args, status, said, words)
	}
	s.wantFiles(before)
}

func (s site) wantText(name, want string) {
	s.Helper()
	if got := string(s.read(name)); got != want {
		s.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAForgottenFileNameDestroysNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("a1.csv", []byte(someRows))
	s.write("a2.csv", []byte("k,v\nc,5\n"))
	for _, flag := range []string{"--report", "--stats", "--rejects"} {
		s.refused("group --by k "+flag+" a1.csv a2.csv", flag, "a1.csv")
	}
	s.refused("wordcount --stats a1.csv", "--stats would replace a1.csv")
	s.write("cpu.pprof", []byte(someRows))
	s.refused("sort a1.csv --profile cpu", "--profile would replace cpu.pprof")

	// Lines without a header could be earlier rejects, so they are kept.
	for i, lines := range []string{"1 http://example.com/ 2 3\n", "4 http://example.com/ 5 6\n"} {
		s.write("visits1", []byte(lines))
		s.write("visits2", []byte("7 http://example.com/ 8 9\nbad\n"))
		c := s.mrbatch("traffic --rejects visits1 visits2")
		c.succeeds()
		kept := fmt.Sprintf("visits1.~%d~", i+1)
		if s.wantText(kept, lines); !strings.Contains(c.stderr.String(), kept) {
			t.Errorf("stderr %q", &c.stderr)
		}
	}
}

func TestARunReplacesItsOwnFiles(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("d/a.csv", []byte(someRows))
	s.write("empty.json", []byte("\n"))
	for range 2 {
		s.mrbatch("group --by k d -o out --rejects bad --stats empty.json --report d/run.html --profile mem --profile-dir d").succeeds()
		s.wantText("out", "a\t1\nb\t1\n")
		s.wantText("bad", "ragged,3,4\n")
	}
	if unix.Setxattr(s.path("out"), "user.probe", nil, 0) == nil {
		s.write("d/a.csv", []byte("k,v\na,1\nother,3,4\n"))
		s.mrbatch("group --by k d/a.csv --rejects bad").succeeds()
	}
	if kept, _ := filepath.Glob(s.path("*~")); len(kept) > 0 {
		t.Errorf("its own files were kept as %q", kept)
	}
}

func TestRolesThatWouldLoseAFileAreRefusedFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, name := range []string{"a.csv", "b.csv", "d/a.csv", "o/part-r-00000"} {
		s.write(name, []byte(someRows))
	}
	s.write("s", nil)
	s.refused("group --by k --rejects a.csv <a.csv", "standard input is an input")
	s.refused("group --by k --rejects s a.csv >s", "same file")
	s.refused("join a.csv b.csv --on k --broadcast --stats b.csv", "b.csv")
	s.refused("group --by k d --report d/a.csv", "d/a.csv")
	for _, flag := range []string{"--rejects o/bad.csv", "--stats o/stats.json", "--profile cpu --profile-dir o/deep/er"} {
		s.refused("group --by k a.csv -O o --overwrite "+flag, "is inside -O o")
		s.refused("group --by k a.csv -O new "+strings.Replace(flag, "o/", "new/", 1), "is inside -O new")
	}
	c := s.mrbatch("sort -T missing")
	c.Stdin, _ = s.pipe() // which never ends
	c.fails("missing", "-T")
}

// Each pair of roles meets in one file, under one name and through both kinds of link.
func TestEveryPairOfRoles(t *testing.T) {
	t.Parallel()
	const data, other = "k,v\na,1\nb,2\n", "k,w\na,x\nb,y\n"
	// Each role gives the file its name, and says how to know that it is whole afterwards.
	type role struct{ name, words, opening string }
	roles := []role{
		{name: "input"}, {name: "directory"}, {name: "stdin"}, {name: "side"},
		{"-o", "-o %s", "k,"}, {"-O", "--overwrite -O %s", ""}, {"stdout", ">>%s", ""},
		{"--rejects", "--rejects %s", ""}, {"--stats", "--stats %s", "{"}, {"--report", "--report %s", "<!doctype"},
		{"--profile", "--profile mem --profile-dir %s", "\x1f\x8b"},
	}
	for i, first := range roles {
		for _, second := range roles[max(i+1, 4):] {
			for _, link := range []string{"none", "symbolic", "hard"} {
				for _, contents := range []string{data, ""} {
					if contents == "" && first.words == "" {
						continue // an empty input has nothing to lose
					}
					t.Run(fmt.Sprint(first.name, "/", second.name, "/", link, "/", len(contents)), func(t *testing.T) {
						s := newSite(t)
						s.write("d/mem.pprof", []byte(contents))
						s.write("left", []byte(other))
						s.write("right", []byte(other))
						s.must(os.Mkdir(s.path("e"), 0o777))
						names := [2]string{"d/mem.pprof", "e/mem.pprof"}
						switch link {
						case "none":
							names[1] = "./e/../d/mem.pprof"
						case "symbolic":
							s.must(os.Symlink("../d/mem.pprof", s.path(names[1])))
						default:
							s.must(os.Link(s.path(names[0]), s.path(names[1])))
						}
						left, right, rest := "left", "right", ""
						for i, r := range []role{first, second} {
							switch name := names[i]; r.name {
							case "input":
								left = name
							case "directory":
								left = "d"
							case "stdin":
								left, rest = "-", rest+" <"+name
							case "side":
								right = name
							case "--profile":
								rest += " " + fmt.Sprintf(r.words, strings.TrimSuffix(name, "/mem.pprof"))
							default:
								rest += " " + fmt.Sprintf(r.words, name)
							}
						}
						before := s.files()
						c := s.mrbatch("join --on k --broadcast " + left + " " + right + rest)
						if c.status() != 0 {
							s.wantFiles(before)
							return
						}
						now := string(s.read(names[1]))
						switch pair := first.name + " " + second.name; {
						case second.name == "-o" && first.words == "", pair == "-o stdout":
							// The result may take the place of an input, and then nothing goes to stdout.
							if !strings.HasPrefix(string(s.read(names[min(len(first.words), 1)^1])), "k,") || strings.Count(now, "\n") < 3 && link != "hard" {
								t.Errorf("the result is %q", now)
							}
						case first.name == "stdout" && second.opening != "" && second.name != "--profile":
							if !strings.HasPrefix(now, contents+"k,w") || !strings.Contains(now, "\n"+second.opening) {
								t.Errorf("the rows and the report are %.200q", now)
							}
						case second.name == "stdout":
							if !strings.HasPrefix(now, contents+"k,") {
								t.Errorf("the input and the rows are %q", now)
							}
						default:
							t.Errorf("it was not refused, and the file holds %.200q", now)
						}
					})
				}
			}
		}
	}
}

func TestTheStatusAndTheFilesAgree(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in", []byte("b\na\n"))
	s.write("out", []byte("old\n"))
	s.mrbatch("sort in -o out --report /dev/full").fails("--report", "no space left")
	s.wantText("out", "old\n")

	// One page has room for the start of a report, but not for the whole.
	s.must(os.Mkdir(s.path("small"), 0o777))
	c := s.withMounts(`mount -t tmpfs -o size=4k none small || exit 9; exec "$M" sort in in in in -o out --sort-buffer 64K --report small/run.html -D long=` + strings.Repeat("x", 5000))
	c.succeeds()
	if s.wantText("out", "a\na\na\na\nb\nb\nb\nb\n"); !strings.Contains(c.stderr.String(), "warning: cannot write small/run.html") {
		t.Errorf("stderr %q", &c.stderr)
	}
}

func TestRejectsAreSavedWhenTheReaderHasHadEnough(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	rows := []byte("k,v\nragged,1,2\n")
	for i := range 200_000 {
		rows = fmt.Appendf(rows, "%d,1\n", i)
	}
	s.write("in.csv", rows)
	c := s.shell(`"$M" group --by k in.csv --rejects bad | head -n 1`)
	c.succeeds()
	if s.wantText("bad", "ragged,1,2\n"); !strings.Contains(c.stderr.String(), "saved in bad") {
		t.Errorf("stderr %q", &c.stderr)
	}
}

func TestMountsThatCannotBeReplacedAreRefusedFirst(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ mounts, flags, word string }{
		"file":      {"mount --bind real out", "-o out", "mount point"},
		"directory": {"mount -t tmpfs none parts", "-O parts --overwrite", "mount point"},
		"overlay": {
			"mount -t tmpfs none rw && mkdir rw/up rw/work && mount -t overlay none -o lowerdir=lower,upperdir=rw/up,workdir=rw/work,userxattr parts",
			"-O parts/old --overwrite", "overlay",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			for _, name := range []string{"real", "out", "parts/_SUCCESS", "rw/x", "lower/old/part-r-00000"} {
				s.write(name, []byte("old\n"))
			}
			if s.withMounts(c.mounts).status() != 0 {
				t.Skip("this mount cannot be made here")
			}
			before := s.files()
			run := s.withMounts(c.mounts + ` && exec "$M" sort ` + c.flags)
			run.Stdin, _ = s.pipe() // which never ends
			run.fails(c.word)
			s.wantFiles(before)
		})
	}
}

// accessList is an ACL under which the owner may write, one other user may read, and the group may not.
func accessList() []byte {
	const version, owner, user, group, mask, others, nobody = 2, 0x01, 0x02, 0x04, 0x10, 0x20, 65534
	list := binary.LittleEndian.AppendUint32(nil, version)
	for _, entry := range [][3]uint32{{owner, 6, ^uint32(0)}, {user, 4, nobody}, {group, 0, ^uint32(0)}, {mask, 4, ^uint32(0)}, {others, 0, ^uint32(0)}} {
		list = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(list, entry[0]|entry[1]<<16), entry[2])
	}
	return list
}

func TestReplacingGivesNobodyAccess(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("in", []byte("b\na\n"))
	s.write("parts/part-r-00000", []byte("old\n"))
	s.must(os.Chmod(s.path("parts/part-r-00000"), 0o600))
	s.mrbatch("sort in -O parts --overwrite --reducers 2").succeeds()
	for _, name := range []string{"parts/part-r-00000", "parts/part-r-00001"} {
		if info, err := os.Stat(s.path(name)); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, error %v", name, info.Mode(), err)
		}
	}

	const access = "system.posix_acl_access"
	listOf := func(name string) string {
		list := make([]byte, 100)
		n, _ := unix.Getxattr(s.path(name), access, list)
		return string(list[:max(n, 0)])
	}
	s.write("listed", []byte("old\n"))
	s.write("shared/unlisted", []byte("old\n"))
	if err := unix.Setxattr(s.path("listed"), access, accessList(), 0); err != nil {
		t.Skip("no ACLs here:", err)
	}
	s.must(unix.Setxattr(s.path("shared"), "system.posix_acl_default", accessList(), 0))
	s.mrbatch("sort in -o listed").succeeds()
	s.mrbatch("sort in -o shared/unlisted").succeeds()
	if listOf("listed") != string(accessList()) || listOf("shared/unlisted") != "" {
		t.Errorf("the lists are %q and %q", listOf("listed"), listOf("shared/unlisted"))
	}
}

func TestAGroupThatCannotBeKeptLosesItsRights(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give a file a group that its owner is not in")
	}
	const user, group = 65534, 12345
	s := newSite(t)
	s.write("out", []byte("b\na\n"))
	s.must(os.Chown(s.dir, user, user))
	s.must(os.Chown(s.path("out"), user, group))
	s.must(os.Chmod(s.path("out"), 0o640))
	// The user cannot pass through the test's directories, but may use what is already open.
	c := s.shell(`exec /proc/self/fd/3 sort out -o out`)
	path, _ := built()
	program, err := os.Open(path)
	s.must(err)
	defer program.Close()
	s.must(os.Chmod(filepath.Dir(s.dir), 0o755))
	c.ExtraFiles, c.SysProcAttr = []*os.File{program}, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	c.succeeds()
	if info, err := os.Stat(s.path("out")); err != nil || info.Mode() != 0o600 {
		t.Errorf("mode %v, error %v", info.Mode(), err)
	}
}
