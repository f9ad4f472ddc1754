// Package fakehadoop stands in for HDFS and for Hadoop's command, so that jobs run "on YARN" with only Go.
//
// A test binary plays all the parts. [Install] links it under the name hadoop, and its
// TestMain calls [Main] when it is started by that name. The tasks are real processes.
package fakehadoop

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	rootVariable = "FAKE_HDFS"
	// FaultVariable names what goes wrong. [Main] has the names.
	FaultVariable = "FAKE_HADOOP_FAULT"
	// FaultyJobVariable limits the fault to jobs whose names hold its value.
	FaultyJobVariable = "FAKE_HADOOP_FAULTY_JOB"
)

// Install makes a cluster of two empty directories, for its command and its files. It returns the environment that leads there.
func Install(bin, root string) (env []string, err error) {
	self, err := os.Executable()
	if err == nil {
		err = os.Symlink(self, filepath.Join(bin, "hadoop"))
	}
	if err == nil {
		err = os.Mkdir(filepath.Join(root, "tmp"), 0o777)
	}
	return []string{"PATH=" + bin, rootVariable + "=" + root, "HADOOP_STREAMING_JAR=streaming.jar", "GORACE=atexit_sleep_ms=0"}, err
}

// FromEnvironment is the file system of the cluster that this process was started on, or "".
func FromEnvironment() FileSystem { return FileSystem(os.Getenv(rootVariable)) }

// Main does with a streaming command line what Hadoop does, as far as a task can tell.
func Main(args []string) (status int) {
	system := FromEnvironment()
	fault := os.Getenv(FaultVariable)
	option := func(name string) string {
		if i := slices.Index(args, name); i >= 0 {
			return args[i+1]
		}
		return ""
	}
	var name string
	for _, arg := range args {
		if value, found := strings.CutPrefix(arg, "mapreduce.job.name="); found {
			name = value
		}
	}
	if !strings.Contains(name, os.Getenv(FaultyJobVariable)) {
		fault = ""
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
	work := filepath.Dir(system.local(option("-input")))
	system.logJob(name, work)
	switch fault {
	case "empties a file":
		stored, _ := filepath.Glob(work + "/*/*")
		must(os.Truncate(stored[len(stored)-1], 0))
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
	attempt := func(command string, index int, stdin []byte) []byte {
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
	runTask := func(command string, index int, stdin []byte) []byte {
		if fault == "runs tasks twice" {
			attempt(command, index, stdin)
		}
		return attempt(command, index, stdin)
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
			if BinaryPartition(record[0][:4], reducers) == reducer {
				in = append(in, rawBytes(record[0], record[1])...)
			}
		}
		if fault != "skips a reducer" || reducer == 0 {
			runTask(option("-reducer"), reducer, in)
		}
	}
	return status
}

// BinaryPartition is Hadoop's BinaryPartitioner, in Java's arithmetic.
func BinaryPartition(key []byte, reducers int) int {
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
