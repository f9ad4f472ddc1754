// Package s3test runs a mock of S3 in the process, on loopback, and lets a test come between
// it and the client.
package s3test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// The bucket that a server starts with, and dummy keys.
const (
	Bucket = "bucket"
	KeyID  = "DUMMYKEYID0123456789"
	Secret = "dummy-secret-0123456789"
	Token  = "dummy-token-0123456789"
)

// An Interceptor answers a request, and may ask the store to.
type Interceptor func(w http.ResponseWriter, r *http.Request, store http.Handler)

// A Server is a mock with one bucket.
type Server struct {
	*httptest.Server
	// Sent counts the bytes of objects that the store was asked for.
	Sent atomic.Int64

	backend *s3mem.Backend
	store   http.Handler

	mu        sync.Mutex
	intercept Interceptor
	requests  map[string]int
}

// New starts a server, which must be closed.
func New() *Server {
	s := &Server{backend: s3mem.New(), requests: map[string]int{}}
	check(s.backend.CreateBucket(Bucket))
	s.store = gofakes3.New(s.backend).Server()
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.Start()
	return s
}

// Start is New for a test whose own process, and its children, are the client.
func Start(t testing.TB) *Server {
	s := New()
	t.Cleanup(s.Close)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // so that it is put back
			check(os.Unsetenv(name))
		}
	}
	for _, variable := range s.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	return s
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Env leads a client to the server, and keeps it from any other host and from the user's own settings.
func (s *Server) Env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + s.URL, "AWS_EC2_METADATA_DISABLED=true", "AWS_MAX_ATTEMPTS=3",
		"AWS_ACCESS_KEY_ID=" + KeyID, "AWS_SECRET_ACCESS_KEY=" + Secret, "AWS_SESSION_TOKEN=" + Token,
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull,
	}
}

// Operation is the name in S3's API of what a request asks for.
func Operation(r *http.Request) string {
	query := r.URL.Query()
	switch {
	case query.Has("list-type"):
		return "ListObjectsV2"
	case query.Has("uploads"):
		return "CreateMultipartUpload"
	case query.Has("uploadId"):
		return map[string]string{"PUT": "UploadPart", "POST": "CompleteMultipartUpload", "DELETE": "AbortMultipartUpload"}[r.Method]
	}
	return map[string]string{"GET": "GetObject", "HEAD": "HeadObject", "PUT": "PutObject", "DELETE": "DeleteObject"}[r.Method]
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	intercept := s.intercept
	s.requests[Operation(r)]++
	s.mu.Unlock()
	if Operation(r) == "GetObject" {
		w = countingWriter{w, &s.Sent}
	}
	if intercept != nil {
		intercept(w, r, s.store)
	} else {
		s.store.ServeHTTP(w, r)
	}
}

type countingWriter struct {
	http.ResponseWriter
	count *atomic.Int64
}

func (w countingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w countingWriter) Write(p []byte) (int, error) {
	w.count.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

// Intercept sets what answers from now on. With nil, the store does.
func (s *Server) Intercept(intercept Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Requests counts those of an operation so far.
func (s *Server) Requests(operation string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[operation]
}

// Put stores an object.
func (s *Server) Put(key string, data []byte) {
	_, err := s.backend.PutObject(Bucket, key, map[string]string{}, bytes.NewReader(data), int64(len(data)), nil)
	check(err)
}

// Objects returns those whose keys start with prefix.
func (s *Server) Objects(prefix string) map[string]string {
	listed, err := s.backend.ListBucket(Bucket, &gofakes3.Prefix{}, gofakes3.ListBucketPage{})
	check(err)
	objects := map[string]string{}
	for _, entry := range listed.Contents {
		if strings.HasPrefix(entry.Key, prefix) {
			object, err := s.backend.GetObject(Bucket, entry.Key, nil)
			check(err)
			data, err := io.ReadAll(object.Contents)
			check(err)
			objects[entry.Key] = string(data)
		}
	}
	return objects
}

// Keys are those of Objects, in order.
func (s *Server) Keys(prefix string) []string { return slices.Sorted(maps.Keys(s.Objects(prefix))) }

// OpenUploads counts the multipart uploads that are neither completed nor aborted.
func (s *Server) OpenUploads() int {
	answer := httptest.NewRecorder()
	s.store.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/"+Bucket+"?uploads", nil))
	return strings.Count(answer.Body.String(), "<UploadId>")
}

// Refuse answers with one of S3's errors.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code, message string) {
	_, _ = io.Copy(io.Discard, r.Body) // or the client might see only a broken connection
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

// CutOff sends the store's answer up to so many bytes of its body, and then closes the connection.
func CutOff(w http.ResponseWriter, r *http.Request, store http.Handler, bytes int) {
	whole := httptest.NewRecorder()
	store.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Next(bytes))
	if whole.Body.Len() > 0 {
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	}
}
