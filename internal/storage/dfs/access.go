package dfs

import (
	"errors"
	"io/fs"
	"math/bits"
	"slices"

	"github.com/colinmarc/hdfs/v2"
)

// An entry is a path with what Stat or Entries said of it.
type entry struct {
	Path
	info fs.FileInfo
}

// mode returns the permissions with the sticky bit, as HDFS numbers them.
func (e entry) mode() fs.FileMode {
	return fs.FileMode(status(e.info).GetPermission().GetPerm() & 0o1777)
}

func (e entry) hasACL() bool {
	const flag, olderBit = 1, 1 << 12
	return status(e.info).GetFlags()&flag != 0 || status(e.info).GetPermission().GetPerm()&olderBit != 0
}

// inherit lets nobody use fresh who could not use old, which it is to replace.
func inherit(fresh, old entry) error {
	if fresh.info.IsDir() && old.info.IsDir() {
		if err := inheritWithin(fresh.Path, old.Path); err != nil {
			return err
		}
	}
	return copyAccess(fresh, old)
}

// inheritWithin pairs the entries of two directories by name. A name that is new
// takes after the old entry of its kind that allows the least.
func inheritWithin(fresh, old Path) error {
	byName, leastOpen := map[string]entry{}, map[bool]entry{}
	openness := func(e entry) int { return bits.OnesCount32(uint32(e.mode().Perm())) }
	for info, err := range old.Entries() {
		if err != nil {
			return err
		}
		e := entry{old.Join(info.Name()), info}
		if least, found := leastOpen[info.IsDir()]; !found || openness(e) < openness(least) {
			leastOpen[info.IsDir()] = e
		}
		byName[info.Name()] = e
	}
	for info, err := range fresh.Entries() {
		if err != nil {
			return err
		}
		model, found := byName[info.Name()]
		if !found || model.info.IsDir() != info.IsDir() {
			model, found = leastOpen[info.IsDir()]
		}
		if found {
			if err := inherit(entry{fresh.Join(info.Name()), info}, model); err != nil {
				return err
			}
		}
	}
	return nil
}

// copyAccess makes no call for what is the same already.
func copyAccess(fresh, old entry) error {
	rpc, has, had := fresh.cluster.rpc, status(fresh.info), status(old.info)
	list, err := old.acl()
	if err != nil {
		return err
	}
	if has.GetGroup() != had.GetGroup() {
		if err := rpc.Chown(fresh.place, "", had.GetGroup()); errors.Is(err, fs.ErrPermission) {
			list.narrow(hdfs.AclAccessScope)
			list.narrow(hdfs.AclDefaultScope)
		} else if err != nil {
			return old.fail("keep the group of", err)
		}
	}
	listed := old.hasACL() || fresh.hasACL() // a list that fresh has from its directory goes
	if listed {
		if err := rpc.SetAcl(fresh.place, list); err != nil {
			return old.fail("keep the ACL of", err)
		}
	}
	if mode := list.mode() | old.mode()&^fs.ModePerm; listed || mode != fresh.mode() {
		if err := rpc.Chmod(fresh.place, mode); err != nil {
			return old.fail("keep the permissions of", err)
		}
	}
	if has.GetOwner() != had.GetOwner() {
		if err := rpc.Chown(fresh.place, had.GetOwner(), ""); !errors.Is(err, fs.ErrPermission) { // only a superuser may
			return old.fail("keep the owner of", err)
		}
	}
	return nil
}

// An acl is a whole list. Its first three entries are the mode's.
type acl []hdfs.AclEntry

func (e entry) acl() (acl, error) {
	mode := e.mode()
	list := acl{
		{Type: hdfs.AclUserEntry, Permissions: mode >> 6 & 7},
		{Type: hdfs.AclGroupEntry, Permissions: mode >> 3 & 7},
		{Type: hdfs.AclOtherEntry, Permissions: mode & 7},
	}
	if !e.hasACL() {
		return list, nil
	}
	extended, err := e.cluster.rpc.GetAclStatus(e.place)
	if err != nil {
		return nil, e.fail("read the ACL of", err)
	}
	if slices.ContainsFunc(extended.Entries, func(e hdfs.AclEntry) bool { return e.Scope == hdfs.AclAccessScope }) {
		list[1].Type = hdfs.AclMaskEntry // the group has an entry of its own
	}
	return append(list, extended.Entries...), nil
}

func (a acl) mode() fs.FileMode { return a[0].Permissions<<6 | a[1].Permissions<<3 | a[2].Permissions }

// narrow is for a file in another group, where a user may pass from any group's rights
// to the new group's or to everyone's, or back. Those two keep only what all of them had.
func (a acl) narrow(scope hdfs.AclEntryScope) {
	common := fs.FileMode(7)
	for _, e := range a {
		if e.Scope == scope && e.Type != hdfs.AclUserEntry {
			common &= e.Permissions
		}
	}
	for i, e := range a {
		if e.Scope == scope && e.Name == "" && (e.Type == hdfs.AclGroupEntry || e.Type == hdfs.AclOtherEntry) {
			a[i].Permissions = common
		}
	}
}
