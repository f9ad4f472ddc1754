package disk

import "io/fs"

// Stat describes the open file, whatever has become of its name.
func (f *File) Stat() (fs.FileInfo, error) {
	info, err := f.os.Stat()
	return info, Cause(err)
}
