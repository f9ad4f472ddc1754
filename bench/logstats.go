package main

import (
	"strings"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// logComparison has every peer read the date of each hour, and not of each line.
func logComparison(w workload, realLogs bool, goal contest.Goal) comparison {
	requests := cleanRequests
	if realLogs {
		requests = realRequests
	}
	tasks := map[*peer]string{
		duckdb: copyTo(`SELECT strftime(strptime(hour || zone, '[%d/%b/%Y:%H%z]'), '%Y-%m-%dT%H:00:00Z'), sum(good), sum(bad), sum(undefined)
			FROM (SELECT hour, zone, count_if(status < 400) AS good, count_if(status >= 400) AS bad, count_if(status IS NULL) AS undefined
				FROM (`+requests+`) GROUP BY ALL)
			GROUP BY ALL`, asTSV),
		clickhouse: intoFile(`SELECT formatDateTime(parseDateTime(hour || zone, '%d/%b/%Y:%H%z', 'UTC'), '%Y-%m-%dT%H:00:00Z') AS utc, sum(good), sum(bad), 0
			FROM (SELECT substring(line, at + 1, 14) AS hour, substring(line, at + 22, 5) AS zone, countIf(status < '400') AS good, count() - good AS bad
				FROM (SELECT line, position(line, '[') AS at, substring(line, position(line, '" ', at + 30) + 2, 3) AS status FROM file('access.log', LineAsString))
				GROUP BY hour, zone)
			GROUP BY utc`, "TSV"),
		polars: `(pl.scan_csv("access.log", has_header=False, separator=" ", infer_schema=False, truncate_ragged_lines=True)
			.select(hour=pl.nth(3).str.slice(1, 14), zone=pl.nth(4), bad=pl.nth(6) >= "400")
			.group_by("hour", "zone").agg(pl.len(), pl.col("bad").sum())
			.group_by(utc=(pl.col("hour") + ":00" + pl.col("zone")).str.to_datetime("%d/%b/%Y:%H:%M%z]").dt.strftime("%Y-%m-%dT%H:00:00Z"))
			.agg((pl.col("len") - pl.col("bad")).sum(), pl.col("bad").sum()).with_columns(undefined=0))` + sinkTSV,
		mawk: `'{ hour = substr($4, 2, 14) $5; status = $9
				if ($8 !~ /"$/) { match($0, /" [0-9][0-9][0-9] /); status = substr($0, RSTART + 2, 3) }
				all[hour]++; if (status + 0 >= 400) bad[hour]++ }
			END { for (hour in all) {
					month = (index("JanFebMarAprMayJunJulAugSepOctNovDec", substr(hour, 4, 3)) + 2) / 3
					utc = mktime(substr(hour, 8, 4) " " month " " substr(hour, 1, 2) " " substr(hour, 13, 2) " 0 0") - 3600 * substr(hour, 15, 3)
					total[utc] += all[hour]; failed[utc] += bad[hour] }
				for (utc in total) print strftime("%Y-%m-%dT%H:00:00Z", utc + 0) "\t" total[utc] - failed[utc] "\t" failed[utc] "\t0" }' access.log`,
	}
	if w.inputs[0] == gzipped {
		delete(tasks, mawk) // the others decompress by themselves
		for p, task := range tasks {
			tasks[p] = strings.ReplaceAll(task, logs.name, gzipped.name)
		}
	}
	return comparison{workload: w, goal: goal, check: contest.SameLines, tasks: tasks}
}

const (
	cleanRequests = `SELECT left(time, 15) AS hour, zone, status
		FROM read_csv('access.log', auto_detect = false, header = false, delim = ' ', quote = '"', escape = '', strict_mode = false,
			columns = {client: 'TEXT', ident: 'TEXT', who: 'TEXT', time: 'TEXT', zone: 'TEXT', request: 'TEXT', status: 'SMALLINT'})`
	// A little slower, but not thrown by the stray quotes of real logs.
	realRequests = `SELECT left(right(head, 29), 15) AS hour, left(right(head, 7), 6) AS zone,
			coalesce(try_cast(left(tail, 4) AS SMALLINT), try_cast(left(more, 4) AS SMALLINT)) AS status
		FROM read_csv('access.log', auto_detect = false, header = false, delim = '"', quote = '', escape = '', strict_mode = false,
			null_padding = true, columns = {head: 'TEXT', request: 'TEXT', tail: 'TEXT', more: 'TEXT'})`
)
