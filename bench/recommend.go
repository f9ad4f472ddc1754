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
// added up once and then used both ways, and max_by keeps the best without a sort.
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
				best AS (SELECT a, unnest(max({cosine: cosine, minus: -b}, 100)) AS n FROM (FROM cosines UNION ALL SELECT b, a, cosine FROM cosines) GROUP BY a)
			SELECT a, -n.minus AS b, n.cosine FROM best;
		`
	recommendQuery = `WITH scores AS (SELECT uid, b AS id, sum(rate * cosine) AS score FROM rated JOIN neighbours ON id = a GROUP BY ALL),
			best AS (SELECT uid, unnest(max_by({id: id, score: score}, score, 10)) AS pick FROM scores ANTI JOIN rated USING (uid, id) GROUP BY uid)
		SELECT uid, movie, pick.score FROM best JOIN items ON id = pick.id`
)
