package dfs

import (
	"testing"

	"github.com/colinmarc/hdfs/v2"
)

func TestEachClusterGetsItsOwnToken(t *testing.T) {
	const kind = hdfs.HDFSDelegationTokenKind
	id := identity{tokens: []*hdfs.Token{
		{Kind: "mapreduce.job", Service: "job_1"},
		{Kind: kind, Service: "127.0.0.1:1"},
		{Kind: kind, Service: "127.0.0.1:2"},
		{Kind: kind, Service: "ha-hdfs:pair"},
	}}
	for authority, want := range map[string]string{
		"pair":        "ha-hdfs:pair",
		"127.0.0.1:1": "127.0.0.1:1",
		"localhost:2": "127.0.0.1:2",
		"127.0.0.1:3": "127.0.0.1:1",
	} {
		if got := id.token(kind, tokenServices(authority, nil)...).Service; got != want {
			t.Errorf("%s gets the token for %s", authority, got)
		}
	}
}
