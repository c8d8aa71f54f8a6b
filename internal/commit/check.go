package commit

import (
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/state"
)

// An Inspection is what could be read from a folder, whole or not. The folder is
// locked until Close.
type Inspection struct {
	*persist.Inspection
	State *state.State
	// KeysFromSnapshot is how many keys the snapshot yielded.
	KeysFromSnapshot int

	folder Folder
}

// Inspect loads all that is sound in a folder, and changes nothing.
func Inspect(folder Folder) (*Inspection, error) {
	s := state.New()
	loader, endSnapshot := folder.NewLoader(s)
	found, err := persist.Inspect(folder.Dir, folder.Options, loader)
	if err != nil {
		return nil, err
	}
	return &Inspection{found, s, endSnapshot(), folder}, nil
}

// Repair makes the folder hold what was loaded. It returns the directory in which
// it has kept the original files.
func (i *Inspection) Repair() (originals string, err error) {
	checkpoint, err := i.State.Checkpoint(func() {})
	if err != nil {
		return "", err
	}
	defer checkpoint.Release(true)
	summary := persist.Summary{Time: i.folder.Clock(), Items: int64(checkpoint.Len())}
	return i.Rebuild(summary, func(w *persist.SnapshotWriter) error { return checkpoint.Encode(persist.ChunkSize, w.Write) })
}
