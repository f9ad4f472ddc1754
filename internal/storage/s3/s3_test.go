package s3

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/s3test"
)

func newSession(t *testing.T, opts Options) *Session {
	client := &Client{Options: opts}
	s := client.NewSession(t.TempDir())
	t.Cleanup(client.Close)
	t.Cleanup(s.Close)
	return s
}

func at(key string) Path { return Path{s3test.Bucket, key} }

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func mustOpen(t *testing.T, s *Session, key string) *Reader {
	r, err := s.Open(t.Context(), at(key))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReadsThroughACacheThatIsTooSmall(t *testing.T) {
	server, s := s3test.Start(t), newSession(t, Options{})
	s.cache.connections = 1
	data := randomBytes(4*s.cache.window()*blockSize + 1234)
	server.Put("data", data)
	var readers sync.WaitGroup
	for seed := range uint64(4) {
		r, random := mustOpen(t, s, "data"), rand.New(rand.NewPCG(seed, 0))
		readers.Go(func() {
			defer r.Close()
			offset, buf := 0, make([]byte, 5*blockSize)
			for range 150 {
				if random.IntN(8) == 0 || offset == len(data) {
					offset = random.IntN(len(data))
				}
				p := buf[:1+random.IntN(len(buf))]
				if random.IntN(8) == 0 {
					r.Expect(int64(offset), random.Int64N(2<<20))
				}
				n, err := r.ReadAt(p, int64(offset))
				want := data[offset:min(offset+len(p), len(data))]
				if !bytes.Equal(p[:n], want) || (n < len(p)) != errors.Is(err, io.EOF) {
					t.Errorf("%d bytes at %d: got %d, %v", len(p), offset, n, err)
					return
				}
				offset += n
			}
		})
	}
	readers.Wait()
	s.tasks.Wait()
	if blocks := s.cache.byUse.Len(); blocks != 3*s.cache.window() || s.cache.unread != 0 {
		t.Errorf("the cache has %d blocks, and counts %d as unread", blocks, s.cache.unread)
	}
}

func TestAnnouncedStretchesAreAllThatIsFetched(t *testing.T) {
	server, s := s3test.Start(t), newSession(t, Options{})
	server.Put("data", randomBytes(16<<20))
	r := mustOpen(t, s, "data")
	for _, start := range []int64{0, 5 << 20, 10 << 20} {
		r.Expect(start, 2<<20)
		if _, err := io.Copy(io.Discard, io.NewSectionReader(r, start, 2<<20)); err != nil {
			t.Fatal(err)
		}
	}
	s.tasks.Wait()
	if sent, gets := server.Sent.Load(), server.Requests("GetObject"); sent != 6<<20+blockSize || gets > 8 {
		t.Errorf("%d bytes in %d requests", sent, gets)
	}
}

func TestStoreThatIgnoresRanges(t *testing.T) {
	server := s3test.Start(t)
	server.Put("data", randomBytes(1<<20))
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		r.Header.Del("Range")
		store.ServeHTTP(w, r)
	})
	if _, err := io.ReadAll(mustOpen(t, newSession(t, Options{}), "data")); !errors.Is(err, errNoRange) {
		t.Errorf("the error is %v", err)
	}
}

func TestPartsFitTheLimits(t *testing.T) {
	for partSize, want := range map[int64]string{0: "44.8 TiB", largestPart: "48.8 TiB"} {
		var total int64
		for range mostParts {
			size := Options{PartSize: partSize}.partSize(total)
			if total += size; size < leastPart || size > largestPart {
				t.Fatalf("a part of %d bytes", size)
			}
		}
		if got := fmt.Sprintf("%.1f TiB", float64(total)/(1<<40)); got != want {
			t.Errorf("with parts of %d bytes the largest object has %s, want %s", partSize, got, want)
		}
	}

	server, s := s3test.Start(t), newSession(t, Options{PartSize: leastPart})
	b, w, err := s.startBatch(t.Context(), at("out"))
	if err != nil {
		t.Fatal(err)
	}
	w.ETags = make([]string, mostParts)
	_, err = w.Write(make([]byte, leastPart))
	if b.Abort(); err == nil || !strings.Contains(err.Error(), "--s3-part-size") || server.OpenUploads() > 0 {
		t.Errorf("one part too many: %v", err)
	}
}

func TestListingsAreDecodedAndChecked(t *testing.T) {
	server := s3test.Start(t)
	const keys = "<Contents><Key>d/</Key></Contents><Contents><Key>d/a+b%2B%01</Key></Contents><CommonPrefixes><Prefix>d//</Prefix></CommonPrefixes>"
	for page, want := range map[string]string{
		"<IsTruncated>false</IsTruncated><EncodingType>url</EncodingType>" + keys: "/|a b+\x01",
		"<IsTruncated>false</IsTruncated>" + keys:                                 "/|a+b%2B%01",
		"<IsTruncated>true</IsTruncated>" + keys:                                  "no way to go on",
		"<Contents><Key>e</Key></Contents>":                                       "malformed key",
		"<p>Welcome</p>":                                                          "no listing",
	} {
		server.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			fmt.Fprintf(w, "<ListBucketResult>%s</ListBucketResult>", page)
		})
		var got []string
		for entry, err := range newSession(t, Options{}).List(t.Context(), at("d"), "", "/") {
			if err != nil {
				got = append(got, err.Error())
			} else {
				got = append(got, entry.Name())
			}
		}
		if text := strings.Join(got, "|"); text != want && (strings.HasPrefix(want, "/") || !strings.Contains(text, want)) {
			t.Errorf("%s gives %q, want %q", page, text, want)
		}
	}
}

func TestBucketInAnotherRegion(t *testing.T) {
	server, s := s3test.Start(t), newSession(t, Options{})
	server.Put("data", []byte("text"))
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
			store.ServeHTTP(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		s3test.Refuse(w, r, http.StatusMovedPermanently, "PermanentRedirect", "")
	})
	for range 2 {
		if found, err := s.Client.Stat(t.Context(), at("data")); err != nil || found.Size() != 4 {
			t.Fatal(found, err)
		}
	}
	if heads := server.Requests("HeadObject"); heads != 3 {
		t.Errorf("%d requests, want one redirected and two answered", heads)
	}
}

func TestPolicyThatAllowsOnlyAFolder(t *testing.T) {
	server, s := s3test.Start(t), newSession(t, Options{})
	server.Put("logs/a", []byte("text"))
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/bucket/logs/") || strings.HasPrefix(r.URL.Query().Get("prefix"), "logs/") {
			store.ServeHTTP(w, r)
		} else {
			s3test.Refuse(w, r, http.StatusForbidden, "AccessDenied", "Access Denied")
		}
	})
	if found, err := s.Stat(t.Context(), at("logs")); err != nil || !found.IsDir() {
		t.Error(found, err)
	}
	if _, err := s.Stat(t.Context(), at("other")); !errors.Is(err, fs.ErrPermission) {
		t.Error(err)
	}
}

func TestCredentials(t *testing.T) {
	server := s3test.Start(t)
	server.Intercept(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		signed := strings.Replace(r.Header.Get("Authorization"), "PROFILEKEY", "the profile's", 1)
		s3test.Refuse(w, r, http.StatusBadRequest, "Echo", fmt.Sprintf("[%s] [%s]", r.Header.Get("X-Amz-Security-Token"), signed))
	})
	check := func(opts Options, want string) {
		t.Helper()
		_, err := newSession(t, opts).Stat(t.Context(), at("data"))
		hasSecret := slices.ContainsFunc([]string{s3test.KeyID, s3test.Secret, s3test.Token}, func(secret string) bool { return strings.Contains(fmt.Sprint(err), secret) })
		if err == nil || !strings.Contains(err.Error(), want) || hasSecret {
			t.Errorf("the error is %v, want %q and no secret", err, want)
		}
	}
	check(Options{}, "[***] [AWS4-HMAC-SHA256 Credential=***/")
	check(Options{Anonymous: true}, "[] []")

	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	check(Options{}, "--no-sign-request")

	config := filepath.Join(t.TempDir(), "config")
	text := "[profile work]\nregion = eu-north-1\naws_access_key_id = PROFILEKEY\naws_secret_access_key = " + s3test.Secret +
		"\n[profile broken]\ncredential_process = echo " + s3test.Secret + "\n"
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("AWS_PROFILE", "work")
	check(Options{}, "Credential=the profile's/")
	check(Options{}, "/eu-north-1/s3/")
	t.Setenv("AWS_PROFILE", "missing")
	check(Options{}, "missing")
	if t.Setenv("AWS_PROFILE", "broken"); runtime.GOOS != "windows" {
		check(Options{}, "credential_process")
	}
	t.Setenv("AWS_ENDPOINT_URL", strings.Replace(server.URL, "//", "//user:"+s3test.Secret+"@", 1))
	check(Options{}, "must not hold keys")
}

func TestUntrustedCertificateIsNotTriedAgain(t *testing.T) {
	server := httptest.NewUnstartedServer(s3test.Start(t).Config.Handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	_, err := newSession(t, Options{}).Stat(t.Context(), at("data"))
	if text := fmt.Sprint(err); !strings.Contains(text, "certificate") || strings.Contains(text, "tried") {
		t.Error(err)
	}
}

func TestLargeObjectIsCopiedInPieces(t *testing.T) {
	server, s := s3test.Start(t), newSession(t, Options{})
	const text = "0123456789"
	server.Put("a b+c/d", []byte(text))
	server.Intercept(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		var first, last int
		if _, err := fmt.Sscanf(r.Header.Get("X-Amz-Copy-Source-Range"), "bytes=%d-%d", &first, &last); err != nil {
			store.ServeHTTP(w, r)
			return
		}
		if source := r.Header.Get("X-Amz-Copy-Source"); source != "bucket/a%20b%2Bc/d" {
			t.Errorf("the source is %s", source)
		}
		// The mock cannot copy a part, so it is sent one.
		answer, part := httptest.NewRecorder(), httptest.NewRequest(r.Method, r.URL.String(), strings.NewReader(text[first:last+1]))
		part.Header.Set("Content-Length", fmt.Sprint(last+1-first))
		store.ServeHTTP(answer, part)
		fmt.Fprintf(w, "<CopyPartResult><ETag>%s</ETag></CopyPartResult>", answer.Header().Get("ETag"))
	})
	if err := s.copy(t.Context(), at("a b+c/d"), at("copy"), 4); err != nil || server.Objects("")["copy"] != text || server.Requests("UploadPart") != 3 {
		t.Errorf("%v: %q", err, server.Objects(""))
	}
}
