package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// A comparison is a workload, and the same task for each peer that is made for it.
type comparison struct {
	workload
	goal      contest.Goal // against the fastest peer
	unlimited bool         // the peers that can do without a memory limit get none
	example   string       // the program in examples that runs in place of mrbatch
	check     contest.Check
	tasks     map[*peer]string
	floors    []contest.Side // besides copying the input
}

func comparisons(realLogs bool) []comparison {
	requests := cleanRequests
	if realLogs {
		requests = realRequests
	}
	return []comparison{
		sortComparison(sortRecords),
		sortComparison(sortLogs),
		sortComparison(sortCSV),
		{workload: wordcount, goal: contest.Goal{Faster: 2.5}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT word, count(*)
				FROM (SELECT unnest(string_split(line, ' ')) AS word FROM `+linesOf(novels)+`)
				WHERE word <> '' GROUP BY word`, asTSV),
			mawk: `'{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (word in n) print word "\t" n[word] }' novels.txt`,
		}},
		// Both peers read the date of each hour, and not of each line.
		{workload: logstats, goal: contest.Goal{Faster: 2}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT strftime(strptime(hour || zone, '[%d/%b/%Y:%H%z]'), '%Y-%m-%dT%H:00:00Z'), sum(good), sum(bad), sum(undefined)
				FROM (SELECT hour, zone, count_if(status < 400) AS good, count_if(status >= 400) AS bad, count_if(status IS NULL) AS undefined
					FROM (`+requests+`) GROUP BY ALL)
				GROUP BY ALL`, asTSV),
			mawk: `'{ hour = substr($4, 2, 14) $5; status = $9
				if ($8 !~ /"$/) { match($0, /" [0-9][0-9][0-9] /); status = substr($0, RSTART + 2, 3) }
				all[hour]++; if (status + 0 >= 400) bad[hour]++ }
			END { for (hour in all) {
					month = (index("JanFebMarAprMayJunJulAugSepOctNovDec", substr(hour, 4, 3)) + 2) / 3
					utc = mktime(substr(hour, 8, 4) " " month " " substr(hour, 1, 2) " " substr(hour, 13, 2) " 0 0") - 3600 * substr(hour, 15, 3)
					total[utc] += all[hour]; failed[utc] += bad[hour] }
				for (utc in total) print strftime("%Y-%m-%dT%H:00:00Z", utc + 0) "\t" total[utc] - failed[utc] "\t" failed[utc] "\t0" }' access.log`,
		}},
		{workload: group, goal: contest.Goal{Faster: 1.5}, check: contest.SameAverages, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT movie, avg(rate)
				FROM read_json('ratings.jsonl', format = 'newline_delimited', columns = {movie: 'INTEGER', rate: 'INTEGER'}) GROUP BY movie`, asTSV),
		}},
		{workload: behavior, goal: contest.Goal{Faster: 2}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT "user", count(*) FILTER (action = 'click'), count(*) FILTER (action = 'purchase'), max(time)
				FROM `+eventsTable+` GROUP BY "user"`, asTSV),
			mawk: `-F, 'NR > 1 { if ($4 > last[$1]) last[$1] = $4 + 0; if ($3 == "click") clicks[$1]++; else if ($3 == "purchase") purchases[$1]++ }
				END { for (user in last) print user "\t" clicks[user] + 0 "\t" purchases[user] + 0 "\t" last[user] }' events.csv`,
		}},
		{workload: join, goal: contest.Goal{Faster: 2}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT * FROM `+eventsTable+` AS events LEFT JOIN `+usersTable+` AS users USING ("user")`, "HEADER true"),
			// Whole lines sort quicker than fields, and here in the same order. The headers join like any two rows.
			coreutils: `$SORT -o tmp/users users.csv; $SORT events.csv | join -t, -a1 -o auto - tmp/users`,
			mawk: `-F, 'NR == FNR { rest[$1] = substr($0, length($1) + 1); next }
				{ print $0 ($1 in rest ? rest[$1] : ",,,,") }' users.csv events.csv`,
		}},
		recommendComparison(),
		pageRankComparison(),
		// Classes, and not scripts, map and reduce, so Hadoop pays for no pipe. It drops a setting that is
		// empty, but not one that expands to nothing.
		{workload: sortRecords.onRequest("hadoop-sort"), goal: contest.Goal{Faster: 7}, check: contest.SameBytes, tasks: map[*peer]string{
			hadoop: `-D mapreduce.map.output.key.class=org.apache.hadoop.io.Text -D mapreduce.output.textoutputformat.separator=${env.MRBATCH_UNSET:-}
				-input records.txt -output out
				-inputformat org.apache.hadoop.mapred.KeyValueTextInputFormat
				-mapper org.apache.hadoop.mapred.lib.IdentityMapper -reducer org.apache.hadoop.mapred.lib.IdentityReducer`,
		}},
		{
			workload: stream("mawk").onRequest("stream"), goal: contest.Goal{Faster: 1.5}, check: contest.SameLines,
			tasks:  map[*peer]string{coreutils: `mawk '` + mapScript + `' novels.txt | $SORT | mawk '` + reduceScript + `'`},
			floors: []contest.Side{{Name: "scripts alone", Argv: shell(`mawk '` + mapScript + `' novels.txt | mawk '{ word = $1 ""; n += $2 }'`)}},
		},
	}
}

func sortComparison(w workload) comparison {
	return comparison{workload: w, goal: contest.Goal{Faster: 2}, check: contest.SameBytes, tasks: map[*peer]string{
		duckdb:    copyTo("SELECT line FROM "+linesOf(w.inputs[0])+" ORDER BY line NULLS FIRST", asTSV),
		coreutils: "$SORT " + w.inputs[0].name,
	}}
}

// DuckDB is told each file's layout, and spends no time on finding it.
const (
	eventsTable = `read_csv('events.csv', auto_detect = false, header = true,
		columns = {"user": 'TEXT', item: 'TEXT', action: 'TEXT', time: 'BIGINT'})`
	usersTable = `read_csv('users.csv', auto_detect = false, header = true,
		columns = {"user": 'TEXT', name: 'TEXT', country: 'TEXT', age: 'TINYINT', joined: 'DATE'})`
	cleanRequests = `SELECT left(time, 15) AS hour, zone, status
		FROM read_csv('access.log', auto_detect = false, header = false, delim = ' ', quote = '"', escape = '', strict_mode = false,
			columns = {client: 'TEXT', ident: 'TEXT', who: 'TEXT', time: 'TEXT', zone: 'TEXT', request: 'TEXT', status: 'SMALLINT'})`
	// A little slower, but not thrown by the stray quotes of real logs.
	realRequests = `SELECT left(right(head, 29), 15) AS hour, left(right(head, 7), 6) AS zone,
			coalesce(try_cast(left(tail, 4) AS SMALLINT), try_cast(left(more, 4) AS SMALLINT)) AS status
		FROM read_csv('access.log', auto_detect = false, header = false, delim = '"', quote = '', escape = '', strict_mode = false,
			null_padding = true, columns = {head: 'TEXT', request: 'TEXT', tail: 'TEXT', more: 'TEXT'})`
	asTSV = `HEADER false, DELIMITER '\t', QUOTE '', ESCAPE ''`
)

func linesOf(in input) string {
	return `read_csv('` + in.name + `', auto_detect = false, header = false, delim = chr(1), quote = '', escape = '', columns = {line: 'TEXT'})`
}

func copyTo(query, options string) string {
	return fmt.Sprintf("COPY (%s) TO '%s' (FORMAT csv, %s)", query, contest.Output, options)
}

func compareCommand() *cobra.Command {
	peers := []*peer{duckdb, coreutils, mawk, hadoop}
	var known, chosen []string
	for _, p := range peers {
		known = append(known, p.name)
	}
	t := tool{name: "compare", summary: "Run mrbatch and the installed peers on the same files, cores and memory", caps: "256MiB", rounds: 3}
	for _, c := range comparisons(false) {
		t.workloads = append(t.workloads, c.workload)
	}
	t.hold = func(b *bench, w workload) error {
		for _, name := range chosen {
			if !slices.Contains(known, name) {
				return fmt.Errorf("unknown peer %q: choose from %s", name, strings.Join(known, ", "))
			}
		}
		all := comparisons(len(b.store.Own[logs.kind]) > 0)
		c := all[slices.IndexFunc(all, func(c comparison) bool { return c.name == w.name })]
		return c.hold(b, slices.DeleteFunc(slices.Clone(peers), func(p *peer) bool {
			return c.tasks[p] == "" || !slices.Contains(chosen, p.name)
		}))
	}
	cmd := t.command()
	cmd.Flags().StringSliceVar(&chosen, "peers", known, "`NAMES` of the programs to compare with")
	return cmd
}

func (c comparison) hold(b *bench, peers []*peer) error {
	var installed []*peer
	var versions []string
	for _, p := range peers {
		version, err := p.version()
		if err != nil {
			fmt.Fprintf(b.log, "%s: left out: %v\n", c.name, err)
			version = p.name + " is not installed"
		} else {
			installed = append(installed, p)
		}
		versions = append(versions, version)
	}
	var example string
	if c.example != "" {
		example = filepath.Join(b.store.Dir, c.example)
		if err := b.build(example, "examples/"+c.example); err != nil {
			return err
		}
		defer os.Remove(example)
	}
	for _, memory := range b.caps {
		sides := b.mrbatch("mrbatch", contest.Subject, c.workload, memory)
		if example != "" {
			sides = sides[:1]
			sides[0].Argv[0] = example
		}
		for _, p := range installed {
			side := p.side(c.tasks[p], memory, b.workers)
			side.Role, side.MayFail = contest.Baseline, true
			if c.unlimited && side.Unlimited != nil {
				side.Argv, side.Unlimited, side.Note = side.Unlimited, nil, "no limit"
			}
			sides = append(sides, side)
		}
		for _, side := range append(c.floors, copyInputs(c.inputs)) {
			side.Role = contest.Floor
			sides = append(sides, side)
		}
		err := b.hold(contest.Contest{Name: at(c.name, memory), Sides: sides, Check: c.check, Goal: c.goal}, c.inputs, versions...)
		if err != nil {
			return err
		}
	}
	return nil
}

// copyInputs uses dd, because cp and cat may share the blocks and copy nothing.
func copyInputs(inputs []input) contest.Side {
	var commands []string
	for _, in := range inputs {
		commands = append(commands, "dd bs=262144 if="+in.name)
	}
	return contest.Side{Name: "copy", Argv: shell(strings.Join(commands, "; "))}
}
