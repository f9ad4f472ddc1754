package join

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

func TestNoNameIsWrittenTwice(t *testing.T) {
	for _, c := range []struct{ left, right, args, want string }{
		{"k,a,a_right\n", "k,a,a_right\n", "--on=k", "k,a,a_right,a_right_right,a_right_right_2"},
		{"id,k,k_right\n", "id,k_right,k\n", "--on=id", "id,k,k_right,k_right_right,k_right_right_2"},
		{"k,a,a\n", "k,a,a,b,b\n", "--on=k", "k,a,a,a_right,a_right_2,b,b"},
		{"k,a\n", "k,a\n", "--on=k --select=right.a,left.a,right.a", "a_right,a,a_right_2"},
		{"k,a,a\n", "k,a\n", "--on=k --type=semi", "k,a,a"}, // rows and header are as they were written
	} {
		withRow := func(header string) string { return header + strings.Repeat("1,", strings.Count(header, ",")) + "1\n" }
		result, err := jobtest.Run(Command(), strings.Fields(c.args), mr.Config{}, withRow(c.left), withRow(c.right))
		if header, _, _ := strings.Cut(strings.Join(result.Parts, ""), "\n"); err != nil || header != c.want {
			t.Errorf("%+v: got %q, %v", c, header, err)
		}
	}
}

// Each name that is tried is an allocation, so their number shows quadratic work.
func TestOneNameThousandsOfTimes(t *testing.T) {
	const repeats = 5000
	input := "k" + strings.Repeat(",a", repeats) + "\n1" + strings.Repeat(",2", repeats) + "\n"
	var result string
	allocations := testing.AllocsPerRun(1, func() {
		run, err := jobtest.Run(Command(), []string{"--on=k"}, mr.Config{Format: mr.JSONL}, input, input)
		if err != nil {
			t.Fatal(err)
		}
		result = strings.Join(run.Parts, "")
	})
	end := fmt.Sprintf(`,"a_right_%d":"2"}`+"\n", repeats)
	if allocations > 100*repeats || strings.Count(result, ":") != 1+2*repeats || !strings.HasSuffix(result, end) {
		t.Errorf("%.0f allocations, for a row that ends in %q", allocations, result[max(len(result)-50, 0):])
	}
}

func TestOneExtraThousandsOfTimes(t *testing.T) {
	const repeats = 5000
	left := strings.Repeat(`{"k":0}`+"\n", mr.HeadSize/8+1) + `{"k":1` + strings.Repeat(`,"a":2`, repeats) + "}\n"
	run, err := jobtest.Run(Command(), []string{"--on=k"}, mr.Config{}, left, `{"k":1}`)
	row := strings.Join(run.Parts, "")
	names := map[string]bool{}
	for member := range strings.SplitSeq(row, ",") {
		name, _, _ := strings.Cut(member, ":")
		names[name] = true
	}
	if err != nil || len(names) != 1+repeats || len(row) > 100*repeats {
		t.Errorf("%d names in %d bytes, %v", len(names), len(row), err)
	}
}
