//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRootLeavesFilesToTheService(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can make files for another user")
	}
	const service = 65532
	// A Kubernetes volume belongs to root, and only its files to the service.
	for name, folderOwner := range map[string]int{"its own folder": service, "root's folder": 0} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			eachFile := func(visit func(path string, stat *syscall.Stat_t)) {
				must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
					if err == nil && path != dir {
						visit(path, info.Sys().(*syscall.Stat_t))
					}
					return err
				}))
			}
			expectOwned := func(path string, stat *syscall.Stat_t) {
				if stat.Uid != service || stat.Gid != service {
					t.Errorf("%s belongs to %d:%d", path, stat.Uid, stat.Gid)
				}
			}
			writeAndSave := func() {
				p := start(t, "--dir", dir)
				p.Prepare("INCR visits", "SAVE")
				p.shutDown()
			}
			writeAndSave()
			eachFile(func(path string, _ *syscall.Stat_t) { must(t, os.Chown(path, service, service)) })
			must(t, os.Chown(dir, folderOwner, folderOwner))
			must(t, os.Remove(filepath.Join(dir, "manifest")))
			must(t, os.Remove(filepath.Join(dir, "lock")))

			run(t, 0, "check", "--repair", dir)
			eachFile(expectOwned)
			writeAndSave()
			eachFile(expectOwned)
		})
	}
}
