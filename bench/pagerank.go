package main

import (
	"fmt"
	"strings"

	"github.com/mrbatch/mrbatch/bench/internal/contest"
)

// pageRankComparison runs the example for a fixed number of rounds. DuckDB keeps the
// links in a table, and joins them once a round with each page's share.
func pageRankComparison() comparison {
	const rounds = 10
	var script strings.Builder
	script.WriteString(`CREATE TABLE links AS FROM read_csv('links.tsv', auto_detect = false, header = false, delim = '\t', columns = {source: 'INTEGER', target: 'INTEGER'});
		CREATE TABLE ranks AS SELECT page, sum(n)::INTEGER AS degree, 1::DOUBLE AS rank
			FROM (SELECT source AS page, 1 AS n FROM links UNION ALL SELECT target, 0 FROM links) GROUP BY page;`)
	for range rounds {
		script.WriteString(`CREATE OR REPLACE TABLE ranks AS
			SELECT page, degree, 0.15 + 0.85 * (coalesce(inflow, 0) + (SELECT coalesce(sum(rank) FILTER (degree = 0), 0) / count(*) FROM ranks)) AS rank
			FROM ranks LEFT JOIN (SELECT target AS page, sum(share) AS inflow
				FROM links JOIN (SELECT page AS source, rank / degree AS share FROM ranks WHERE degree > 0) USING (source) GROUP BY target) USING (page);`)
	}
	return comparison{
		workload: job("", fmt.Sprint("--tolerance 0 --rounds ", rounds), input{name: "links.tsv", kind: "links"}).onRequest("pagerank"),
		example:  "pagerank", goal: contest.Goal{CPU: true, Slower: 1}, unlimited: true, check: contest.SameFloats,
		tasks: map[*peer]string{duckdb: script.String() + copyTo("SELECT page, rank / (SELECT count(*) FROM ranks) FROM ranks", asTSV)},
	}
}
