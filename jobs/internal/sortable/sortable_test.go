package sortable

import (
	"bytes"
	"math/big"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr/table"
)

var canonical = regexp.MustCompile(`^(0|-?([1-9]\d*|(0|[1-9]\d*)\.\d*[1-9]))$`)

// checkNumbers holds two numbers' encodings to math/big.
func checkNumbers(t *testing.T, texts ...string) {
	var encoded [2][]byte
	var exact [2]*big.Rat
	for i, text := range texts {
		number, ok := table.ParseNumber([]byte(text))
		if !ok {
			return
		}
		if exact[i], ok = new(big.Rat).SetString(string(bytes.TrimSpace([]byte(text)))); !ok {
			t.Fatalf("math/big does not read %q", text)
		}
		encoded[i] = AppendNumber(nil, number)
		if first := encoded[i][0]; first >= Last || ^first >= Last {
			t.Fatalf("%s opens with %#x", text, first)
		}
		var d Decimal
		d.Decode(encoded[i])
		printed := string(d.Format())
		if back, ok := new(big.Rat).SetString(printed); !ok || back.Cmp(exact[i]) != 0 || !canonical.MatchString(printed) {
			t.Fatalf("%s comes back as %s", text, printed)
		}
	}
	order := exact[0].Cmp(exact[1])
	if bytes.Compare(encoded[0], encoded[1]) != order || order != 0 && bytes.HasPrefix(encoded[0], encoded[1]) {
		t.Fatalf("%q are encoded as %x", texts, encoded)
	}
}

func TestNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		checkNumbers(t, jobtest.AnyNumber(random), jobtest.AnyNumber(random))
	}
	if twelve, _ := table.ParseNumber([]byte("12.5")); string(AppendNumber(nil, twelve)) != "\xac\x19\x64" {
		t.Error("12.5 is not encoded as the comment draws it")
	}
}

func FuzzNumbers(f *testing.F) {
	f.Add("-1.50", "-15e-1")
	f.Add("1e-42", "9e-43")
	f.Add("1e81", "99e79")
	f.Fuzz(func(t *testing.T, a, b string) { checkNumbers(t, a, b) })
}

func TestTimes(t *testing.T) {
	var previous []byte
	for _, at := range []time.Time{{}, time.Unix(-1, 0), time.Unix(-1, 5), time.Unix(0, 0), time.Unix(0, 5e8), time.Unix(1, 0), time.Unix(1<<37, 0)} {
		encoded := AppendTime(nil, at)
		if !decodeTime(encoded).Equal(at) || bytes.Compare(previous, encoded) >= 0 {
			t.Errorf("%v is %x, after %x", at, encoded, previous)
		}
		previous = encoded
	}
}
