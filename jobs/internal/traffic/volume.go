package traffic

import (
	"math/big"
	"math/bits"
	"strconv"

	"github.com/mrbatch/mrbatch/codec"
)

// A sum has 128 bits, so that no number of lines can overflow it.
type sum struct{ high, low uint64 }

func (a sum) plus(b sum) sum {
	low, carry := bits.Add64(a.low, b.low, 0)
	return sum{a.high + b.high + carry, low}
}

func (a sum) append(dst []byte) []byte {
	if a.high == 0 {
		return strconv.AppendUint(dst, a.low, 10)
	}
	n := new(big.Int).SetUint64(a.high)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.low)).Append(dst, 10)
}

type volume struct{ up, down sum }

func combine(a, b volume) volume { return volume{a.up.plus(b.up), a.down.plus(b.down)} }

var volumeCodec = codec.StructValue(
	codec.ValueField(codec.Uvarint, func(v *volume) *uint64 { return &v.up.high }),
	codec.ValueField(codec.Uvarint, func(v *volume) *uint64 { return &v.up.low }),
	codec.ValueField(codec.Uvarint, func(v *volume) *uint64 { return &v.down.high }),
	codec.ValueField(codec.Uvarint, func(v *volume) *uint64 { return &v.down.low }),
)
