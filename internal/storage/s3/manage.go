package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"
)

// each calls do for several items at a time. After a failure it starts no more, and lets
// the others end, so that it is known what has happened.
func each[T any](ctx context.Context, items iter.Seq2[T, error], do func(context.Context, T) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(2 * partsAtOnce)
	for item, err := range items {
		if err != nil || failed.Err() != nil {
			group.Go(func() error { return err })
			break
		}
		group.Go(func() error { return do(ctx, item) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

// below yields every object in a folder, at any depth, named by its whole key.
func (c *Client) below(ctx context.Context, dir Path) iter.Seq2[*info, error] {
	return c.scan(ctx, query{dir.Bucket, dir.prefix(), false, longestPage})
}

// delete takes one key a request, as stores disagree on the checksum that a batch of them needs.
func (c *Client) delete(ctx context.Context, p Path) error {
	_, err := call(ctx, c, p.Bucket, (*sdk.Client).DeleteObject, func() *sdk.DeleteObjectInput {
		return &sdk.DeleteObjectInput{Bucket: &p.Bucket, Key: &p.Key}
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return p.fail("remove", err)
}

// Mkdir makes the empty object by which S3's console shows a folder that holds nothing.
func (c *Client) Mkdir(ctx context.Context, p Path) error {
	return p.fail("mkdir", c.putEmpty(ctx, Path{p.Bucket, p.prefix()}))
}

// Remove deletes an object, or a folder with all that it holds.
func (c *Client) Remove(ctx context.Context, p Path) error {
	return c.walk(ctx, p, "remove", func(ctx context.Context, key string) error { return c.delete(ctx, Path{p.Bucket, key}) })
}

// Move copies an object within the store and then deletes it, or does so to each in a folder.
func (c *Client) Move(ctx context.Context, from, to Path) error {
	if from.Bucket == to.Bucket && strings.HasPrefix(to.prefix(), from.prefix()) {
		return from.fail("move", fmt.Errorf("%s is inside it", to))
	}
	return c.walk(ctx, from, "move", func(ctx context.Context, key string) error {
		source, target := Path{from.Bucket, key}, to
		if name, inFolder := strings.CutPrefix(key, from.prefix()); inFolder {
			target.Key = to.prefix() + name
		}
		if err := c.copy(ctx, source, target, largestPart); err != nil {
			return source.fail("move", err)
		}
		return c.delete(ctx, source)
	})
}

// walk visits the key of an object, or each in a folder and then the empty object of the folder's name.
func (c *Client) walk(ctx context.Context, p Path, op string, visit func(ctx context.Context, key string) error) error {
	switch found, err := c.Stat(ctx, p); {
	case err != nil:
		return err
	case !found.IsDir():
		return visit(ctx, p.Key)
	}
	if err := each(ctx, c.below(ctx, p), func(ctx context.Context, object *info) error { return visit(ctx, object.name) }); err != nil {
		return p.fail(op, err)
	}
	// Left alone, that marker would become a file.
	if marker := (Path{p.Bucket, strings.TrimSuffix(p.Key, "/")}); !marker.onlyFolder() {
		if object, err := c.head(ctx, marker); err == nil && object.size == 0 {
			return visit(ctx, marker.Key)
		}
	}
	return nil
}

// copy takes an object in pieces if it is larger than one request may copy.
func (c *Client) copy(ctx context.Context, from, to Path, piece int64) error {
	object, err := call(ctx, c, from.Bucket, (*sdk.Client).HeadObject, func() *sdk.HeadObjectInput {
		return &sdk.HeadObjectInput{Bucket: &from.Bucket, Key: &from.Key}
	})
	if err != nil {
		return err
	}
	source := from.Bucket + "/" + strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(from.Key))
	size := aws.ToInt64(object.ContentLength)
	if size <= piece {
		_, err := call(ctx, c, to.Bucket, (*sdk.Client).CopyObject, func() *sdk.CopyObjectInput {
			return &sdk.CopyObjectInput{Bucket: &to.Bucket, Key: &to.Key, CopySource: &source, CopySourceIfMatch: object.ETag}
		})
		return err
	}
	u := upload{Path: to}
	u.ID, err = c.begin(ctx, to, object)
	for start := int64(0); start < size && err == nil; start += piece {
		var out *sdk.UploadPartCopyOutput
		out, err = call(ctx, c, to.Bucket, (*sdk.Client).UploadPartCopy, func() *sdk.UploadPartCopyInput {
			return &sdk.UploadPartCopyInput{
				Bucket: &to.Bucket, Key: &to.Key, UploadId: &u.ID, PartNumber: new(int32(len(u.ETags) + 1)), CopySource: &source,
				CopySourceIfMatch: object.ETag, CopySourceRange: new(fmt.Sprintf("bytes=%d-%d", start, min(start+piece, size)-1)),
			}
		})
		if err == nil && out.CopyPartResult == nil {
			err = errors.New("the store did not copy a part")
		} else if err == nil {
			u.ETags = append(u.ETags, aws.ToString(out.CopyPartResult.ETag))
		}
	}
	if err == nil {
		err = c.complete(ctx, u)
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortWithin)
		defer cancel()
		c.abort(ctx, u)
	}
	return err
}
