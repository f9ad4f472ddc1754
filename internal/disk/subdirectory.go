package disk

import (
	"os"
	"path/filepath"
)

// Subdirectory makes a directory within the output directory, or that itself if name is empty.
func (s *Staging) Subdirectory(name string) error {
	return Cause(os.Mkdir(filepath.Join(s.fresh(), name), 0o777))
}
