package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// headBlocks come with the request that opens an object. They are what the engine needs to tell its format.
	headBlocks = 2
	tailSize   = 1 << 10
)

var (
	errNoRange = errors.New("the store did not send the range of bytes that was asked for")

	buffers = sync.Pool{New: func() any { return new([blockSize / 2]byte) }}
)

func blocksIn(size int64) int64 { return (size + blockSize - 1) / blockSize }

// get asks for the bytes from start to end, or to the object's end if that comes first.
func (c *Client) get(ctx context.Context, p Path, etag string, start, end int64) (io.ReadCloser, *info, error) {
	out, err := call(ctx, c, p.Bucket, (*sdk.Client).GetObject, func() *sdk.GetObjectInput {
		input := &sdk.GetObjectInput{Bucket: &p.Bucket, Key: &p.Key, Range: aws.String(fmt.Sprintf("bytes=%d-%d", start, end-1))}
		if etag != "" {
			input.IfMatch = &etag
		}
		return input
	})
	if err != nil {
		return nil, nil, err
	}
	found := &info{name: p.Base(), size: aws.ToInt64(out.ContentLength), modified: aws.ToTime(out.LastModified), etag: aws.ToString(out.ETag)}
	var first, last int64
	if out.ContentRange != nil {
		_, err = fmt.Sscanf(*out.ContentRange, "bytes %d-%d/%d", &first, &last, &found.size)
	}
	if err != nil || first != start || found.size < 0 || out.ContentRange == nil && out.ContentLength == nil {
		_ = out.Body.Close()
		return nil, nil, errNoRange
	}
	return out.Body, found, nil
}

// probe finds out what is at a path, and fetches both ends of an object, which every listing reads.
func (s *Session) probe(ctx, callers context.Context, o *object) {
	var body io.ReadCloser
	o.info, o.err = s.identify(ctx, o.path, func() (found *info, err error) {
		body, found, err = s.get(ctx, o.path, "", 0, headBlocks*blockSize)
		if statusOf(err) == http.StatusRequestedRangeNotSatisfiable { // as for an empty object
			return s.head(ctx, o.path)
		}
		return found, err
	})
	var blocks []*block
	s.mu.Lock()
	if o.err == nil && o.size > 0 {
		o.err = s.createCache(ctx)
	}
	if o.err == nil {
		for index := range min(headBlocks, blocksIn(o.size)) {
			blocks = append(blocks, s.cache.add(o, index))
		}
		if tail := max(o.size-tailSize, headBlocks*blockSize); tail < o.size {
			s.fetch(callers, o, tail/blockSize, blocksIn(o.size)) // which may outlast ctx
		}
	} else if s.known[o.path] == o {
		delete(s.known, o.path)
	}
	s.mu.Unlock()
	close(o.ready)
	if len(blocks) > 0 {
		s.download(ctx, o, blocks, body)
	} else if body != nil {
		_ = body.Close()
	}
}

// createCache needs the lock.
func (s *Session) createCache(ctx context.Context) (err error) {
	if s.cache.file == nil {
		s.cache.file, err = s.tempFile(ctx)
	}
	return err
}

// fetch starts one request for the blocks from first up to end, or to one that is there already.
// It returns where it stopped, and needs the lock.
func (s *Session) fetch(ctx context.Context, o *object, first, end int64) int64 {
	var blocks []*block
	for index := first; index < min(end, first+requestBlocks) && s.cache.find(o, index) == nil; index++ {
		blocks = append(blocks, s.cache.add(o, index))
	}
	if err := s.spawn(ctx, func(ctx context.Context) { s.download(ctx, o, blocks, nil) }); err != nil {
		s.cache.settle(blocks, err)
	}
	return first + int64(len(blocks))
}

// download fills consecutive blocks, from body if a request for them has been made.
func (s *Session) download(ctx context.Context, o *object, blocks []*block, body io.ReadCloser) {
	from := &stream{ctx: ctx, client: s.Client, object: o, body: body, at: blocks[0].index * blockSize}
	from.end = min(from.at+int64(len(blocks))*blockSize, o.size)
	defer from.close()
	buf := buffers.Get().(*[blockSize / 2]byte)
	defer buffers.Put(buf)
	for len(blocks) > 0 {
		done, err := 1, s.store(blocks[0], from, buf[:])
		if err != nil {
			done = len(blocks)
		}
		s.mu.Lock()
		s.cache.settle(blocks[:done], err)
		s.mu.Unlock()
		blocks = blocks[done:]
	}
}

func (s *Session) store(b *block, from *stream, buf []byte) error {
	size := min(blockSize, from.end-from.at)
	for at := int64(0); at < size; at += int64(len(buf)) {
		piece := buf[:min(int64(len(buf)), size-at)]
		if err := from.fill(piece); err != nil {
			return err
		}
		if _, err := s.cache.file.WriteAt(piece, b.place+at); err != nil {
			return s.tempError(err)
		}
	}
	return nil
}

// A stream is a range of one version of an object, over as many connections as it takes.
type stream struct {
	ctx     context.Context
	client  *Client
	object  *object
	body    io.ReadCloser // or nil
	at, end int64
}

func (r *stream) fill(p []byte) error {
	for breaks := 0; len(p) > 0; {
		if r.body == nil {
			if err := r.open(); err != nil {
				return err
			}
		}
		n, err := io.ReadFull(r.body, p)
		if p, r.at = p[n:], r.at+int64(n); err == nil {
			break
		}
		r.close()
		if n > 0 {
			breaks = 0
		}
		// The cause is not wrapped, since it may be io.EOF.
		if breaks++; breaks >= r.client.api.Options().Retryer.MaxAttempts() && r.ctx.Err() == nil {
			return fmt.Errorf("the connection broke at byte %d: %s (tried %d times)", r.at, err.Error(), breaks)
		}
		select {
		case <-time.After(backoff(breaks)):
		case <-r.ctx.Done():
			return context.Cause(r.ctx)
		}
	}
	return nil
}

func (r *stream) open() error {
	o := r.object
	body, now, err := r.client.get(r.ctx, o.path, o.etag, r.at, r.end)
	switch status := statusOf(err); {
	case errors.Is(err, fs.ErrNotExist) || status == http.StatusPreconditionFailed || status == http.StatusRequestedRangeNotSatisfiable:
		return errReplaced
	case err != nil:
		return err
	case now.etag != o.etag || now.size != o.size: // not every store heeds If-Match
		_ = body.Close()
		return errReplaced
	}
	r.body = body
	return nil
}

func (r *stream) close() {
	if r.body != nil {
		_ = r.body.Close() // nothing was written
		r.body = nil
	}
}
