// Package jobs lists mrbatch's built-in commands, for a program that wants to
// offer them beside its own:
//
//	tool.Main(tool.Command{Name: "mytool", Commands: append(jobs.All(), myJob)})
//
// Each lives in a folder of its own under internal, and reaches the engine only
// through the public packages, as any other job does.
package jobs

import (
	"github.com/mrbatch/mrbatch/jobs/internal/behavior"
	"github.com/mrbatch/mrbatch/jobs/internal/describe"
	"github.com/mrbatch/mrbatch/jobs/internal/friends"
	"github.com/mrbatch/mrbatch/jobs/internal/gen"
	"github.com/mrbatch/mrbatch/jobs/internal/group"
	"github.com/mrbatch/mrbatch/jobs/internal/index"
	"github.com/mrbatch/mrbatch/jobs/internal/join"
	"github.com/mrbatch/mrbatch/jobs/internal/logstats"
	"github.com/mrbatch/mrbatch/jobs/internal/recommend"
	"github.com/mrbatch/mrbatch/jobs/internal/sort"
	"github.com/mrbatch/mrbatch/jobs/internal/sql"
	"github.com/mrbatch/mrbatch/jobs/internal/stream"
	"github.com/mrbatch/mrbatch/jobs/internal/traffic"
	"github.com/mrbatch/mrbatch/jobs/internal/wordcount"
	"github.com/mrbatch/mrbatch/mr/tool"
)

// All returns the built-in commands.
func All() []tool.Command {
	return []tool.Command{
		// One a line, in name order.
		behavior.Command(),
		describe.Command(),
		friends.Command(),
		gen.Command(),
		group.Command(),
		index.Command(),
		join.Command(),
		logstats.Command(),
		recommend.Command(),
		sort.Command(),
		sql.Command(),
		stream.Command(),
		traffic.Command(),
		wordcount.Command(),
	}
}
