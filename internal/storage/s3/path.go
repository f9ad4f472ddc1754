package s3

import (
	"errors"
	"io/fs"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/mrbatch/mrbatch/internal/storage"
)

// Scheme starts every path.
const Scheme = "s3://"

const longestKey = 1024

// A Path is an object, or the folder of the keys that go on after it with a slash.
type Path struct{ Bucket, Key string }

// Parse takes the key as it is written: nothing in it is an escape, and dots and doubled slashes stay.
func Parse(url string) (Path, error) {
	if err := storage.CheckNoKeys(url); err != nil {
		return Path{}, err
	}
	rest, isS3 := strings.CutPrefix(url, Scheme)
	bucket, key, _ := strings.Cut(rest, "/")
	p := Path{bucket, key}
	if !isS3 || bucket == "" || strings.ContainsAny(bucket, "*?[:@ ") {
		return p, &fs.PathError{Op: "parse", Path: url, Err: errors.New("a path is s3://BUCKET/KEY, with no pattern or port in BUCKET")}
	}
	return p, p.fail("parse", p.check())
}

func (p Path) check() error {
	if len(p.Key) > longestKey || !utf8.ValidString(p.Key) {
		return errors.New("a key is UTF-8 text of up to 1,024 bytes")
	}
	return nil
}

// String returns the URL.
func (p Path) String() string { return Scheme + p.Bucket + "/" + p.Key }

// Base returns the last name.
func (p Path) Base() string {
	whole := strings.TrimSuffix(p.Bucket+"/"+p.Key, "/")
	return whole[strings.LastIndexByte(whole, '/')+1:]
}

// Join returns a descendant, or p if name is empty.
func (p Path) Join(name string) Path {
	if name == "" {
		return p
	}
	return Path{p.Bucket, p.prefix() + name}
}

// onlyFolder reports whether p is written so that it cannot be an object.
func (p Path) onlyFolder() bool { return p.Key == "" || strings.HasSuffix(p.Key, "/") }

// prefix starts the keys in the folder.
func (p Path) prefix() string {
	if p.onlyFolder() {
		return p.Key
	}
	return p.Key + "/"
}

func (p Path) fail(op string, err error) error {
	if _, placed := errors.AsType[*fs.PathError](err); err == nil || placed {
		return err
	}
	return &fs.PathError{Op: op, Path: p.String(), Err: err}
}

// info describes an object or a folder.
type info struct {
	name     string
	size     int64
	modified time.Time
	etag     string
	isDir    bool
}

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.isDir }
func (i *info) Sys() any           { return i }

func (i *info) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir
	}
	return 0
}

// GetFileId is how the engine tells one version of an object from another.
func (i *info) GetFileId() uint64 { return xxhash.Sum64String(i.etag) } //nolint:revive // HDFS's name for it
