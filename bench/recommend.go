package main

import "github.com/mrbatch/mrbatch/bench/internal/contest"

const recommendCommand = "recommend --user uid --item movie --rating rate"

// recommendComparison takes no sample of heavy users, so that both sides have one answer.
func recommendComparison() comparison {
	return comparison{
		workload: job("", recommendCommand+" --max-items 0", ratings).onRequest("recommend"),
		goal:     contest.Goal{CPU: true, Slower: 2.0 / 3}, unlimited: true, check: contest.SameRankings,
		tasks: map[*peer]string{duckdb: recommendTables + copyTo(recommendQuery, asTSV)},
	}
}

// The items are numbered in the order of their text, which breaks ties. Each pair is
// added up once and then used both ways, and QUALIFY is quicker here than max_by.
const (
	recommendTables = `SET preserve_insertion_order = true;
		CREATE TABLE lines AS FROM read_json('ratings.jsonl', format = 'newline_delimited', columns = {uid: 'INTEGER', movie: 'INTEGER', rate: 'TINYINT'});
		SET preserve_insertion_order = false;
		CREATE TABLE latest AS SELECT uid, movie, arg_max(rate, rowid) AS rate FROM lines GROUP BY ALL;
		CREATE TABLE items AS SELECT movie, (row_number() OVER (ORDER BY movie::TEXT))::INTEGER AS id, sum(rate * rate)::DOUBLE AS norm FROM latest GROUP BY movie;
		CREATE TABLE rated AS SELECT uid, id, rate FROM latest JOIN items USING (movie) ORDER BY uid;
		CREATE TABLE neighbours AS
			WITH dots AS (SELECT x.id AS a, y.id AS b, sum((x.rate * y.rate)::DOUBLE) AS dot FROM rated x JOIN rated y ON x.uid = y.uid AND x.id < y.id GROUP BY ALL),
				cosines AS MATERIALIZED (SELECT a, b, dot / sqrt(x.norm * y.norm) AS cosine FROM dots JOIN items x ON x.id = a JOIN items y ON y.id = b),
				mirrored AS (FROM cosines UNION ALL SELECT b, a, cosine FROM cosines)
			FROM mirrored QUALIFY row_number() OVER (PARTITION BY a ORDER BY cosine DESC, b) <= 100;
		`
	recommendQuery = `WITH scores AS (SELECT uid, b AS id, sum(rate * cosine) AS score FROM rated JOIN neighbours ON id = a GROUP BY ALL),
			best AS (FROM scores ANTI JOIN rated USING (uid, id) QUALIFY row_number() OVER (PARTITION BY uid ORDER BY score DESC) <= 10)
		SELECT uid, movie, score FROM best JOIN items USING (id)`
)
