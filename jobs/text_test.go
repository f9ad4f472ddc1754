package jobs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/jobs/internal/friends"
	"github.com/mrbatch/mrbatch/jobs/internal/index"
	"github.com/mrbatch/mrbatch/jobs/internal/jobtest"
	"github.com/mrbatch/mrbatch/jobs/internal/sort"
	"github.com/mrbatch/mrbatch/jobs/internal/wordcount"
	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/tool"
)

func TestTextJobsDoNotAllocatePerRecord(t *testing.T) {
	line := func(i int) string { return fmt.Sprintf("Person%d:É%d,%d.5e-40\n", i, i/2, i/3) }
	for _, c := range []struct {
		command tool.Command
		flags   string
	}{
		{wordcount.Command(), "--words --lower --by-count"},
		{index.Command(), ""},
		{friends.Command(), ""},
		{sort.Command(), "-r"},
		{sort.Command(), "-t, -k2,2gr -k1,1V"},
		{sort.Command(), "-fs"},
	} {
		jobtest.CheckNoAllocationPerRow(t, c.command, strings.Fields(c.flags), mr.Config{}, line)
	}
}
