package join

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/mr"
)

// FuzzAnyFiles holds the two ways to join to the same rows, whatever the files are.
func FuzzAnyFiles(f *testing.F) {
	const request = `192.0.2.7 - - [04/Mar/2024:10:15:00 +0100] "GET /a HTTP/1.1" 200 120` + "\n"
	files := []string{"k,v\n1,\"a,b\"\n2\n", "v\tk\r\nx\t1\r\n", `{"k":1,"v":{"k":[2]}}` + "\n{}\n", "k\n1\n", request, ""}
	for i, l := range files {
		for n, r := range files {
			f.Add(l, r, uint8(7*i+13*n))
		}
	}
	f.Fuzz(func(t *testing.T, l, r string, choices uint8) {
		args := []string{
			"--type=" + []string{"inner", "left", "semi", "anti"}[choices&3],
			"--on=" + []string{"k", "2", "v.k", "k:num"}[choices>>2&3],
			"--select=" + []string{"", "", "left.v", "left.k,right.v"}[choices>>4&3],
		}
		cfg := mr.Config{Workers: 1, Memory: 16 << 20, Format: []mr.Format{0, 0, mr.CSV, mr.JSONL}[choices>>6]}
		var outputs [2][]string
		var errs [2]error
		for i, way := range []string{"--broadcast=false", "--broadcast"} {
			result, err := jobtest.Run(Command(), append(args, way), cfg, l, r)
			if outputs[i], errs[i] = slices.Sorted(strings.Lines(result.Output)), err; strings.Contains(fmt.Sprint(err), "panicked") {
				t.Fatalf("%q %s: %v", args, way, err)
			}
		}
		// A row that cannot be written fails the run only if it gets that far.
		if errs[0] == nil && errs[1] == nil && !slices.Equal(outputs[0], outputs[1]) {
			t.Fatalf("%q gives %q, and with --broadcast %q", args, outputs[0], outputs[1])
		}
	})
}
