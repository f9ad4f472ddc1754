package yarn

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/internal/testing/fakehadoop"
)

const decayLine = "decay @a @b -O @out --reducers 2 --cluster yarn"

func newFakeWithScores(t *testing.T) *testCluster {
	c := newFake(t)
	c.upload(t, map[string]string{"a": notes("first", 900, 1), "b": notes("second", 900, 2), "negative": "w1 -1\n"})
	return c
}

func TestDatasetsGoOnceTheyAreRead(t *testing.T) {
	c := newFakeWithScores(t)
	c.program.Succeeds(t, c.words(decayLine)...)
	var names []string
	var datasets []int
	for _, job := range fakehadoop.FileSystem(c.root).Jobs() {
		names = append(names, job.Name)
		datasets = append(datasets, len(slices.DeleteFunc(job.WorkFiles, func(name string) bool { return !strings.HasPrefix(name, "dataset-") })))
	}
	want := []string{
		"mrbatch read (stage 1 of 4)", "mrbatch weigh (stage 2 of 4)", "mrbatch mix (stage 3 of 4, round 1)",
		"mrbatch mix (stage 3 of 4, round 2)", "mrbatch write (stage 4 of 4)",
	}
	if !slices.Equal(names, want) || !slices.Equal(datasets, []int{1, 2, 3, 3, 1}) {
		t.Errorf("the jobs %q saw %v datasets", names, datasets)
	}
}

func TestFailedGraphLeavesNothing(t *testing.T) {
	c := newFakeWithScores(t)
	c.program.Fails(t, 1, "a score is negative", c.words(strings.Replace(decayLine, "@b", "@b @negative", 1))...)
	c.requireNothingLeft(t)
	// By then one of the outputs has parts.
	inRoundTwo := c.program.With(fakehadoop.FaultyJobVariable + "=round 2")
	for fault, cause := range map[string]string{"loses a batch": "but Hadoop gave the reducers", "empties a file": "records, but"} {
		inRoundTwo.With(fakehadoop.FaultVariable+"="+fault).Fails(t, 1, cause, c.words(decayLine)...)
		c.requireNothingLeft(t)
	}

	before := len(fakehadoop.FileSystem(c.root).Jobs())
	_, stderr := interrupt(t, inRoundTwo.With(fakehadoop.FaultVariable+"=endless").Command(c.words(decayLine)...), 4, func(string) {
		for len(fakehadoop.FileSystem(c.root).Jobs()) < before+4 {
			time.Sleep(10 * time.Millisecond)
		}
	})
	if _, err := os.Stat(c.root + "/killed"); err != nil {
		t.Errorf("%v; stderr ends with %q", err, stderr)
	}
	c.requireNothingLeft(t)
}

func TestCountersKeepNamesThatAreNotUTF8(t *testing.T) {
	c := newFake(t)
	c.upload(t, map[string]string{"latin1": "caf\xe8\ncaf\xe9\ncaf\xe9\n"})
	if got := c.program.Succeeds(t, c.words("tally @latin1 --cluster yarn")...); got != "1\t0.5\n2\t1\n" {
		t.Errorf("got %q", got)
	}
}

func TestTokensAreAskedForEveryCluster(t *testing.T) {
	c := newFake(t)
	for line, want := range map[string]string{
		"decay hdfs://a/x hdfs://b:8020/y hdfs://a/z -O hdfs:///out": "hdfs:///,hdfs://a/,hdfs://b:8020/",
		"decay hdfs://a/x hdfs://a/y -O local -T hdfs://b/scratch":   "hdfs://b/,hdfs://a/",
		"decay hdfs://a/x hdfs://a/y -O hdfs://a/out":                "",
	} {
		_, got, _ := strings.Cut(c.program.Succeeds(t, c.words(line+" --cluster yarn --dry-run")...), "mapreduce.job.hdfs-servers=")
		if got, _, _ = strings.Cut(got, " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestDryRunShowsTheJobsOfAGraph(t *testing.T) {
	c := newFake(t)
	printed := c.program.Succeeds(t, c.words("fan hdfs://other/missing --reducers 3 --cluster yarn --dry-run")...)
	_, printed, _ = strings.Cut(printed, "--dry-run\n")
	printed = regexp.MustCompile(`(?m)^hadoop jar .*-input hdfs://other/tmp/WORK/(stage-\d+).*-numReduceTasks (\d+).*$`).ReplaceAllString(printed, "$1 $2")
	want := `# "seed": here
# "read": a task for each split
stage-1 0
# "count files": one task
stage-2 0
# "number": one task
stage-3 0
# A loop of at most 2 rounds:
# "read again": a task for each split
stage-4 0
# "keep": 3 tasks
stage-5 3
# End of the loop.
# "write": 3 tasks
stage-6 3
# "choose": 3 tasks
stage-7 3
# "write the first": one task
stage-8 0
# "tell": here
`
	if printed != want {
		t.Errorf("got\n%s\nwant\n%s", printed, want)
	}
}
