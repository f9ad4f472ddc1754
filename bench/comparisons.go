package main

import (
	"fmt"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

func comparisons(realLogs bool) []comparison {
	return []comparison{
		sortComparison(sortRecords, contest.Goal{Faster: 4.5, Ahead: 2.5}),
		sortComparison(sortLogs, contest.Goal{Faster: 4, Ahead: 2.5}),
		sortComparison(sortCSV, contest.Goal{Faster: 4.5, Ahead: 3}),
		{workload: wordcount, goal: contest.Goal{Faster: 5, Ahead: 3.5}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT word, count(*)
				FROM (SELECT unnest(string_split(line, ' ')) AS word FROM `+linesOf(novels)+`)
				WHERE word <> '' GROUP BY word`, asTSV),
			clickhouse: intoFile(`SELECT arrayJoin(splitByChar(' ', line)) AS word, count()
				FROM file('novels.txt', LineAsString) GROUP BY word HAVING word <> ''`, "TSVRaw"),
			polars: scanLines(novels) + `.select(word=pl.col("line").str.split(" ").explode()).group_by("word").len().filter(pl.col("word") != "")` + sinkTSV,
			mawk:   `'{ for (i = 1; i <= NF; i++) n[$i]++ } END { for (word in n) print word "\t" n[word] }' novels.txt`,
		}},
		logComparison(logstats, realLogs, contest.Goal{Faster: 4.5, Ahead: 4.5}),
		logComparison(job("logstats-gzip", "logstats", gzipped), realLogs, contest.Goal{Faster: 1}),
		{workload: group, goal: contest.Goal{Faster: 3, Ahead: 3}, check: contest.SameAverages, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT movie, avg(rate)
				FROM read_json('ratings.jsonl', format = 'newline_delimited', columns = {movie: 'INTEGER', rate: 'INTEGER'}) GROUP BY movie`, asTSV),
			clickhouse: intoFile(`SELECT movie, avg(rate) FROM file('ratings.jsonl', JSONEachRow, 'movie Int32, rate Int32') GROUP BY movie`, "TSV"),
			polars:     `pl.scan_ndjson("ratings.jsonl", schema={"movie": pl.String, "rate": pl.String}).group_by("movie").agg(pl.col("rate").cast(pl.Int32).mean())` + sinkTSV,
		}},
		{workload: behavior, goal: contest.Goal{Faster: 4, Ahead: 1.7}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT "user", count(*) FILTER (action = 'click'), count(*) FILTER (action = 'purchase'), max(time)
				FROM `+eventsTable+` GROUP BY "user"`, asTSV),
			clickhouse: intoFile(`SELECT user, countIf(action = 'click'), countIf(action = 'purchase'), max(time) FROM `+eventsFile+` GROUP BY user`, "TSV"),
			polars: eventsFrame + `.group_by("user").agg(clicks=(pl.col("action") == "click").sum(),
				purchases=(pl.col("action") == "purchase").sum(), last=pl.col("time").max())` + sinkTSV,
			mawk: `-F, 'NR > 1 { if ($4 > last[$1]) last[$1] = $4 + 0; if ($3 == "click") clicks[$1]++; else if ($3 == "purchase") purchases[$1]++ }
				END { for (user in last) print user "\t" clicks[user] + 0 "\t" purchases[user] + 0 "\t" last[user] }' events.csv`,
		}},
		{workload: join, goal: contest.Goal{Faster: 4, Ahead: 1.7}, check: contest.SameLines, tasks: map[*peer]string{
			duckdb: copyTo(`SELECT * FROM `+eventsTable+` AS events LEFT JOIN `+usersTable+` AS users USING ("user")`, "HEADER true"),
			// Its CSV always quotes text, so this one is made of other parts.
			clickhouse: intoFile(`SELECT * FROM `+eventsFile+` AS events LEFT JOIN `+usersFile+` AS users USING (user)
				SETTINGS format_custom_field_delimiter = ',', format_custom_escaping_rule = 'Raw'`, "CustomSeparatedWithNames"),
			polars: eventsFrame + `.join(pl.scan_csv("users.csv", infer_schema=False), on="user", how="left").sink_csv("out", maintain_order=False)`,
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

func sortComparison(w workload, goal contest.Goal) comparison {
	in := w.inputs[0]
	return comparison{workload: w, goal: goal, check: contest.SameBytes, tasks: map[*peer]string{
		duckdb:     copyTo("SELECT line FROM "+linesOf(in)+" ORDER BY line NULLS FIRST", asTSV),
		clickhouse: intoFile("SELECT line FROM file('"+in.name+"', LineAsString) ORDER BY line", "TSVRaw"),
		polars:     scanLines(in) + `.sort("line")` + sinkTSV,
		coreutils:  "$SORT " + in.name,
	}}
}

// The peers are told each file's layout. DuckDB still samples a table, to know which side of a join is the smaller.
const (
	eventsTable = `read_csv('events.csv', header = true, delim = ',', quote = '"', escape = '"', sample_size = 2048,
		columns = {"user": 'TEXT', item: 'TEXT', action: 'TEXT', time: 'BIGINT'})`
	usersTable = `read_csv('users.csv', header = true, delim = ',', quote = '"', escape = '"', sample_size = 2048,
		columns = {"user": 'TEXT', name: 'TEXT', country: 'TEXT', age: 'TINYINT', joined: 'DATE'})`
	eventsFile  = `file('events.csv', CSVWithNames, 'user String, item String, action String, time Int64')`
	usersFile   = `file('users.csv', CSVWithNames, 'user String, name String, country String, age String, joined String')`
	eventsFrame = `pl.scan_csv("events.csv", schema={"user": pl.String, "item": pl.String, "action": pl.String, "time": pl.Int64})`

	sinkTSV = `.sink_csv("` + contest.Output + `", include_header=False, separator="\t", quote_style="never")`
	asTSV   = `HEADER false, DELIMITER '\t', QUOTE '', ESCAPE ''`
)

func linesOf(in input) string {
	return `read_csv('` + in.name + `', auto_detect = false, header = false, delim = chr(1), quote = '', escape = '', columns = {line: 'TEXT'})`
}

func copyTo(query, options string) string {
	return fmt.Sprintf("COPY (%s) TO '%s' (FORMAT csv, %s)", query, contest.Output, options)
}

func scanLines(in input) string { return `pl.scan_lines("` + in.name + `", name="line")` }

func intoFile(query, format string) string {
	return fmt.Sprintf("%s INTO OUTFILE '%s' FORMAT %s", query, contest.Output, format)
}
