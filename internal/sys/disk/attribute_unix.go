//go:build linux || darwin

package disk

import "golang.org/x/sys/unix"

// attribute is an extended attribute of a file, or nil.
func attribute(path, name string) []byte {
	size, err := unix.Getxattr(path, name, nil)
	if err != nil {
		return nil
	}
	value := make([]byte, size)
	if size, err = unix.Getxattr(path, name, value); err != nil {
		return nil
	}
	return value[:size]
}

// setAttribute removes the attribute if value is nil.
func setAttribute(path, name string, value []byte) error {
	if value != nil {
		return unix.Setxattr(path, name, value, 0)
	}
	if attribute(path, name) == nil {
		return nil
	}
	return unix.Removexattr(path, name)
}
