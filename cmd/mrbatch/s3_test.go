package main

import (
	"fmt"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mrbatch/mrbatch/internal/testing/s3test"
	"github.com/mrbatch/mrbatch/internal/testing/scripttest"
)

// TestS3Scripts gives each script a store of its own, in which no upload may stay open.
func TestS3Scripts(t *testing.T) {
	scripttest.RunWith(t, repository+"/testdata/s3", func(env *testscript.Env) error {
		server := s3test.New()
		env.Vars = append(env.Vars, server.Env()...)
		env.Defer(func() {
			server.Close()
			if open := server.OpenUploads(); open > 0 {
				env.T().Fatal(fmt.Sprint(open, " uploads are still open"))
			}
		})
		return nil
	})
}
