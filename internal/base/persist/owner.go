package persist

import "os"

// An owner is the user and group that a folder's files belong to.
type owner struct{ uid, gid int }

// keepOwner gives a file that root has made to the folder's owner, whose server could
// not open it otherwise. It follows no link, which that owner could point anywhere.
func (f *folder) keepOwner(path string) {
	if f.owner == nil {
		return
	}
	if err := os.Lchown(path, f.owner.uid, f.owner.gid); err != nil { // in a container, root may lack the right
		f.logger.Warn("could not give a file to the folder's owner", "uid", f.owner.uid, "error", err)
	}
}
