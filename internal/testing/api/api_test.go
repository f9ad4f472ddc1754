// Package api_test holds the exported API to the list in api.txt, at the module's
// root, and the imports to their layers.
package api_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module   = "github.com/mrbatch/mrbatch"
	root     = "../../.."
	listFile = root + "/api.txt"
)

var update = flag.Bool("update", false, "rewrite api.txt from the code")

// readSources is needed as go test reuses a result until something changes that the test
// itself has read, and the code is read by another process.
func readSources(t *testing.T) {
	if err := filepath.WalkDir(root, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
		t.Log(err)
	}
}

func TestAPI(t *testing.T) {
	readSources(t)
	var code []string
	for _, pkg := range publicPackages(t) {
		code = append(code, describe(pkg)...)
	}
	slices.Sort(code)
	if *update {
		if err := os.WriteFile(listFile, []byte(strings.Join(code, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(listFile)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range listed {
		if !slices.Contains(code, line) {
			t.Errorf("gone or changed, which breaks the programs that use it: %s", line)
		}
	}
	for _, line := range code {
		if !slices.Contains(listed, line) {
			t.Errorf("not listed: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if that is meant, run: go test ./internal/testing/api -update")
	}
}

// publicPackages reads what the compiler exports from each package that another module can import.
func publicPackages(t *testing.T) (packages []*types.Package) {
	goList := func(args ...string) []string {
		cmd := exec.Command("go", append([]string{"list"}, args...)...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
	}
	paths := goList("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, module+"/...")
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.Contains(path+"/", "/internal/") })
	exports := goList(append([]string{"-export", "-f", "{{.Export}}"}, paths...)...)
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[slices.Index(paths, path)])
	})
	for _, path := range paths {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

// describe gives one line for each exported name, field and method.
func describe(pkg *types.Package) (lines []string) {
	qualify := func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		return other.Name()
	}
	add := func(format string, args ...any) {
		lines = append(lines, strings.TrimPrefix(pkg.Path(), module+"/")+": "+fmt.Sprintf(format, args...))
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			add("%s = %s", types.ObjectString(object, qualify), object.Val().ExactString())
		case *types.TypeName:
			describeType(object, qualify, add)
		default:
			add("%s", types.ObjectString(object, qualify))
		}
	}
	return lines
}

func describeType(object *types.TypeName, qualify types.Qualifier, add func(string, ...any)) {
	name, t := object.Name(), object.Type()
	spell := func(t types.Type) string { return types.TypeString(t, qualify) }
	methods := types.NewMethodSet(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		add("type %s struct", spell(t))
		for field := range underlying.Fields() {
			if field.Exported() {
				add("type %s, field %s %s", name, field.Name(), spell(field.Type()))
			}
		}
	case *types.Interface:
		add("type %s interface", spell(t))
		methods = types.NewMethodSet(t)
	default:
		add("type %s %s", spell(t), spell(underlying))
	}
	for method := range methods.Methods() {
		if !method.Obj().Exported() {
			continue
		}
		receiver := "*"
		if types.NewMethodSet(t).Lookup(nil, method.Obj().Name()) != nil {
			receiver = ""
		}
		add("type %s, method (%s%s) %s%s", name, receiver, name, method.Obj().Name(), strings.TrimPrefix(spell(method.Type()), "func"))
	}
}
