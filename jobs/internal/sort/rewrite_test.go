package sort

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
	"github.com/mrbatch/mrbatch/mr/yarn"
)

func TestRewrite(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("+7", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	const same = ""
	for line, want := range map[string]string{
		"--rev a --num --field-sep=--rev --p 2":     "--reverse a --numeric-sort --field-separator=--rev --parallel 2",
		"--k --rev --rev":                           "--key --rev --reverse",
		"-o --rev -ro --rev -oo --rev -qv --rev":    "-o --rev -ro --rev -oo --reverse -qv --reverse",
		"--stats --rev --stats=s --rev --sync --re": "--stats --rev --stats=s --reverse --sync --reverse",
		"--rev -- --rev +1":                         "--reverse -- --rev +1",
		"-t -- --rev - --rev":                       "-t -- --reverse - --reverse",
		"--sort=n --by a --header --version --=":    same,
		"--redu 2 --unknown -\xff -k":               same,
		"+1 +0.2nr -3 +1 -1.2b +0 -0":               "--key=2.1 --key=1.3nr,3.0 --key=2.1,2.2b --key=1.1,1.0",
		"+99999999999999999999":                     "--key=9223372036854775808.1",
		"+7 +1x + -o +1 -T +2 ./+1":                 same,
		"+7 -8":                                     "--key=8.1,8.0",
	} {
		if want == same {
			want = line
		}
		if got, err := rewrite(strings.Fields(line)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q became %q, %v; want %q", line, got, err, want)
		}
	}
}

// The shared flags exist only under tool.Main, which exits, so the test runs itself again.
func TestRewriteKnowsEveryFlag(t *testing.T) {
	const child = "MRBATCH_TEST_SORT_FLAGS"
	if os.Getenv(child) == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), child+"=1")
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	define := func(flags *pflag.FlagSet) tool.Build {
		Command().Define(flags)
		return func(*mr.Config, []string) ([]mr.Stage, error) { return nil, checkRewriteOf(flags) }
	}
	os.Args = os.Args[:1]
	tool.Main(tool.Command{Name: "sort", Define: define}, yarn.Plugin())
}

// checkRewriteOf fails for a flag that rewrite renames, or of which it mistakes whether a value follows.
func checkRewriteOf(flags *pflag.FlagSet) error {
	var mistaken []string
	flags.VisitAll(func(flag *pflag.Flag) {
		next := "--reverse"
		if flag.NoOptDefVal == "" {
			next = "--rev"
		}
		for _, arg := range []string{"--" + flag.Name, "-" + flag.Shorthand} {
			got, _ := rewrite([]string{arg, "--rev"})
			if arg != "-" && strings.Join(got, " ") != arg+" "+next {
				mistaken = append(mistaken, arg)
			}
		}
	})
	if mistaken != nil {
		return tool.Usagef("knownFlags is wrong about %q", mistaken)
	}
	return &tool.ExitError{}
}
