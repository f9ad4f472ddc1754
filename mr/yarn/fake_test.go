package yarn

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mrbatch/mrbatch/mr"
)

const (
	fakeRootVariable  = "FAKE_HDFS"
	fakeFaultVariable = "FAKE_HADOOP_FAULT"
)

// fakeHDFS keeps hdfs:/// in a local directory.
type fakeHDFS string

func (f fakeHDFS) local(url string) string { return string(f) + strings.TrimPrefix(url, scheme) }

func (f fakeHDFS) Stat(_ context.Context, url string) (fs.FileInfo, error) {
	return os.Stat(f.local(url))
}
func (f fakeHDFS) Open(_ context.Context, url string) (mr.ReadFile, error) {
	return os.Open(f.local(url))
}

func (f fakeHDFS) List(_ context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		entries, err := os.ReadDir(f.local(url))
		if err != nil {
			yield(nil, err)
		}
		for _, entry := range entries {
			if !yield(entry.Info()) {
				return
			}
		}
	}
}

type fakePending struct {
	*os.File
	system fakeHDFS
	url    string
}

func (f fakeHDFS) CreateFile(_ context.Context, url string, _ mr.CreateOptions) (_ mr.PendingFile, err error) {
	p := fakePending{system: f, url: url}
	p.File, err = os.OpenFile(f.local(p.Location()), os.O_CREATE|os.O_WRONLY|os.O_EXCL, 0o777)
	return p, err
}

func (f fakeHDFS) CreateDir(_ context.Context, url string, _ mr.CreateOptions) (mr.PendingDir, error) {
	p := fakePending{system: f, url: url}
	return p, os.Mkdir(f.local(p.Location()), 0o777)
}

func (p fakePending) Location() string { return p.url + ".pending" }
func (p fakePending) Abort()           { _ = os.RemoveAll(p.system.local(p.Location())) }

func (p fakePending) Create(name string) (io.WriteCloser, error) {
	return os.Create(p.system.local(p.Location() + "/" + name))
}

func (p fakePending) Commit() error {
	p.Close()
	return os.Rename(p.system.local(p.Location()), p.system.local(p.url))
}

// fakeHadoop does with a streaming command line what Hadoop does, as far as a task can tell.
func fakeHadoop(args []string) (status int) {
	system := fakeHDFS(os.Getenv(fakeRootVariable))
	fault := os.Getenv(fakeFaultVariable)
	option := func(name string) string {
		if i := slices.Index(args, name); i >= 0 {
			return args[i+1]
		}
		return ""
	}
	if job := option("-kill"); job != "" {
		if fault == "unkillable" {
			fmt.Println("12:00 ERROR client: no such permission")
			return 1
		}
		must(os.WriteFile(string(system)+"/killed", []byte(job), 0o666))
		return 0
	}
	if fault == "refused" {
		fmt.Println("12:00 ERROR streaming.StreamJob: Error Launching job : unknown queue\nStreaming Command Failed!")
		return 5
	}
	fmt.Println("12:00 INFO mapreduce.JobSubmitter: Submitting tokens for job: job_7_0001")
	fmt.Println("12:00 INFO impl.YarnClientImpl: Submitted application application_7_0001")
	fmt.Println("12:00 INFO mapreduce.Job: The url to track the job: http://rm.example/proxy/application_7_0001/")
	switch fault {
	case "endless", "unkillable":
		time.Sleep(time.Minute)
	case "client dies":
		return 137
	}

	container, err := os.MkdirTemp(string(system), "container")
	must(err)
	defer os.RemoveAll(container)
	for url := range strings.SplitSeq(option("-files"), ",") {
		must(os.Symlink(system.local(url), filepath.Join(container, filepath.Base(url))))
	}
	runTask := func(command string, index int, stdin []byte) []byte {
		words := strings.Fields(command)
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Stdin = container, bytes.NewReader(stdin)
		cmd.Env = append(os.Environ(), "mapreduce_task_partition="+strconv.Itoa(index))
		out, err := cmd.Output()
		if err != nil && status == 0 {
			fmt.Println("Error: java.lang.RuntimeException: subprocess failed with code 1")
			fmt.Println("12:00 INFO mapreduce.Job: Job job_7_0001 failed with state FAILED due to: Task failed")
			status = 1
		}
		return out
	}

	// Hadoop numbers its tasks as it likes, and runs them in any order.
	list, err := os.ReadFile(system.local(option("-input")))
	must(err)
	lines := strings.Fields(string(list))
	slices.Reverse(lines)
	var records [][2][]byte
	for i, line := range lines {
		out := runTask(option("-mapper"), i, rawBytes(make([]byte, 8), append([]byte{byte(len(line))}, line...)))
		for status == 0 && len(out) > 0 {
			var record [2][]byte
			for j := range record {
				end := 4 + binary.BigEndian.Uint32(out)
				record[j], out = out[4:end], out[end:]
			}
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b [2][]byte) int { return bytes.Compare(a[0], b[0]) })
	if fault == "loses a batch" {
		records = records[1:]
	}
	reducers, _ := strconv.Atoi(option("-numReduceTasks"))
	for reducer := 0; reducer < reducers && status == 0; reducer++ {
		var in []byte
		for _, record := range records {
			if binaryPartition(record[0][:4], reducers) == reducer {
				in = append(in, rawBytes(record[0], record[1])...)
			}
		}
		if fault != "skips a reducer" || reducer == 0 {
			runTask(option("-reducer"), reducer, in)
		}
	}
	return status
}

// binaryPartition is Hadoop's BinaryPartitioner, in Java's arithmetic.
func binaryPartition(key []byte, reducers int) int {
	hash := int32(1)
	for _, b := range key {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&0x7fffffff) % reducers
}

func rawBytes(key, value []byte) []byte {
	record := append(binary.BigEndian.AppendUint32(nil, uint32(len(key))), key...)
	return append(binary.BigEndian.AppendUint32(record, uint32(len(value))), value...)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
