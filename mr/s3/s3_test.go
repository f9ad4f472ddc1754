package s3_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/s3test"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/s3"
)

const bucket = "s3://" + s3test.Bucket + "/"

// lines returns numbered lines of 100 bytes.
func lines(count int) []byte {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, "%099d\n", i)
	}
	return text
}

// copyLines runs a job that writes each line as it is, unless that is "fail".
func copyLines(t *testing.T, cfg mr.Config) (string, error) {
	var out bytes.Buffer
	cfg.Stdout, cfg.TempDir, cfg.Workers = &out, t.TempDir(), 3
	cfg.FileSystems = map[string]mr.FileSystem{"s3": s3.New(s3.Options{PartSize: 5 << 20})}
	job := mr.MapOnly{Map: func(in *mr.Input, out *mr.Output) error {
		for line := range in.Records() {
			if string(line) == "fail" {
				return errors.New("told to fail")
			}
			out.Line(line, '\n')
		}
		return nil
	}}
	_, err := mr.Run(t.Context(), cfg, job.Stage())
	return out.String(), err
}

func mustCopy(t *testing.T, cfg mr.Config) string {
	t.Helper()
	out, err := copyLines(t, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("the error is %v, want one with %q", err, part)
		}
	}
}

func wantObjects(t *testing.T, server *s3test.Server, prefix string, want map[string]string) {
	t.Helper()
	if got := server.Objects(prefix); !maps.Equal(got, want) {
		t.Errorf("under %q are %.60q, want %.60q", prefix, got, want)
	}
	if open := server.OpenUploads(); open > 0 {
		t.Errorf("%d uploads are still open", open)
	}
}

// on intercepts one operation.
func on(server *s3test.Server, operation string, intercept s3test.Interceptor) {
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if s3test.Operation(r) == operation {
			intercept(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	})
}

func TestListingInPages(t *testing.T) {
	server := s3test.Start(t)
	var want strings.Builder
	for i := range 1005 {
		key := fmt.Sprintf("in/day=1/%04d a+b=c%%20é.txt", i)
		server.Put(key, []byte(key+"\n"))
		want.WriteString(key + "\n")
	}
	if got := mustCopy(t, mr.Config{Inputs: []string{bucket + "in"}}); got != want.String() {
		t.Errorf("read %d lines, want 1005 in order", strings.Count(got, "\n"))
	}
	if gets, heads := server.Requests("GetObject"), server.Requests("HeadObject"); gets+heads > 1005+2 {
		t.Errorf("%d and %d requests for 1005 small objects in two folders", gets, heads)
	}

	on(server, "ListObjectsV2", func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.URL.Query().Has("continuation-token") {
			s3test.Refuse(w, r, 500, "InternalError", "Try again.")
		} else {
			store.ServeHTTP(w, r)
		}
	})
	for _, input := range []string{"in", "in/*/*.txt"} {
		_, err := copyLines(t, mr.Config{Inputs: []string{bucket + input}, Output: bucket + "out"})
		wantError(t, err, bucket+"in/day=1", "500 InternalError", "tried 3 times")
	}
	wantObjects(t, server, "out", map[string]string{})
}

func TestFoldersAndPatterns(t *testing.T) {
	server := s3test.Start(t)
	for _, key := range []string{"a/1.log", "a/2.txt", "a/_SUCCESS", "a/.hidden", "a/b/3.log", "ab/4.log", "star*", "stars"} {
		server.Put(key, []byte(key+"\n"))
	}
	for _, marker := range []string{"a", "a/b_$folder$", "empty"} {
		server.Put(marker, nil)
	}
	for input, want := range map[string]string{
		"a": "a/1.log a/2.txt a/b/3.log", "a/": "a/1.log a/2.txt a/b/3.log", "a/*.log": "a/1.log", "a?/*.log": "ab/4.log",
		"**/*.log": "a/1.log a/b/3.log ab/4.log", "a/[12].*": "a/1.log a/2.txt", "star*": "star*", "empty": "",
	} {
		if got := mustCopy(t, mr.Config{Inputs: []string{bucket + input}}); strings.Join(strings.Fields(got), " ") != want {
			t.Errorf("%s reads %q, want %q", input, got, want)
		}
	}
	for input, want := range map[string]string{
		bucket + "a/1": "does not exist", bucket + "a/*.gz": "nothing matches", "s3://other/a": "there is no bucket other", "s3:///a": "s3://BUCKET/KEY",
	} {
		_, err := copyLines(t, mr.Config{Inputs: []string{input}})
		wantError(t, err, input, want)
	}
}

func TestEveryKeyIsReadOnce(t *testing.T) {
	server := s3test.Start(t)
	for _, key := range []string{"both/k", "both/k/1", "marked/j/1", "marked/k.txt", "marked/k/2", "in/out/part-00000", "in/./out/1"} {
		server.Put(key, []byte(key+"\n"))
	}
	for _, empty := range []string{"marked/j", "marked/k", "marked/k-"} {
		server.Put(empty, nil)
	}
	const both, marked = "both/k both/k/1", "marked/j/1 marked/k.txt marked/k/2"
	for input, want := range map[string]string{
		"both": both, "both/*": both, "both/**": both, "both/*/": "both/k/1", "both/k": "both/k", "both/k/": "both/k/1",
		"marked": marked, "marked/*": marked, "marked/**": marked, "marked/[!k]": "marked/j/1",
	} {
		got := strings.Fields(mustCopy(t, mr.Config{Inputs: []string{bucket + input}}))
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s reads %q, want %q", input, got, want)
		}
	}
	// A folder whose path only cleans to the output's is not left out as the output.
	mustCopy(t, mr.Config{Inputs: []string{bucket + "in/./"}, OutputDir: bucket + "in/out", Overwrite: true})
	if got := mustCopy(t, mr.Config{Inputs: []string{bucket + "in/out"}}); got != "in/./out/1\n" {
		t.Errorf("the output is %q", got)
	}
}

func TestEachByteIsFetchedOnce(t *testing.T) {
	server, text := s3test.Start(t), lines(200_000)
	server.Put("in", text)
	if mustCopy(t, mr.Config{Inputs: []string{bucket + "in"}, SplitSize: 1 << 20}) != string(text) {
		t.Error("the lines differ")
	}
	if sent, gets := server.Sent.Load(), server.Requests("GetObject"); sent != int64(len(text)) || gets > 60 {
		t.Errorf("%d bytes in %d requests, for %d bytes in 20 splits", sent, gets, len(text))
	}
}

func TestFaultsAreTriedAgain(t *testing.T) {
	server, text := s3test.Start(t), lines(120_000)
	server.Put("in/lines", text)
	var seen sync.Map
	var cuts, resets atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		count, _ := seen.LoadOrStore(r.Method+r.URL.String()+r.Header.Get("Range"), new(atomic.Int64))
		switch attempt, operation := count.(*atomic.Int64).Add(1), s3test.Operation(r); {
		case attempt == 1:
			s3test.Refuse(w, r, 503, "SlowDown", "Please reduce your request rate.")
		case operation == "GetObject":
			cuts.Add(1)
			s3test.CutOff(w, r, store, 700_050)
		case operation == "UploadPart" && attempt == 2:
			resets.Add(1)
			_, _ = io.CopyN(io.Discard, r.Body, 1000)
			panic(http.ErrAbortHandler)
		default:
			store.ServeHTTP(w, r)
		}
	})
	mustCopy(t, mr.Config{Inputs: []string{bucket + "in"}, Output: bucket + "out"})
	wantObjects(t, server, "out", map[string]string{"out": string(text)})
	if again := server.Sent.Load() - int64(len(text)); cuts.Load() < 17 || resets.Load() != 3 || again > 20_000 {
		t.Errorf("%d answers cut off and %d parts reset; %d bytes too many were fetched", cuts.Load(), resets.Load(), again)
	}
}

func TestAnswersThatBreakOff(t *testing.T) {
	for _, operation := range []string{"ListObjectsV2", "CreateMultipartUpload", "CompleteMultipartUpload"} {
		t.Run(operation, func(t *testing.T) {
			server := s3test.Start(t)
			server.Put("in/1", []byte("a\n"))
			var requests atomic.Int64
			on(server, operation, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
				if requests.Add(1)%2 == 0 {
					store.ServeHTTP(w, r)
					return
				}
				w.Header().Set("Content-Length", "100")
				_, _ = io.WriteString(w, `<?xml version="1.0"?><Resu`)
			})
			mustCopy(t, mr.Config{Inputs: []string{bucket + "in/"}, Output: bucket + "out"})
			wantObjects(t, server, "out", map[string]string{"out": "a\n"})
		})
	}
}

func TestConnectionThatKeepsBreaking(t *testing.T) {
	server := s3test.Start(t)
	server.Put("in", lines(10))
	on(server, "GetObject", func(w http.ResponseWriter, r *http.Request, store http.Handler) { s3test.CutOff(w, r, store, 0) })
	_, err := copyLines(t, mr.Config{Inputs: []string{bucket + "in"}})
	wantError(t, err, bucket+"in", "the connection broke at byte 0")
}

func TestDamagedPartIsNotCommitted(t *testing.T) {
	server := s3test.Start(t)
	server.Put("in", []byte("a\n"))
	on(server, "UploadPart", func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		r.Body = io.NopCloser(strings.NewReader("b\n"))
		store.ServeHTTP(w, r)
	})
	_, err := copyLines(t, mr.Config{Inputs: []string{bucket + "in"}, Output: bucket + "out"})
	wantError(t, err, bucket+"out", "BadDigest")
	wantObjects(t, server, "out", map[string]string{})
}

func TestObjectReplacedWhileRead(t *testing.T) {
	for _, heedsIfMatch := range []bool{true, false} {
		server, text := s3test.Start(t), lines(120_000)
		server.Put("in", text)
		server.Put("out", []byte("old"))
		replace := sync.OnceFunc(func() { server.Put("in", bytes.ReplaceAll(text, []byte("1"), []byte("2"))) })
		on(server, "GetObject", func(w http.ResponseWriter, r *http.Request, store http.Handler) {
			var start int
			_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &start)
			if start > 6<<20 && start < len(text)-1<<17 {
				if r.Header.Get("If-Match") == "" {
					t.Error("a range was asked of any version")
				}
				if replace(); heedsIfMatch {
					s3test.Refuse(w, r, 412, "PreconditionFailed", "")
					return
				}
			}
			store.ServeHTTP(w, r)
		})
		_, err := copyLines(t, mr.Config{Inputs: []string{bucket + "in"}, Output: bucket + "out", Rejects: bucket + "outcasts"})
		wantError(t, err, bucket+"in:", "replaced")
		wantObjects(t, server, "out", map[string]string{"out": "old"})
	}
}

func TestDirectoryChangesOnlyAtTheCommit(t *testing.T) {
	server := s3test.Start(t)
	server.Put("in", []byte("a\n"))
	server.Put("bad", append(lines(60_000), "fail\n"...))
	old := map[string]string{"out/_SUCCESS": "", "out/part-r-00000": "old", "out/part-r-00001": "old", "out/k=1/part-r-00000": "old"}
	for key, text := range old {
		server.Put(key, []byte(text))
	}
	cfg := mr.Config{Inputs: []string{bucket + "bad"}, OutputDir: bucket + "out"}
	_, err := copyLines(t, cfg)
	wantError(t, err, "--overwrite")
	cfg.Overwrite = true
	_, err = copyLines(t, cfg)
	wantError(t, err, "told to fail")
	wantObjects(t, server, "out", old)

	var mu sync.Mutex
	var changes []string
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if operation := s3test.Operation(r); slices.Contains([]string{"PutObject", "DeleteObject", "CompleteMultipartUpload"}, operation) {
			mu.Lock()
			changes = append(changes, operation+" "+r.URL.Path)
			mu.Unlock()
		}
		store.ServeHTTP(w, r)
	})
	cfg.Inputs[0] = bucket + "in"
	mustCopy(t, cfg)
	wantObjects(t, server, "out", map[string]string{"out/_SUCCESS": "", "out/part-r-00000": "a\n"})
	if changes[0] != "DeleteObject /bucket/out/_SUCCESS" || changes[len(changes)-1] != "PutObject /bucket/out/_SUCCESS" {
		t.Errorf("the marker must go first and come last: %q", changes)
	}

	server.Put("out/notes.txt", []byte("mine"))
	_, err = copyLines(t, cfg)
	wantError(t, err, `it holds "notes.txt"`)
}

func TestCommitThatFails(t *testing.T) {
	server := s3test.Start(t)
	on(server, "CompleteMultipartUpload", func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if strings.HasSuffix(r.URL.Path, "7") { // S3 sends its status before it knows the outcome
			s3test.Refuse(w, r, 200, "InternalError", "Try again.")
		} else {
			store.ServeHTTP(w, r)
		}
	})
	write := func() error {
		dir, err := s3.New(s3.Options{}).CreateDir(t.Context(), bucket+"out", mr.CreateOptions{Overwrite: true})
		if err != nil {
			t.Fatal(err)
		}
		defer dir.Abort()
		for i := range 40 {
			part, err := dir.Create(fmt.Sprintf("part-r-%05d", i))
			if err == nil {
				_, err = io.WriteString(part, "new")
			}
			if err != nil || part.Close() != nil {
				t.Fatal(err)
			}
		}
		return dir.Commit()
	}
	wantError(t, write(), "InternalError")
	wantObjects(t, server, "out", map[string]string{})

	server.Put("out/_SUCCESS", nil)
	wantError(t, write(), "now lacks _SUCCESS")
	wantObjects(t, server, "out/_", map[string]string{})
}

func TestLostAnswerToTheCommit(t *testing.T) {
	server := s3test.Start(t)
	server.Put("in", []byte("a\n"))
	var etag atomic.Value
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		switch operation := s3test.Operation(r); {
		case operation == "CompleteMultipartUpload" && etag.Load() == nil:
			answer := httptest.NewRecorder()
			store.ServeHTTP(answer, r)
			_, rest, _ := strings.Cut(answer.Body.String(), "<ETag>&#34;")
			text, _, _ := strings.Cut(rest, "&")
			etag.Store(`"` + text + `"`)
			panic(http.ErrAbortHandler)
		case operation == "HeadObject" && etag.Load() != nil: // the mock forgets that the object had parts
			w.Header().Set("ETag", etag.Load().(string))
		default:
			store.ServeHTTP(w, r)
		}
	})
	mustCopy(t, mr.Config{Inputs: []string{bucket + "in"}, Output: bucket + "out"})
	wantObjects(t, server, "out", map[string]string{"out": "a\n"})
}

func TestCancelledWhileUploadsBegin(t *testing.T) {
	server := s3test.Start(t)
	ctx, cancel := context.WithCancel(t.Context())
	dir, err := s3.New(s3.Options{}).CreateDir(ctx, bucket+"out", mr.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	on(server, "CreateMultipartUpload", func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		cancel()
		store.ServeHTTP(w, r)
	})
	for i := 0; err == nil; i++ {
		var part io.WriteCloser
		if part, err = dir.Create(fmt.Sprint(i)); err == nil {
			_, err = io.WriteString(part, "text")
			err = errors.Join(err, part.Close())
		}
	}
	if dir.Abort(); !errors.Is(err, context.Canceled) || dir.Commit() == nil {
		t.Errorf("the writer got %v, or the commit succeeded", err)
	}
	wantObjects(t, server, "", map[string]string{})
}

func TestOutputIsRefusedBeforeTheWork(t *testing.T) {
	server := s3test.Start(t)
	server.Put("in/a", []byte("fail\n"))
	on(server, "CreateMultipartUpload", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		s3test.Refuse(w, r, 403, "AccessDenied", "Access Denied")
	})
	for _, c := range []struct{ file, dir, want string }{
		{file: bucket + "out", want: "403 AccessDenied"}, {dir: bucket + "out", want: "403 AccessDenied"},
		{file: bucket + "in", want: "it is a directory"}, {file: bucket + "new/", want: "it is a directory"},
		{dir: bucket + "in/a", want: "not a directory"}, {file: "s3://other/out", want: "there is no bucket other"},
		{file: bucket + strings.Repeat("k", 1025), want: "1,024 bytes"},
	} {
		_, err := copyLines(t, mr.Config{Inputs: []string{bucket + "in"}, Output: c.file, OutputDir: c.dir})
		wantError(t, err, "cannot write "+c.file+c.dir, c.want)
	}
}

func TestConnectionsCountAgainstTheMemory(t *testing.T) {
	s3test.Start(t).Put("in", []byte("a\n"))
	heap := func(input string) (bytes int64) {
		mustCopy(t, mr.Config{Inputs: []string{input}, Stdin: strings.NewReader("a\n"), Planned: func(p mr.Plan) { bytes = p.HeapBytes }})
		return bytes
	}
	if local, remote := heap("-"), heap(bucket+"in"); remote < local+3<<20 {
		t.Errorf("the plan has %d bytes of heap with S3, and %d without", remote, local)
	}
	_, err := copyLines(t, mr.Config{Inputs: []string{bucket + "in"}, Memory: 6 << 20, MaxRecord: 64 << 10})
	wantError(t, err, "connections to remote storage")
}

func TestOnlyThoseWhoAskLinkTheClient(t *testing.T) {
	const module = "github.com/mrbatch/mrbatch/"
	imports, err := exec.Command("go", "list", "-deps", module+"jobs", module+"sql", module+"mr/yarn", module+"mr/hdfs").Output()
	if err != nil || !strings.Contains(string(imports), module+"mr/tool") || strings.Contains(string(imports), "github.com/aws/") {
		t.Errorf("go list: %v\n%s", err, imports)
	}
}
