package main

import (
	"testing"

	"github.com/mrbatch/mrbatch/internal/testing/scripttest"
)

// repository is the module's root, from this folder.
const repository = "../.."

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){"mrbatch": main})
}

func TestScripts(t *testing.T) { scripttest.Run(t, repository+"/testdata/script") }
