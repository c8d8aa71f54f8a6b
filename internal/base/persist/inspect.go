package persist

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Inspection is a folder that has been read as far as it can be. It is locked
// until Close.
type Inspection struct {
	Contents
	folder *folder
}

// Inspect passes to loader whatever is sound in a folder, and changes nothing.
// Where Open would stop at damage, it notes the damage and goes on: sections may
// lack chunks, and records may follow a gap.
func Inspect(dir string, options Options, loader Loader) (*Inspection, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return slices.Contains([]string{SnapshotName, manifestName, watermarkName}, e.Name()) || strings.HasPrefix(e.Name(), "log-")
	}) {
		return nil, fmt.Errorf("%s holds no rankd data", dir)
	}
	f, err := lockFolder(dir, options)
	if err != nil {
		return nil, err
	}
	r := &recovery{folder: f, loader: loader, salvaging: true}
	if err := r.run(); err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return &Inspection{r.Contents, f}, nil
}

// Rebuild makes the folder hold just a snapshot of what fill writes. It moves the
// old files to a new directory inside it, whose path it returns.
func (i *Inspection) Rebuild(summary Summary, fill func(*SnapshotWriter) error) (originals string, err error) {
	f := i.folder
	starts, err := f.segmentsOnDisk()
	if err != nil {
		return "", err
	}
	if originals, err = os.MkdirTemp(f.dir, "originals-"); err != nil {
		return "", err
	}
	f.keepOwner(originals)
	names := []string{SnapshotName, watermarkName}
	for _, start := range starts {
		names = append(names, segmentName(start))
	}
	names = append(names, manifestName)

	// The old files are linked first and removed last, and the new snapshot has a
	// history of its own. So an interrupted repair leaves a folder that is still
	// refused, never one that opens with less.
	keep := func() error {
		for _, name := range names {
			if err := os.Link(f.path(name), filepath.Join(originals, name)); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
		return errors.Join(f.fs.SyncDir(originals), f.syncDir())
	}
	summary.Position = firstPosition
	if _, err := f.writeSnapshot(newHistory(), summary, fill, keep); err != nil {
		return "", err
	}
	for _, name := range names[1:] {
		if err := f.remove(name); err != nil {
			return "", err
		}
	}
	return originals, f.syncDir()
}

// Close unlocks the folder.
func (i *Inspection) Close() error { return i.folder.lock.Close() }
