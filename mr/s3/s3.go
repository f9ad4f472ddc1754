// Package s3 lets jobs read and write s3://BUCKET/KEY paths, on Amazon S3 and compatible stores.
//
//	tool.Main(command, tool.WithFileSystem("s3", s3.New(s3.Options{})))
//
// Credentials, the profile and the region are found as AWS's own tools find them.
// AWS_ENDPOINT_URL names another store, whose buckets are then addressed by path.
//
// Workers read ranges of an object in parallel, all from one version of it. Output goes
// into multipart uploads, which stay invisible until the run commits. Data on its way in
// either direction waits in the run's temporary directory, and not in memory.
package s3

import (
	"context"
	"io/fs"
	"iter"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/internal/storage"
	"github.com/mrbatch/mrbatch/internal/storage/s3"
	"github.com/mrbatch/mrbatch/mr"
)

// Options are the settings that AWS's own files and variables do not have. Under package
// tool they are the defaults of the flags --no-sign-request and --s3-part-size.
type Options struct {
	// Anonymous sends requests without credentials, as for a public bucket.
	Anonymous bool
	// PartSize is that of each part of an upload, from 5 MiB to 5 GiB. An object has at most
	// 10,000. By default they have 8 MiB at first, and grow with the object.
	PartSize int64
}

// New returns the file system for [mr.Config.FileSystems]. It reads no setting and
// makes no connection until a path names it.
func New(opts Options) mr.FileSystem {
	return &fileSystem{client: s3.Client{Options: s3.Options(opts)}}
}

type fileSystem struct{ client s3.Client }

// DefineFlags is called by package tool.
func (f *fileSystem) DefineFlags(flags *pflag.FlagSet) { f.client.DefineFlags(flags) }

// enter returns the run's session, and the function that ends this use of it.
func (f *fileSystem) enter(ctx context.Context, url string) (session *s3.Session, path s3.Path, leave func(), err error) {
	if path, err = s3.Parse(url); err == nil {
		session, leave = storage.SessionOf(ctx, f, f.client.NewSession)
	}
	return session, path, leave, err
}

func (f *fileSystem) Stat(ctx context.Context, url string) (fs.FileInfo, error) {
	session, path, leave, err := f.enter(ctx, url)
	if err != nil {
		return nil, err
	}
	defer leave()
	return session.Stat(ctx, path)
}

// List calls the folder between two slashes "/", which added to the path of its parent gives its own.
func (f *fileSystem) List(ctx context.Context, url string) iter.Seq2[fs.FileInfo, error] {
	return f.list(ctx, url, "", "/")
}

// ListPrefix is for patterns, which add a slash to a folder's name themselves.
func (f *fileSystem) ListPrefix(ctx context.Context, url, prefix string) iter.Seq2[fs.FileInfo, error] {
	return f.list(ctx, url, prefix, "")
}

func (f *fileSystem) list(ctx context.Context, url, prefix, nameless string) iter.Seq2[fs.FileInfo, error] {
	dir, err := s3.Parse(url)
	if err != nil {
		return func(yield func(fs.FileInfo, error) bool) { yield(nil, err) }
	}
	return f.client.List(ctx, dir, prefix, nameless)
}

// Prefetch is called by the engine for the files that it will open next.
func (f *fileSystem) Prefetch(ctx context.Context, url string) {
	if session, path, leave, err := f.enter(ctx, url); err == nil {
		defer leave()
		session.Prefetch(ctx, path)
	}
}

func (f *fileSystem) Open(ctx context.Context, url string) (mr.ReadFile, error) {
	session, path, leave, err := f.enter(ctx, url)
	if err != nil {
		return nil, err
	}
	reader, err := session.Open(ctx, path)
	if err != nil {
		leave()
		return nil, err
	}
	return file{reader, leave}, nil
}

type file struct {
	*s3.Reader
	leave func()
}

func (f file) Close() error {
	defer f.leave()
	return f.Reader.Close()
}

func (f *fileSystem) CreateFile(ctx context.Context, url string, opts mr.CreateOptions) (mr.PendingFile, error) {
	session, path, leave, err := f.enter(ctx, url)
	if err != nil {
		return nil, err
	}
	defer leave() // which ends only downloads
	pending, err := session.CreateFile(ctx, path, opts.Overwrite)
	if err != nil {
		return nil, err
	}
	return pending, nil
}

func (f *fileSystem) CreateDir(ctx context.Context, url string, opts mr.CreateOptions) (mr.PendingDir, error) {
	session, path, leave, err := f.enter(ctx, url)
	if err != nil {
		return nil, err
	}
	defer leave()
	pending, err := session.CreateDir(ctx, path, opts.Overwrite)
	if err != nil {
		return nil, err
	}
	return pending, nil
}
