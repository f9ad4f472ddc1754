package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const markName = "user.mrbatch.written"

// Mark notes, where the file system can, that a file is the program's own as it is now.
func Mark(path string) { _ = setAttribute(path, markName, markOf(path)) }

// IsMarked reports whether a file is as it was at [Mark].
func IsMarked(path string) bool {
	mark := attribute(path, markName)
	return mark != nil && string(mark) == string(markOf(path))
}

func markOf(path string) []byte {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return fmt.Appendf(nil, "%d %d", info.Size(), info.ModTime().UnixNano())
}

// Backup gives a file the first free name of the form path.~1~, as GNU's tools do.
// Where it can, the file keeps its present name too.
func Backup(path string) (kept string, err error) {
	for n := 1; ; n++ {
		kept = fmt.Sprintf("%s.~%d~", path, n)
		if _, err := os.Lstat(kept); errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return "", Cause(err)
		}
	}
	if os.Link(path, kept) == nil {
		return kept, nil
	}
	return kept, Cause(os.Rename(path, kept))
}
