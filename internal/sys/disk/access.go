package disk

import (
	"cmp"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
)

// The extended attributes in which Linux keeps who else may use a file.
var accessLists = []string{"system.posix_acl_access", "system.posix_acl_default", "system.nfs4_acl"}

// copyAccess lets nobody use fresh who could not use old, which it is to replace.
func copyAccess(fresh, old string, info fs.FileInfo) error {
	mode := info.Mode() & (fs.ModePerm | fs.ModeSetgid | fs.ModeSticky)
	if !copyOwner(fresh, info) {
		// In another group, a user may pass from the group's rights to everyone's, or back.
		both := mode >> 3 & mode & 0o7
		if attribute(old, accessLists[0]) != nil {
			both = 0 // the group's bits are then only the list's mask
		}
		mode = mode&^(0o77|fs.ModeSetgid) | both<<3 | both
	}
	for _, list := range accessLists {
		// A list that fresh has from its directory goes too.
		if err := setAttribute(fresh, list, attribute(old, list)); err != nil {
			mode &^= 0o77
		}
	}
	return Cause(os.Chmod(fresh, mode))
}

// copyAccessWithin is copyAccess for all that a directory holds. A name that is new
// takes after the old entry of its kind that allows the least.
func copyAccessWithin(fresh, old string) error {
	entries, err := os.ReadDir(fresh)
	if err != nil {
		return Cause(err)
	}
	models := leastOpen(old)
	for _, entry := range entries {
		model := filepath.Join(old, entry.Name())
		info, err := os.Stat(model)
		if err != nil || info.IsDir() != entry.IsDir() {
			model = models[entry.IsDir()]
			if info, err = os.Stat(model); err != nil {
				continue
			}
		}
		path := filepath.Join(fresh, entry.Name())
		if entry.IsDir() {
			err = copyAccessWithin(path, model)
		}
		if err = cmp.Or(err, copyAccess(path, model, info)); err != nil {
			return err
		}
	}
	return nil
}

// leastOpen finds the file (false) and the folder (true) of dir with the fewest permissions.
func leastOpen(dir string) map[bool]string {
	paths, fewest := map[bool]string{}, map[bool]int{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			continue
		}
		if open := bits.OnesCount32(uint32(info.Mode().Perm())); paths[info.IsDir()] == "" || open < fewest[info.IsDir()] {
			paths[info.IsDir()], fewest[info.IsDir()] = filepath.Join(dir, entry.Name()), open
		}
	}
	return paths
}
