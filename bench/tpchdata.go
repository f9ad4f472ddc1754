package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// A tpchSuite is the files and queries of one scale.
type tpchSuite struct {
	dir     string
	Tables  []tpchTable
	Queries []tpchQuery
}

type tpchTable struct {
	Name    string
	Columns string // as read_csv takes them
}

// source is how DuckDB reads the table from a file of that format.
func (t tpchTable) source(format string) string {
	if format == "parquet" {
		return fmt.Sprintf("read_parquet('%s.parquet')", t.Name)
	}
	// With auto_detect = false DuckDB takes every file for 42 rows, and orders its joins blindly.
	return fmt.Sprintf(`read_csv('%s.csv', header = true, delim = ',', quote = '"', escape = '"', sample_size = 2048, columns = %s)`, t.Name, t.Columns)
}

type tpchQuery struct {
	Text  string
	Types []string // of the result's columns
}

// tpchGenerator writes the tables, and then their description, which marks them as whole.
// It makes the rows in parts, so that no more than one unit of scale is in memory.
const tpchGenerator = `
import glob, json, math, os, shutil, sys
import duckdb, duckdb_extension_tpch

scale = float(sys.argv[1])
extension, = glob.glob(duckdb_extension_tpch.__path__[0] + "/**/tpch.duckdb_extension", recursive=True)
parts = math.ceil(scale)
for part in range(parts):
    db = duckdb.connect()
    db.load_extension(extension)
    db.sql(f"CALL dbgen(sf = {scale}, children = {parts}, step = {part})")
    tables = [name for name, in db.sql("SHOW TABLES").fetchall()]
    for name in tables:
        db.sql(f"COPY {name} TO 'rows.tmp' (HEADER {part == 0})")
        with open("rows.tmp", "rb") as rows, open(name + ".csv", "ab" if part else "wb") as table:
            shutil.copyfileobj(rows, table)
        os.remove("rows.tmp")

def columns(source):
    return [row[:2] for row in db.sql("DESCRIBE " + source).fetchall()]

with open("suite.tmp", "w") as out:
    json.dump({
        "Tables": [{"Name": name, "Columns": str(dict(columns(name)))} for name in tables],
        "Queries": [{"Text": text.rstrip("; \n"), "Types": [kind for _, kind in columns(text)]}
                    for text, in db.sql("SELECT query FROM tpch_queries() ORDER BY query_nr").fetchall()],
    }, out)
os.rename("suite.tmp", "suite.json")
`

// loadTPCH returns the suite of a scale, which it makes if an earlier run has not.
func (b *bench) loadTPCH(python string, scale float64) (*tpchSuite, error) {
	factor := strconv.FormatFloat(scale, 'f', -1, 64)
	dir, err := filepath.Abs(filepath.Join(b.store.Dir, "tpch-"+factor))
	if err != nil {
		return nil, err
	}
	description := filepath.Join(dir, "suite.json")
	if _, err := os.Stat(description); errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(b.log, "making", dir)
		if err := b.generateTPCH(python, factor, dir); err != nil {
			return nil, fmt.Errorf("%s: %w; --python must name a Python that has the packages duckdb and duckdb-extension-tpch, in the same version", python, err)
		}
	}
	text, err := os.ReadFile(description)
	if err != nil {
		return nil, err
	}
	suite := &tpchSuite{dir: dir}
	if err := json.Unmarshal(text, suite); err != nil || len(suite.Queries) != tpchQueries {
		return nil, fmt.Errorf("%s is damaged; delete it", description)
	}
	return suite, nil
}

func (b *bench) generateTPCH(python, factor, dir string) error {
	python, err := exec.LookPath(python)
	if err == nil {
		python, err = filepath.Abs(python)
	}
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	cmd := exec.CommandContext(b.ctx, python, "-c", tpchGenerator, factor)
	cmd.Dir, cmd.Stderr = dir, b.log
	return cmd.Run()
}
