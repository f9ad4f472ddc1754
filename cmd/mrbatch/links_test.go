package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestDocsLinkToFilesThatExist(t *testing.T) {
	relativeLink := regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]*)?\)`)
	for _, page := range manualPages(t) {
		path := filepath.Join(repository, page)
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range relativeLink.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s links to %s, which is missing", page, link[1])
			}
		}
	}
}
