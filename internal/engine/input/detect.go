package input

import (
	"slices"

	"github.com/mrbatch/mrbatch/internal/compress"
)

// detect tells what is packed in a file: by its first bytes, or else by its name.
func (r *Reader) detect(name string, head []byte) (compress.Codec, error) {
	named, refusal := compress.ByName(name)
	if named.IsHadoop() || len(head) == 0 {
		// Hadoop's have no magic number, and a length may look like one that is refused.
		if codec, _ := compress.Detect(head); codec != compress.None || len(head) == 0 {
			return codec, refusal
		}
		return named, nil
	}
	codec, err := r.detectContent(name, head)
	if codec == compress.None && err == nil && (refusal == nil && named != compress.Parquet || r.formatOf(head) == nil) {
		return named, refusal
	}
	return codec, err
}

// detectContent is detect for data that a file's name says nothing about, such as what it
// decompresses to. A program's own formats come first.
func (r *Reader) detectContent(name string, head []byte) (compress.Codec, error) {
	codec, err := compress.Detect(head)
	switch {
	case codec == compress.None && err == nil && compress.IsEmptyTar(name, head):
		return compress.Tar, nil
	case (codec != compress.None || err != nil) && r.formatOf(head) != nil:
		return compress.None, nil
	}
	return codec, err
}

func (r *Reader) formatOf(head []byte) Format {
	head = head[:min(len(head), HeadSize)]
	if i := slices.IndexFunc(r.opts.Formats, func(f Format) bool { return f.Recognizes(head) }); i >= 0 {
		return r.opts.Formats[i]
	}
	return nil
}
