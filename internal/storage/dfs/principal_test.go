package dfs

import "testing"

func TestANamenodeMustBeTheConfiguredPrincipal(t *testing.T) {
	for _, test := range []struct {
		configured, pattern, claimed string
		allowed                      bool
	}{
		{"", "", "web/any@A", true},
		{"nn/one@A", "", "nn/one@A", true},
		{"nn/one@A", "", "nn/two@A", false},
		{"nn/one@A", "", "web/one@A", false},
		{"nn/_HOST@A", "", "nn/127.0.0.1@A", true},
		{"nn/_HOST@A", "", "nn/localhost@A", true},
		{"nn/_HOST@A", "", "nn/worker@A", false},
		{"nn/_HOST@A", "", "nn/_HOST@A", false},
		{"nn/_HOST@A", "", "nn/@A", false},
		{"nn/_HOST@A", "", "web/localhost@A", false},
		{"nn/one@A", "*", "web/any@B", true},
		{"nn/one@A", "hdfs/*", "nn/one@A", false},
		{"", "{nn/*@A,hdfs/*@{B,C}}", "hdfs/one@C", true},
		{"", "{nn/*@A,hdfs/*@{B,C}}", "hdfs/one@A", false},
	} {
		s := settings{map[string]string{principalKey: test.configured, patternKey: test.pattern}}
		if err := s.checkPrincipal(test.claimed, []string{"127.0.0.1:1"}); (err == nil) != test.allowed {
			t.Errorf("%+v: %v", test, err)
		}
	}
}
