//go:build !linux

package host

import "os"

// ImageBytes returns how much of the program and its libraries can become resident.
func ImageBytes() int64 { return typicalImageBytes }

// ShedImage does nothing on this system.
func ShedImage(int64) (again func() (resident int64)) { return func() int64 { return 0 } }

// InMemory reports whether the files in dir are known to be held in memory.
func InMemory(string) bool { return false }

// TempDir returns the system's directory for temporary files.
func TempDir() string { return os.TempDir() }
