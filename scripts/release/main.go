// Release builds mrbatch's archives and their checksums. From the module's root:
//
//	go run ./scripts/release [-o DIR] VERSION [OS/ARCH...]
//
// An archive holds one folder, with the program, the manual, and the licences
// of the code that is linked in. The same source and Go version give the same bytes.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

const versionVariable = "github.com/mrbatch/mrbatch/mr/tool.version"

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// stamp dates every archived file, so that a build can be repeated.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// An entry is one file of an archive.
type entry struct {
	name string
	mode fs.FileMode
	data []byte
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	dir := flag.String("o", "dist", "the directory for the archives")
	flag.Parse()
	if !regexp.MustCompile(`^v[0-9][0-9A-Za-z.+-]*$`).MatchString(flag.Arg(0)) {
		log.Fatal("usage: go run ./scripts/release [-o DIR] v1.2.3 [OS/ARCH...]")
	}
	targets := allTargets
	if flag.NArg() > 1 {
		targets = flag.Args()[1:]
	}
	if err := release(*dir, flag.Arg(0), targets); err != nil {
		log.Fatal(err)
	}
}

func release(dir, version string, targets []string) error {
	manual, err := readManual()
	if err != nil {
		return fmt.Errorf("%w; run this from the module's root", err)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums strings.Builder
	for _, target := range targets {
		system, processor, _ := strings.Cut(target, "/")
		entries, err := build(version, system, processor)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		folder := strings.Join([]string{"mrbatch", version, system, processor}, "_")
		name, pack := folder+".tar.gz", packTar
		if system == "windows" {
			name, pack = folder+".zip", packZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, append(entries, manual...)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(sums.String()), 0o666)
}

func readManual() (entries []entry, err error) {
	licences, _ := filepath.Glob("LICENSE*")
	for _, root := range append(licences, "README.md", "docs") {
		err = errors.Join(err, fs.WalkDir(os.DirFS("."), root, func(name string, file fs.DirEntry, err error) error {
			if err != nil || file.IsDir() {
				return err
			}
			data, err := os.ReadFile(name)
			entries = append(entries, entry{name, 0o644, data})
			return err
		}))
	}
	return entries, err
}

// build returns the program for one target, and the licences of what it links.
func build(version, system, processor string) ([]entry, error) {
	goTool := func(args ...string) ([]byte, error) {
		cmd := exec.Command("go", args...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor)
		cmd.Stderr = os.Stderr
		return cmd.Output()
	}
	work, err := os.MkdirTemp("", "mrbatch-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	name := "mrbatch"
	if system == "windows" {
		name += ".exe"
	}
	built := filepath.Join(work, name)
	if _, err := goTool("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -X "+versionVariable+"="+version, "-o", built, "./cmd/mrbatch"); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(built)
	if err != nil {
		return nil, err
	}
	modules, err := goTool("list", "-deps", "-f", "{{if .Standard}}go {{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Dir}}{{end}}", "./cmd/mrbatch")
	if err != nil {
		return nil, err
	}
	licences, err := readLicences(string(modules))
	return append([]entry{{name, 0o755, program}}, licences...), err
}

// readLicences takes lines of a module's path and its directory.
func readLicences(modules string) (entries []entry, err error) {
	isLicence := regexp.MustCompile(`(?i)^((un)?licen[cs]e|copying|notice)`).MatchString
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if isLicence(file.Name()) && !file.IsDir() {
				data, err := os.ReadFile(filepath.Join(dir, file.Name()))
				if err != nil {
					return nil, err
				}
				entries = append(entries, entry{path.Join("licenses", module, file.Name()), 0o644, data})
			}
		}
	}
	return entries, nil
}

func packTar(w io.Writer, folder string, entries []entry) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, e := range entries {
		header := &tar.Header{Name: path.Join(folder, e.name), Mode: int64(e.mode), Size: int64(len(e.data)), ModTime: stamp}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(e.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(w io.Writer, folder string, entries []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		header := &zip.FileHeader{Name: path.Join(folder, e.name), Method: zip.Deflate, Modified: stamp}
		header.SetMode(e.mode)
		file, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := file.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
