package main

import (
	"testing"

	"github.com/mrbatch/mrbatch/mr"
	"github.com/mrbatch/mrbatch/mr/mrtest"
	"github.com/mrbatch/mrbatch/mr/table"
)

func TestRevenue(t *testing.T) {
	files := map[string]string{
		"prices.csv":     "item,cents\nnail,5\nbolt,20\n",
		"sales/jan.csv":  "shop,item,quantity\nnorth,nail,10\nsouth,bolt,1\nsouth,glue,1\n",
		"sales/feb.json": `{"item":"bolt","quantity":2,"shop":"north"}`,
	}
	cfg := mr.Config{Inputs: []string{"mem://sales"}, Format: mr.CSV}
	result, err := mrtest.StrictFiles(cfg, files, revenue("mem://prices.csv", table.Options{}))
	if want := "shop,cents\nnorth,90\nsouth,20\n"; err != nil || result.Output != want {
		t.Errorf("got %q, %v; want %q", result.Output, err, want)
	}
	if bad := result.Stats.BadSamples; len(bad) != 1 || bad[0].Line != 4 {
		t.Errorf("got the bad records %v; want the glue", bad)
	}
}
