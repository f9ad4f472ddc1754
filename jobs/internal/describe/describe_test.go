package describe

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
)

// endless repeats a text, and fails the run long after any head has been read.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	if e.read > 8<<20 {
		return 0, errors.New("read far past the start")
	}
	for i := range p {
		p[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(p)
	return len(p), nil
}

func TestOnlyTheStartIsRead(t *testing.T) {
	for _, e := range []struct{ mark, repeated, encoding, want string }{
		{repeated: "ann,1\n", want: "ann"},
		{mark: "\xef\xbb\xbfname,n\n", repeated: "ann,1\n", want: "1  name"},
		{mark: "\x00\x00", repeated: "ann,1\n", want: "ann"},
		{mark: "[", repeated: `{"a":"ann"},`, want: "ann"},
		{mark: "\xff\xfe", repeated: "\xe9\x00,\x001\x00\n\x00", want: "é"},
		{repeated: "\xd6\xd0\xce\xc4\xd6\xd0,1\n", encoding: "gbk", want: "中文中"},
	} {
		var out strings.Builder
		cfg := mr.Config{
			Stdin: io.MultiReader(strings.NewReader(e.mark), &endless{text: e.repeated}), Stdout: &out,
			Encoding: e.encoding, Warn: func(message string) { t.Error(message) },
		}
		stages, err := Command().Define(pflag.NewFlagSet("", pflag.ContinueOnError))(&cfg, nil)
		if err == nil {
			_, err = mr.Run(t.Context(), cfg, stages...)
		}
		if err != nil || !strings.Contains(out.String(), e.want) {
			t.Errorf("%q: error %v, output:\n%s", e.repeated, err, out.String())
		}
	}
}
