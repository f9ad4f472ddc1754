package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

const (
	longestPage = 1000
	// folderSuffix ends the empty objects with which Hadoop and EMR mark folders.
	folderSuffix = "_$folder$"
)

// A query asks for the keys that start with a prefix.
type query struct {
	bucket, prefix string
	folded         bool // keys that go on with a slash come as one folder
	page           int32
}

// scan yields what a query finds in key order, each named by its whole key. It stops after an error.
func (c *Client) scan(ctx context.Context, q query) iter.Seq2[*info, error] {
	return func(yield func(*info, error) bool) {
		// XML cannot carry every character that a key may hold.
		input := &sdk.ListObjectsV2Input{Bucket: &q.bucket, Prefix: &q.prefix, MaxKeys: &q.page, EncodingType: types.EncodingTypeUrl}
		if q.folded {
			input.Delimiter = aws.String("/")
		}
		for {
			page, err := call(ctx, c, q.bucket, (*sdk.Client).ListObjectsV2, func() *sdk.ListObjectsV2Input { return input })
			var found []*info
			if err == nil {
				found, err = entriesOf(page, input)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for _, entry := range found {
				if !yield(entry, nil) {
					return
				}
			}
			if !aws.ToBool(page.IsTruncated) {
				return
			}
			input.ContinuationToken = page.NextContinuationToken
		}
	}
}

func entriesOf(page *sdk.ListObjectsV2Output, asked *sdk.ListObjectsV2Input) (found []*info, err error) {
	next := aws.ToString(page.NextContinuationToken)
	if page.IsTruncated == nil && len(page.Contents)+len(page.CommonPrefixes) == 0 && page.Name == nil {
		return nil, errors.New("the answer is no listing; is the endpoint an S3 store?")
	} else if aws.ToBool(page.IsTruncated) && (next == "" || next == aws.ToString(asked.ContinuationToken)) {
		return nil, errors.New("the store cut the listing short, and gave no way to go on")
	}
	for _, object := range page.Contents {
		found = append(found, &info{name: aws.ToString(object.Key), size: aws.ToInt64(object.Size), modified: aws.ToTime(object.LastModified), etag: aws.ToString(object.ETag)})
	}
	for _, folder := range page.CommonPrefixes {
		found = append(found, &info{name: aws.ToString(folder.Prefix), isDir: true})
	}
	for _, entry := range found {
		if page.EncodingType == types.EncodingTypeUrl { // some stores ignore the request for it
			entry.name, err = url.QueryUnescape(entry.name)
		}
		if err != nil || !strings.HasPrefix(entry.name, *asked.Prefix) {
			return nil, fmt.Errorf("the store listed a malformed key for the prefix %q", *asked.Prefix)
		}
	}
	slices.SortFunc(found, func(a, b *info) int { return strings.Compare(a.name, b.name) })
	return found, nil
}

// List yields the entries of a folder whose names start with prefix. A doubled slash
// in a key makes a folder that has no name, and is given the name nameless.
func (c *Client) List(ctx context.Context, dir Path, prefix, nameless string) iter.Seq2[fs.FileInfo, error] {
	return func(yield func(fs.FileInfo, error) bool) {
		for entry, err := range c.withoutMarkers(ctx, query{dir.Bucket, dir.prefix() + prefix, true, longestPage}) {
			if err != nil {
				yield(nil, dir.fail("list", err))
				return
			}
			name := entry.name[len(dir.prefix()):]
			if name == "" {
				continue // the folder itself
			}
			entry.name, entry.isDir = strings.CutSuffix(name, "/")
			if entry.name == "" {
				entry.name = nameless
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// withoutMarkers is scan, less the empty objects that stand beside a folder only to mark it.
func (c *Client) withoutMarkers(ctx context.Context, q query) iter.Seq2[*info, error] {
	return func(yield func(*info, error) bool) {
		var empty *info // which waits for the next key to tell if a folder has its name
		for entry, err := range c.scan(ctx, q) {
			if empty != nil && err == nil {
				folder := empty.name + "/"
				marks := entry.name == folder
				if entry.name < folder { // as a.txt comes between a and a/
					marks, err = c.isFolder(ctx, Path{q.bucket, folder})
				}
				if !marks && err == nil && !yield(empty, nil) {
					return
				}
			}
			switch empty = nil; {
			case err != nil:
				yield(nil, err)
				return
			case entry.isDir || entry.size > 0 || strings.HasSuffix(entry.name, "/"):
				if !yield(entry, nil) {
					return
				}
			case !strings.HasSuffix(entry.name, folderSuffix):
				empty = entry
			}
		}
		if empty != nil {
			yield(empty, nil)
		}
	}
}

// Stat describes an object or, failing that, a folder.
func (c *Client) Stat(ctx context.Context, p Path) (fs.FileInfo, error) {
	found, err := c.identify(ctx, p, func() (*info, error) { return c.head(ctx, p) })
	if err != nil {
		return nil, p.fail("stat", err)
	}
	return found, nil
}

func (c *Client) head(ctx context.Context, p Path) (*info, error) {
	out, err := call(ctx, c, p.Bucket, (*sdk.Client).HeadObject, func() *sdk.HeadObjectInput {
		return &sdk.HeadObjectInput{Bucket: &p.Bucket, Key: &p.Key}
	})
	if err != nil {
		return nil, err
	}
	return &info{name: p.Base(), size: aws.ToInt64(out.ContentLength), modified: aws.ToTime(out.LastModified), etag: aws.ToString(out.ETag)}, nil
}

// identify decides between the object that ask describes and a folder of the same name.
// An empty object may only mark the folder, and a policy may allow only the keys inside it.
func (c *Client) identify(ctx context.Context, p Path, ask func() (*info, error)) (object *info, err error) {
	err = fs.ErrNotExist
	if !p.onlyFolder() {
		object, err = ask()
	}
	missing, denied := errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission)
	if !missing && !denied && (err != nil || object.size > 0) {
		return object, err
	}
	switch isFolder, listErr := c.isFolder(ctx, p); {
	case isFolder:
		return &info{name: p.Base(), isDir: true}, nil
	case listErr != nil && (err != nil || !errors.Is(listErr, fs.ErrPermission)):
		return nil, listErr
	}
	return object, err
}

func (c *Client) isFolder(ctx context.Context, p Path) (bool, error) {
	for _, err := range c.scan(ctx, query{p.Bucket, p.prefix(), false, 1}) {
		return err == nil, err
	}
	return p.Key == "", nil
}
