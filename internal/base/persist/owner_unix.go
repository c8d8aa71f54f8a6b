//go:build unix

package persist

import (
	"os"
	"syscall"
)

// otherOwner returns whom root is working for in a folder: the first owner, other than
// root, of its files or of itself. It returns nil if there is none, or we are not root.
func (f *folder) otherOwner() *owner {
	if os.Geteuid() != 0 {
		return nil
	}
	for _, name := range []string{manifestName, SnapshotName, lockName, "."} {
		var stat syscall.Stat_t
		if err := syscall.Stat(f.path(name), &stat); err == nil && stat.Uid != 0 {
			return &owner{int(stat.Uid), int(stat.Gid)}
		}
	}
	return nil
}
