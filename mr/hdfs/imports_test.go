package hdfs_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThoseWhoAskLinkTheClient(t *testing.T) {
	for pkg, want := range map[string]bool{"mr": false, "mr/tool": false, "mr/yarn": false, "jobs": false, "examples/lengths": false, "mr/hdfs": true} {
		imports, err := exec.Command("go", "list", "-deps", "github.com/mrbatch/mrbatch/"+pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Contains(string(imports), "github.com/colinmarc/hdfs"); got != want {
			t.Errorf("%s imports the HDFS client: %v", pkg, got)
		}
	}
}
