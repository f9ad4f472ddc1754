package hdfs_test

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/hdfs"
)

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "mrbatch-hdfs"); err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

// A session has a directory on the cluster, whose blocks are 1 MiB, and is in a local one.
type session struct {
	clustertest.Program
	t   *testing.T
	dir string
}

func newSession(t *testing.T, options ...string) *session {
	clustertest.Require(t, options...)
	s := &session{clustertest.BuildIn(t, buildDir), t, clustertest.NewDir()}
	t.Chdir(t.TempDir())
	s.ok("fs mkdir @")
	return s
}

// words splits a command line, in which @ stands for the directory on the cluster.
func (s *session) words(line string) []string {
	return strings.Fields(strings.ReplaceAll(line, "@", s.dir+"/"))
}

// control has the cluster do something. There @ is the directory's path, and ./ the local one.
func (s *session) control(line string) string {
	s.t.Helper()
	here, _ := filepath.Abs(".")
	return clustertest.Control(s.t, strings.NewReplacer("@", strings.TrimPrefix(s.dir, "hdfs://")+"/", "./", here+"/").Replace(line))
}

// with returns a session with more of NAME=VALUE in its environment.
func (s *session) with(settings ...string) *session {
	other := *s
	for _, setting := range settings {
		other.Program = other.With(setting)
	}
	return &other
}

// as returns the session of ann, who is in the groups staff and secret, or of guest, who is in none.
func (s *session) as(user string) *session {
	if !clustertest.Has("--kerberos") {
		return s.with("HADOOP_USER_NAME=" + user)
	}
	other := s.with("KRB5CCNAME=" + filepath.Join(s.t.TempDir(), "tickets"))
	other.kinit(user)
	return other
}

func (s *session) ok(line string) string {
	s.t.Helper()
	return s.Succeeds(s.t, s.words(line)...)
}

func (s *session) fails(line, cause string) {
	s.t.Helper()
	s.Fails(s.t, 1, cause, s.words(line)...)
}

func (s *session) prints(line, want string) {
	s.t.Helper()
	if got := s.ok(line); got != want {
		s.t.Errorf("%s: got %d bytes, %.100q; want %d, %.100q", line, len(got), got, len(want), want)
	}
}

// holds compares the names of all that is in the directory.
func (s *session) holds(want string) {
	s.t.Helper()
	var names []string
	for line := range strings.Lines(s.ok("fs ls -R @")) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), filepath.Base(s.dir)+"/")
		names = append(names, name)
	}
	if got := strings.Join(names, " "); got != want {
		s.t.Errorf("the directory holds %q, want %q", got, want)
	}
}

func (s *session) write(name, text string) {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func TestJobsEqualTheLocalResult(t *testing.T) {
	s := newSession(t)
	s.write("in/text", s.ok("gen text 5MiB"))
	s.write("in/deeper/records", s.ok("gen records 40MiB"))
	s.write("in/empty", "")
	s.write("in/.hidden", "not to be read\n")
	s.ok("sort in/text -o in/sorted.gz")
	s.ok("fs put in @")

	for _, job := range []string{"wordcount", "sort"} {
		s.ok(job + " in --reducers 3 -O " + job)
		s.ok(job + " @in --reducers 3 --workers 4 -S 48MiB --stats stats -O @" + job)
		s.prints("fs cat @"+job+"/*", s.read(job+"/part-r-00000")+s.read(job+"/part-r-00001")+s.read(job+"/part-r-00002"))
		var stats struct {
			Splits int
			Peak   int64 `json:"peak_rss_bytes"`
		}
		if err := json.Unmarshal([]byte(s.read("stats")), &stats); err != nil || stats.Splits < 10 || stats.Peak > 48<<20 {
			t.Errorf("%s: %+v, %v", job, stats, err)
		}
	}
	s.ok("sort -r @in/text --split-size 100KiB -o @in/text")
	s.prints("fs cat @in/text", s.ok("sort -r in/text"))
	s.ok("wordcount @in/text -o @counts.zst")
	s.ok("wordcount in/text -o counts")
	s.prints("sort @counts.zst", s.ok("sort counts"))
}

func TestOutputIsWholeOrAbsent(t *testing.T) {
	s := newSession(t)
	s.write("a", "one two\n")
	s.write("b", "three\n")
	s.write("cut.gz", "\x1f\x8b\x08\x00")
	s.ok("wordcount a --reducers 2 -O @out")
	s.fails("wordcount b -O @out", "--overwrite")
	s.fails("wordcount b cut.gz -O @out --overwrite", "cut.gz")
	s.fails("wordcount b -o @out", "it is a directory")
	s.fails("wordcount b -O @no/out", "does not exist")
	s.fails("wordcount @no*", "nothing matches the pattern")
	s.holds("out out/_SUCCESS out/part-r-00000 out/part-r-00001")
	s.prints("sort @out", "one\t1\ntwo\t1\n")
	s.prints("sort @o*/part-*", "one\t1\ntwo\t1\n")

	// A run that is killed leaves its staging, for the next to remove.
	killed := s.Command(s.words("wordcount -O @out --overwrite")...)
	if _, err := killed.StdinPipe(); err != nil || killed.Start() != nil {
		t.Fatal("cannot start", err)
	}
	for !strings.Contains(s.ok("fs ls -R @"), "/new") {
		time.Sleep(20 * time.Millisecond)
	}
	_, _ = killed.Process.Kill(), killed.Wait()
	s.ok("wordcount b -O @out --overwrite")
	s.holds("out out/_SUCCESS out/part-r-00000")
	s.prints("sort @out", "three\t1\n")

	// One that is killed between its two renames loses nothing.
	s.ok("fs mkdir @.out.mrbatch")
	s.ok("fs mv @out @.out.mrbatch/old")
	s.fails("wordcount a -O @out", "--overwrite")
	s.prints("sort @out", "three\t1\n")

	s.ok("fs put a @out/notes")
	s.fails("wordcount b -O @out --overwrite", `it holds "notes"`)
}

func TestDeniedPath(t *testing.T) {
	s := newSession(t)
	s.write("a", "one\n")
	s.ok("fs put a @")
	s = s.as("guest")
	s.prints("wordcount @a", "one\t1\n")
	s.fails("wordcount @a -O @out", `permission denied to the HDFS user "guest"`)
	s.fails("fs rm --skip-trash @a", `permission denied to the HDFS user "guest"`)
	s.holds("a")
}

func TestCommands(t *testing.T) {
	s := newSession(t)
	big := s.ok("gen text 3MiB")
	s.write("tree/sub/é%20#1", big)
	s.write("tree/empty", "")
	s.write("a", "one\n")
	s.write("b", "two\n")
	s.ok("fs put tree a b @")
	s.fails("fs put b @a", "-f replaces it")
	s.fails("fs put -f tree @", "remove it first")
	s.fails("fs put a b @c", "is not a directory")
	s.fails("fs put a missing @tree", "missing")
	s.fails("fs mkdir @x/y", "does not exist")
	s.ok("fs mkdir -p @x/y")
	s.fails("fs mv @a @b", "remove it first")
	s.ok("fs mv @[ab] @x")
	s.holds("tree tree/empty tree/sub tree/sub/é%20#1 x x/a x/b x/y")

	s.ok("fs put -f b @x/a")
	piped := s.Command(s.words("fs put - @x/c")...)
	piped.Stdin = strings.NewReader("three\n")
	if err := piped.Run(); err != nil {
		t.Fatal(err)
	}
	s.prints("fs cat "+strings.TrimPrefix(s.dir, "hdfs://")+"/*/[a-c]", "two\ntwo\nthree\n")
	s.fails("fs cat @x", "is a directory")

	s.ok("fs get @tree copy")
	s.fails("fs get @x/c a", "-f replaces it")
	s.ok("fs get -f @x/c a")
	if s.read("copy/sub/é%20#1") != big || s.read("copy/empty") != "" || s.read("a") != "three\n" {
		t.Error("the copies differ")
	}

	s.fails("fs rm @tree", "-r removes it")
	s.fails("fs rm @none", "does not exist")
	s.ok("fs rm -rf @none @tree @x/[!cy]")
	s.ok("fs rm --skip-trash @x/c")
	s.holds("x x/y")
	trash := ".Trash/Current/" + strings.TrimPrefix(s.dir, "hdfs:///")
	s.prints("fs cat "+trash+"/x/*", "two\ntwo\n")
}

func TestErasureCodingIsRefused(t *testing.T) {
	s := newSession(t)
	s.write("a", "one\n")
	s.control("stripe @")
	s.fails("wordcount a -O @out", "erasure coding is not supported")
	s.fails("wordcount @striped", "erasure coding is not supported")
}

// TestStoppedServer copies a file with a job that stops a server once it is
// reading, or once it is writing too.
func TestStoppedServer(t *testing.T) {
	if clustertest.Has("--ha") {
		t.Skip("it counts on one namenode and two datanodes")
	}
	s := newSession(t)
	t.Setenv("dfs_client_failover_max_attempts", "2")
	text := s.ok("gen records 24MiB")
	s.write("in", text)
	s.ok("fs put in @")
	for _, test := range []struct {
		stops  []string
		writes bool
		cause  string // of a failure; a read that needs the namenode no more may succeed
	}{
		{[]string{"datanode"}, false, ""}, // the other has a copy of every block
		{[]string{"datanode", "datanode"}, false, "no datanode delivers"},
		{[]string{"namenode"}, false, "namenode"},
		{[]string{"datanode"}, true, "a datanode failed"},
		{[]string{"namenode"}, true, "namenode"},
	} {
		var stop sync.Once
		job := &mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
			for chunk := range in.Chunks() {
				if start, _ := in.Span(); start > 3<<20 {
					stop.Do(func() {
						for _, server := range test.stops {
							clustertest.Control(t, "stop "+server)
						}
					})
				}
				out.Raw(chunk)
			}
			return nil
		}}
		var copied strings.Builder
		cfg := mr.Config{Inputs: s.words("@in"), Stdout: &copied, Workers: 2, FileSystems: map[string]mr.FileSystem{"hdfs": hdfs.New()}}
		if test.writes {
			cfg.OutputDir = s.dir + "/out"
		}
		_, err := mr.Run(context.Background(), cfg, job.Stage())
		clustertest.Control(t, "restart")
		t.Logf("%v: %v", test, err)
		switch {
		case err == nil && (test.writes || len(test.stops) > 1 || copied.String() != text):
			t.Errorf("%v: succeeded, with %d of %d bytes", test, copied.Len(), len(text))
		case err != nil && (test.cause == "" || !strings.Contains(err.Error(), test.cause) || strings.Contains(err.Error(), "\n")):
			t.Errorf("%v: %v", test, err)
		}
		if listing := s.ok("fs ls -R @"); strings.Contains(listing, "/out") || strings.Contains(listing, "_SUCCESS") {
			t.Errorf("%v: the directory holds:\n%s", test, listing)
		}
	}
	s.ok("sort @in -O @out")
	s.holds("in out out/_SUCCESS out/part-r-00000")
}
