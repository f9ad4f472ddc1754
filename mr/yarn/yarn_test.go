package yarn

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/hdfs"
)

// A testCluster is the real one under scripts/cluster/with-cluster, and otherwise a fake.
type testCluster struct {
	program clustertest.Program // with the built-in jobs and those of program_test.go
	mrbatch clustertest.Program
	system  mr.FileSystem
	dir     string // a URL, of a directory with the inputs
	root    string // of the fake
}

func newCluster(t *testing.T) *testCluster {
	if runtime.GOOS != "linux" {
		t.Skip("jobs are submitted from Linux")
	}
	self, err := os.Executable()
	must(err)
	bin := t.TempDir()
	must(os.Symlink(self, filepath.Join(bin, programName)))
	c := &testCluster{program: clustertest.Program{Path: filepath.Join(bin, programName)}, dir: clustertest.NewDir()}
	if clustertest.Running() {
		c.mrbatch, c.system = clustertest.Build(t), hdfs.New()
		return c
	}
	c.root = t.TempDir()
	c.program.Env, err = fakehadoop.Install(bin, c.root)
	must(err)
	c.mrbatch, c.system = c.program, fakehadoop.FileSystem(c.root)
	return c
}

func newFake(t *testing.T) *testCluster {
	if clustertest.Running() {
		t.Skip("this test needs the fake cluster")
	}
	return newCluster(t)
}

func (c *testCluster) upload(t *testing.T, files map[string]string) {
	dir, err := c.system.CreateDir(t.Context(), c.dir, mr.CreateOptions{})
	must(err)
	for name, text := range files {
		file, err := dir.Create(name)
		must(err)
		_, err = io.WriteString(file, text)
		must(err)
		must(file.Close())
	}
	must(dir.Commit())
}

// words splits a command line, in which @ stands for the directory of inputs.
func (c *testCluster) words(line string, more ...string) []string {
	return append(strings.Fields(strings.ReplaceAll(line, "@", c.dir+"/")), more...)
}

// files reads a directory.
func (c *testCluster) files(t *testing.T, url string) map[string]string {
	files := map[string]string{}
	for entry, err := range c.system.List(t.Context(), url) {
		must(err)
		var text strings.Builder
		if !entry.IsDir() {
			must(store{t.Context(), c.system, url}.copyTo(&text, entry.Name()))
		}
		files[entry.Name()] = text.String()
	}
	return files
}

// tree reads an output directory, with the folders of its named outputs.
func (c *testCluster) tree(t *testing.T, url string) map[string]string {
	files := c.files(t, url)
	for entry, err := range c.system.List(t.Context(), url) {
		if must(err); entry.IsDir() {
			delete(files, entry.Name())
			for name, text := range c.files(t, url+"/"+entry.Name()) {
				files[entry.Name()+"/"+name] = text
			}
		}
	}
	return files
}

// requireNothingLeft looks for a working directory, and for a pending or committed "out".
func (c *testCluster) requireNothingLeft(t *testing.T) {
	t.Helper()
	for _, dir := range []string{"hdfs:///tmp", c.dir} {
		for name := range c.files(t, dir) {
			if strings.Contains(name, "job-") || strings.Contains(name, "out") {
				t.Errorf("%s/%s is left", dir, name)
			}
		}
	}
}

func notes(title string, lines int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	text := []byte(title + "\n")
	for i := range lines {
		if text = fmt.Appendf(text, "w%d", random.IntN(300)); i%701 != 700 {
			text = fmt.Appendf(text, " %d", random.IntN(100_000))
		}
		text = append(text, '\n')
	}
	return string(text)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	must(err)
	must(w.Close())
	return packed.String()
}

func (c *testCluster) uploadSamples(t *testing.T, size string) {
	files := map[string]string{
		"a.notes": notes("first", 9000, 1), "b.notes.gz": gzipped(notes("second", 3000, 2)), "c.notes": notes("third", 10, 3), "empty": "",
		"quoted.csv": "team,note\n" + strings.Repeat("red,\"first\nblue,second\"\ngreen,x\n", 4000),
		"latin1":     "caf\xe9 it's \"so\"\n",
	}
	for _, kind := range []string{"text", "log", "records", "events", "users", "ratings", "friends", "traffic"} {
		files[kind] = c.mrbatch.Succeeds(t, "gen", kind, size)
	}
	orders, err := os.ReadFile("../parquet/testdata/orders.parquet") // 20 row groups, in the order of id
	must(err)
	files["orders.parquet"] = string(orders)
	files["log"] += "not a request\n" + files["log"][:1000] + "\n"
	c.upload(t, files)
}

var submitted = regexp.MustCompile(`(?m)^\w+: submitted (application_\w+); track it at http://\S+\n`)

// An outcome is all that a user sees of a run.
type outcome struct {
	Stdout, Stderr, Rejects string
	Names, Parts            []string
	Stats                   struct {
		InputBytes    int64 `json:"input_bytes"`
		InputRecords  int64 `json:"input_records"`
		BadRecords    int64 `json:"bad_records"`
		OutputRecords int64 `json:"output_records"`
		OutputBytes   int64 `json:"output_bytes"`
		Counters      map[string]int64
		FloatCounters map[string]float64 `json:"float_counters"`
		Stages        []struct {
			Name     string
			Rounds   int
			Counters map[string]int64
		}
	}
}

func (o outcome) String() string {
	return fmt.Sprintf("%+v %q %.200q %.200q %.200q %.200q", o.Stats, o.Names, o.Stderr, o.Rejects, o.Stdout, o.Parts)
}

// observe runs a command line, in which OUT stands for a new name on HDFS and LOCAL for a new local one.
func (c *testCluster) observe(t *testing.T, line string, more ...string) (o outcome) {
	local, out := t.TempDir(), clustertest.NewDir()
	program := c.mrbatch
	if slices.Contains([]string{"own", "spread", "shout", "decay", "fan", "rank"}, strings.Fields(line)[0]) {
		program = c.program
	}
	args := c.words(strings.NewReplacer("OUT", out, "LOCAL", local+"/out").Replace(line), more...)
	args = append(args, "--stats", local+"/stats", "--rejects", local+"/rejects")
	var status int
	if o.Stdout, o.Stderr, status = program.Run(args...); status != 0 {
		t.Fatalf("%q: status %d: %s", args, status, o.Stderr)
	}
	read := func(path string) string {
		data, err := os.ReadFile(path)
		must(err)
		return string(data)
	}
	must(json.Unmarshal([]byte(read(local+"/stats")), &o.Stats))
	o.Rejects, o.Stderr = read(local+"/rejects"), strings.ReplaceAll(o.Stderr, local, "")

	var files map[string]string
	switch {
	case strings.Contains(line, "-O OUT"):
		files = c.tree(t, out)
	case strings.Contains(line, "-O LOCAL"):
		files = (&testCluster{system: fakehadoop.FileSystem(local)}).tree(t, "/out")
	case strings.Contains(line, "-o LOCAL"):
		o.Stdout = read(local + "/out")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if o.Names = append(o.Names, name); name != "_SUCCESS" {
			o.Parts = append(o.Parts, files[name])
		}
	}
	return o
}

func TestSameAsOnOneMachine(t *testing.T) {
	const (
		onYARN = 1 << iota // it runs on the real cluster too
		quick              // and there even with -short
		ranges             // its parts are even ranges, whose bounds differ from the local ones
		joined             // its parts are ranges too, of several stages
		mayBeEmpty
		twice // every task is run again
	)
	cases := []struct {
		line   string
		traits int
		extra  string // for the cluster only
	}{
		{"wordcount @text --reducers 2 -O OUT", onYARN, ""},
		{"sort @records --reducers 2 -O OUT", onYARN | quick | ranges, ""},
		{"logstats @log --per minute --reducers 2 -O OUT", onYARN, ""},
		{"traffic @traffic --reducers 2 -O OUT", onYARN, ""},
		{"behavior @events --reducers 2 -O OUT", onYARN, ""},
		{"index @text @c.notes @empty --reducers 2 -O OUT", onYARN, ""},
		{"friends @friends --reducers 2 -O OUT", onYARN, ""},
		{"group @ratings --by movie --avg rate --median rate --count --format csv --reducers 2 -O OUT", onYARN, ""},
		{"own @a.notes @empty @b.notes.gz @c.notes --format csv --reducers 2 -O OUT", onYARN | twice, ""},
		{"shout @c.notes @b.notes.gz --format csv", onYARN, ""},
		{"decay @a.notes @b.notes.gz @c.notes --reducers 2 -O OUT", onYARN | quick | joined | twice, ""},
		{"fan @a.notes @c.notes --format csv", onYARN, "--reducers 2"},
		{"recommend @ratings --user uid --item movie --rating rate --reducers 2 -O OUT", onYARN | ranges, ""},
		{"group @orders.parquet --by shop --sum price --count --format parquet --reducers 2 -O OUT", onYARN, "--split-size 16KiB"},

		{"sort @orders.parquet --by id:desc --format jsonl --reducers 3 -O OUT", ranges, "--split-size 10KiB"},
		{"join @orders.parquet @orders.parquet --on id --format parquet", 0, "--reducers 2 --split-size 16KiB"},
		{"recommend @orders.parquet --user day --item note --similar --max-items 3 --format parquet -o LOCAL", 0, "--split-size 16KiB"},
		{"decay @c.notes @c.notes --format parquet -O OUT", 0, ""},
		{"wordcount @text --by-count --reducers 3 -O OUT", ranges, ""},
		{"wordcount @text --top 7", 0, "--reducers 3"},
		{"wordcount @text --top 50 --reducers 2 --partitioner hash -O OUT", 0, ""},
		{"wordcount @text --top 50 --reducers 2 --partitioner hash -O LOCAL", 0, ""},
		{"wordcount @text --format csv -o LOCAL", 0, "--reducers 3"},
		{"wordcount @text --format excel --reducers 2 -O LOCAL", 0, ""},
		{"wordcount @text --format seq", 0, "--reducers 2"},
		{"wordcount @latin1 --encoding latin1 --pattern [é'\"$]", 0, ""},
		{"wordcount @empty --format csv --reducers 2 -O OUT", mayBeEmpty, ""},
		{"sort -R --random-source @c.notes @records --reducers 3 -O OUT", ranges, ""},
		{"sort -s -k1,1 @a.notes @b.notes.gz --reducers 3 -O OUT", ranges, ""},
		{"sort -u -k1,1r @a.notes @b.notes.gz", 0, "--reducers 2 -S 40MiB --sort-buffer 64KiB"},
		{"logstats @log --split-outcomes -O OUT", mayBeEmpty, ""},
		{"group @quoted.csv --by team", 0, "--reducers 4"},
		{"group @ratings --count --distinct movie", 0, "--reducers 3"},
		{"group @ratings --by movie --sum rate --top 5", 0, "--reducers 2"},
		{"join @events @users --on user --type full --reducers 2 -O OUT", 0, ""},
		{"join @ratings @users --left-on movie --right-on age --format jsonl", 0, "--reducers 2"},
		{"join @events @users --on user --type left --broadcast", 0, ""},
		{"sort @events @events --by action:desc", 0, "--reducers 2"},
		{"own @c.notes", 0, "--split-size 20B"},
		{"spread @a.notes --reducers 3 -O OUT", mayBeEmpty, ""},
		{"spread @a.notes", 0, "--reducers 2"},
		{"shout @a.notes -O OUT", 0, ""},
		{"decay @c.notes @empty --format csv -O LOCAL", 0, ""},
		{"decay @a.notes @c.notes --reducers 3 -O LOCAL", joined, ""},
		{"fan @b.notes.gz --reducers 2 -O OUT", joined | mayBeEmpty, ""},
		{"rank @a.notes --reducers 3 --partitioner hash -O OUT", 0, ""},
		{"rank @empty --reducers 2 -O OUT", mayBeEmpty, ""},
		{"sort -m @c.notes @c.notes", 0, ""},
	}
	c := newCluster(t)
	size, splitSize := "100KiB", "60KiB"
	if clustertest.Running() {
		size, splitSize = "2500KiB", "1500KiB" // three blocks, and two mappers
	}
	c.uploadSamples(t, size)
	for _, test := range cases {
		if clustertest.Running() && (test.traits&onYARN == 0 || testing.Short() && test.traits&quick == 0) {
			continue
		}
		t.Run(strings.Fields(test.line)[0], func(t *testing.T) {
			t.Log(test.line, test.extra)
			want := c.observe(t, test.line)
			again := *c
			if test.traits&twice != 0 {
				again.program = c.program.With(fakehadoop.FaultVariable + "=runs tasks twice")
			}
			got := again.observe(t, test.line, strings.Fields("--cluster yarn --split-size "+splitSize+" "+test.extra)...)
			if !submitted.MatchString(got.Stderr) {
				t.Errorf("no application in %q", got.Stderr)
			}
			got.Stderr = submitted.ReplaceAllString(got.Stderr, "")
			if test.traits&mayBeEmpty == 0 && (want.Stats.OutputRecords == 0 || slices.Contains(got.Parts, "")) {
				t.Error("an output is empty, which proves little")
			}
			if test.traits&ranges != 0 {
				whole := strings.Join(got.Parts, "")
				if largest := len(slices.MaxFunc(got.Parts, func(a, b string) int { return len(a) - len(b) })); largest*len(got.Parts) > len(whole)*3/2 {
					t.Errorf("one of %d parts has %d of %d bytes", len(got.Parts), largest, len(whole))
				}
			}
			if test.traits&(ranges|joined) != 0 {
				whole := strings.Join(got.Parts, "")
				got.Parts, want.Parts = []string{whole}, []string{strings.Join(want.Parts, "")}
			}
			if strings.Contains(test.line, "--format seq") { // its marker is random
				got.Stdout, want.Stdout = c.countWords(t, got.Stdout), c.countWords(t, want.Stdout)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
	c.requireNothingLeft(t)
}

func (c *testCluster) countWords(t *testing.T, data string) string {
	path := filepath.Join(t.TempDir(), "data")
	must(os.WriteFile(path, []byte(data), 0o666))
	return c.mrbatch.Succeeds(t, "wordcount", path)
}

func TestFailingTaskNamesItsLine(t *testing.T) {
	c := newCluster(t)
	c.upload(t, map[string]string{"in": notes("title", 9000, 1) + "boom\nlast line\n"})
	c.program.Fails(t, 1, c.dir+"/in:9002: it went boom", c.words("own @in -O @out --cluster yarn --split-size 60KiB")...)
	c.requireNothingLeft(t)
}

func TestFailures(t *testing.T) {
	c := newFake(t)
	c.upload(t, map[string]string{"in": notes("title", 9000, 1), "bad": "title\none\ntwo\n", "cut.gz": gzipped(notes("t", 30_000, 1))[:90_000]})
	for _, test := range []struct{ line, fault, cause string }{
		{"own @in --strict --split-size 5KiB --reducers 2", "", "/in:702: one word"},
		{"own @bad --split-size 7B", "", "every record is bad (2 in all); the first is " + c.dir + "/bad:2: one word"},
		{"own @missing", "", "cannot read " + c.dir + "/missing"},
		{"wordcount @cut.gz", "", "cut.gz"},
		{"sort @in -S 64MiB --sort-buffer 1GiB", "", "use -S"},
		{"sort @in --sort-buffer 300MiB", "", "use -S"},
		{"sort @in", "refused", "hadoop failed: streaming.StreamJob: Error Launching job : unknown queue"},
		{"sort @in --split-size 50KiB", "loses a batch", "but Hadoop gave the reducers"},
		{"sort @in --reducers 2", "skips a reducer", "report cannot be read"},
		{"sort @in", "client dies", "application_7_0001 failed"},
	} {
		c.program.With(fakehadoop.FaultVariable+"="+test.fault).Fails(t, 1, test.cause, c.words(test.line+" -O @out --cluster yarn")...)
		c.requireNothingLeft(t)
		if _, err := os.Stat(c.root + "/killed"); (err == nil) != (test.fault == "client dies") {
			t.Errorf("%v: looking for a kill: %v", test, err)
		}
	}
}

// interrupt sends SIGINT once so many jobs are submitted and wait has returned.
func interrupt(t *testing.T, cmd *exec.Cmd, jobs int, wait func(application string)) (application, stderr string) {
	pipe, err := cmd.StderrPipe()
	must(err)
	must(cmd.Start())
	log := bufio.NewReader(pipe)
	var found []string
	for range jobs {
		line, _ := log.ReadString('\n')
		if found = submitted.FindStringSubmatch(line); found == nil {
			t.Fatalf("stderr has %q", line)
		}
	}
	wait(found[1])
	must(cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(log)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("%v: %s", cmd.ProcessState, rest)
	}
	return found[1], string(rest)
}

func TestInterruptKillsTheApplication(t *testing.T) {
	c := newCluster(t)
	c.upload(t, map[string]string{"in": "title\nstall\n"})
	args := c.words("own @in -O @out --cluster yarn")
	application, stderr := interrupt(t, c.program.With(fakehadoop.FaultVariable+"=endless").Command(args...), 1, func(application string) {
		for clustertest.Running() && strings.HasPrefix(clustertest.Control(t, "state "+application), "ACCEPTED") {
			time.Sleep(200 * time.Millisecond)
		}
		if clustertest.Running() {
			requireLoopbackOnly(t)
		}
	})
	if stderr != "program: killing "+application+"\n" {
		t.Errorf("stderr ends with %q", stderr)
	}
	c.requireNothingLeft(t)
	if clustertest.Running() {
		// An application that obeys has FINISHED, with that final status.
		if state := clustertest.Control(t, "state "+application); state != "FINISHED KILLED" && state != "KILLED KILLED" {
			t.Errorf("the application is %s", state)
		}
		return
	}
	if job, _ := os.ReadFile(c.root + "/killed"); string(job) != "job_7_0001" {
		t.Errorf("killed %q", job)
	}
	_, stderr = interrupt(t, c.program.With(fakehadoop.FaultVariable+"=unkillable").Command(args...), 1, func(string) {})
	if !strings.Contains(stderr, "may still be running; end it with: yarn application -kill application_7_0001") {
		t.Errorf("stderr ends with %q", stderr)
	}
}

// requireLoopbackOnly checks the ports of the cluster and of a running application, whose JVMs are known by their agent.
func requireLoopbackOnly(t *testing.T) {
	sockets, err := exec.Command("ss", "-Hltunp").Output()
	if err != nil {
		t.Errorf("checking the cluster's ports needs ss (Debian: apt-get install iproute2): %v", err)
		return
	}
	agent := "-javaagent:" + filepath.Dir(os.Getenv("HADOOP_CONF_DIR"))
	servers := map[string]bool{}
	for _, socket := range regexp.MustCompile(`(?m)^(?:\S+ +){4}(\S+) .*pid=(\d+)`).FindAllStringSubmatch(string(sockets), -1) {
		if command, _ := os.ReadFile("/proc/" + socket[2] + "/cmdline"); bytes.Contains(command, []byte(agent)) {
			if servers[socket[2]] = true; !strings.HasPrefix(socket[1], "127.0.0.1:") {
				t.Errorf("the cluster listens on %s", socket[1])
			}
		}
	}
	if len(servers) < 2 {
		t.Errorf("found %d of the cluster's two servers in:\n%s", len(servers), sockets)
	}
}

func TestRefusals(t *testing.T) {
	c := newFake(t)
	c.upload(t, map[string]string{"in": strings.Repeat("a b\n", 30_000)})
	for line, reason := range map[string]string{
		"wordcount":                        "the nodes cannot read standard input",
		"wordcount @in local.txt":          "the nodes cannot read local.txt",
		"decay @in local.txt -O @out":      "the nodes cannot read local.txt",
		"peek @in":                         `the stage "use" would not see what "count" collects`,
		"wordcount @in --workers 2":        "--workers does not apply",
		"wordcount @in --split-size 1B":    "raise --split-size",
		"wordcount @in -T hdfs:///a,b":     "give -T a path of",
		"wordcount @in --reducers 1000000": "--reducers can be at most",
		"wordcount @in --profile cpu --profile-dir " + t.TempDir(): "--profile",
	} {
		c.program.Fails(t, 2, reason, c.words(line+" --cluster yarn")...)
	}
	c.program.Fails(t, 2, "must run in turn", c.words("sort -c @in --cluster yarn")...)
	c.program.Fails(t, 2, "hadoop jar", c.words("stream -input @in -mapper cat --cluster yarn")...)
	c.program.Fails(t, 2, "--dry-run needs --cluster yarn", c.words("wordcount @in --dry-run")...)
	withoutHadoop := clustertest.Program{Path: c.program.Path, Env: slices.Concat(c.program.Env, []string{"PATH=" + t.TempDir(), "HADOOP_HOME="})}
	withoutHadoop.Fails(t, 1, "needs the hadoop command", c.words("wordcount @in --cluster yarn")...)
	c.requireNothingLeft(t)
}

func TestDryRunIsReadBackByAShell(t *testing.T) {
	c := newFake(t)
	queue := "mapreduce.job.queuename=it's a \"$queue\" `x`\n*"
	printed := c.program.Succeeds(t, "wordcount", "--by-count", "--pattern", "a\necho b", "hdfs:///no/such/input", "-O", "hdfs:///out",
		"--reducers", "3", "-S", "1GiB", "-D", queue, "-D", "own.key=1", "--cluster", "yarn", "--dry-run")
	out, err := exec.Command("/bin/sh", "-ec", `hadoop() { printf '%s|' "$@"; echo END; }`+"\n"+printed).Output()
	commands := strings.Split(strings.TrimSuffix(string(out), "END\n"), "END\n")
	if err != nil || len(commands) != 2 {
		t.Fatalf("%v: %s", err, out)
	}
	for _, want := range []string{"|-D|" + queue + "|", "|-io|rawbytes|", "|-numReduceTasks|3|", "|mapreduce.map.memory.mb=1792|", "|-mapper|/bin/sh task.sh map stage-1.json|"} {
		if !strings.HasPrefix(commands[0], "jar|streaming.jar|") || !strings.Contains(commands[0], want) || strings.Contains(commands[0], "own.key") {
			t.Errorf("looking for %q in %q", want, commands[0])
		}
	}
	if left := c.files(t, "hdfs:///"); len(left) != 1 || len(c.files(t, "hdfs:///tmp")) != 0 {
		t.Errorf("a dry run made files: %q", left)
	}
}
