package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/mr/tool"
)

// TestHelpExamples has every example parsed, which --help does without running it.
func TestHelpExamples(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the examples need bash")
	}
	const prelude = `program=$(command -v mrbatch); PATH=/nowhere; set -o pipefail
command_not_found_handle() { :; }
mrbatch() { "$program" "$@" --help >/dev/null; }
`
	for _, command := range append([]tool.Command{program()}, program().Commands...) {
		if command.Summary == "" || !strings.Contains(command.Examples, "mrbatch ") {
			t.Errorf("%s has no summary or no example", command.Name)
		}
		for _, problem := range runSteps(t.TempDir(), []step{{command: prelude + command.Examples, whole: true}}) {
			t.Errorf("%s: %s", command.Name, problem)
		}
	}
}
