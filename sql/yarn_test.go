package sql_test

import (
	"strings"
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/clustertest"
)

// The tests of this file also run on the real cluster, under scripts/cluster/with-cluster.

// shop returns a cluster with three tables in the shape of TPC-H's, as Parquet.
func shop(t *testing.T) *testCluster {
	newCluster := fakeCluster
	if clustertest.Running() {
		newCluster = realCluster
	}
	c := newCluster(t)
	c.upload(nil)
	for name, query := range map[string]string{
		"customer": "SELECT range AS c_custkey, 'Customer#' || range AS c_name FROM range(1500)",
		"orders": `SELECT range AS o_orderkey, range * 7919 % 1499 AS o_custkey, DATE '1992-01-01' + (range * 31 % 2400)::INT AS o_orderdate,
			(range * 104729 % 50021 / 100)::DECIMAL(15,2) AS o_totalprice, md5(range::VARCHAR) AS o_comment FROM range(15000)`,
		"lineitem": `SELECT range * range // 1000 % 15013 AS l_orderkey, (range * 7907 % 9973 % 50 + 1)::DECIMAL(15,2) AS l_quantity,
			md5(range::VARCHAR)[:8] || repeat('x', 300) AS l_comment FROM range(60000)`,
	} {
		c.answer(query, "-o @"+name+".parquet -S 48MiB") // with which a row group has a few MiB
	}
	return c
}

const shopTables = " @customer.parquet @orders.parquet @lineitem.parquet"

func TestAnAggregationOnYARN(t *testing.T) {
	const query = "SELECT l_orderkey % 100 AS k, count(*), avg(l_quantity), median(l_quantity), last(l_orderkey) FROM lineitem GROUP BY k ORDER BY k LIMIT 90"
	shop(t).same(query, "--reducers 2 --split-size 192KiB"+shopTables, 2)
}

func TestLongerQueriesOnYARN(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes minutes on the real cluster")
	}
	c := shop(t)
	const flags = "--reducers 2 --split-size 192KiB" + shopTables
	c.answer("SELECT l_orderkey FROM lineitem", "-O @keys --cluster yarn "+flags)
	if got := c.answer("SELECT count(*) AS n, count(DISTINCT filename) > 1 AS split FROM '@keys'", ""); got != "n,split\n60000,true\n" {
		t.Errorf("the tasks do not share the row groups: %s", got)
	}
	const join = "SELECT o_orderkey, o_orderdate, l_quantity FROM orders JOIN lineitem ON o_orderkey = l_orderkey ORDER BY ALL"
	if plan := c.answer("EXPLAIN "+join, "--cluster yarn "+flags); !strings.Contains(plan, "Exchange by") {
		t.Errorf("the orders count as small:\n%s", plan)
	}
	c.same(join, flags, 4)
	c.same("SELECT o_orderkey, sum(o_totalprice) OVER w, row_number() OVER w FROM orders WINDOW w AS (PARTITION BY o_custkey ORDER BY o_orderdate)", flags, 2)
	c.same(`SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
		FROM customer, orders, lineitem
		WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)
			AND c_custkey = o_custkey AND o_orderkey = l_orderkey
		GROUP BY c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice
		ORDER BY o_totalprice DESC, o_orderdate LIMIT 100`, flags, 5)
}
