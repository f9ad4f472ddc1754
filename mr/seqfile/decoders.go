package seqfile

import (
	"sync"
	"weak"

	"github.com/mrbatch/mrbatch/internal/compress/hadoopcodec"
)

type decoder struct {
	hadoopcodec.Decoder
	codec hadoopcodec.Codec
}

// idle has the decoders of finished splits, until the collector takes them. One
// can hold megabytes, and a new one beside its garbage would double that.
var idle struct {
	sync.Mutex
	decoders []weak.Pointer[decoder]
}

func takeDecoder(codec hadoopcodec.Codec) (*decoder, error) {
	idle.Lock()
	defer idle.Unlock()
	for last := len(idle.decoders) - 1; last >= 0; last-- {
		d := idle.decoders[last].Value()
		if idle.decoders = idle.decoders[:last]; d != nil && d.codec == codec {
			return d, nil
		}
	}
	fresh, err := codec.NewDecoder()
	return &decoder{fresh, codec}, err
}

func (d *decoder) release() {
	idle.Lock()
	defer idle.Unlock()
	idle.decoders = append(idle.decoders, weak.Make(d))
}
