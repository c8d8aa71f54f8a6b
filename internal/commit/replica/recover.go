package replica

import (
	"errors"
	"fmt"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/state"
)

// A Recovery tells what [Recover] has done.
type Recovery struct {
	Addr   string   // of the new set's one member
	Others []string // the members of the old set, apart from that
	Keys   int
	// Entries is the index of the last one that was kept. The last Unconfirmed were not known to be committed.
	Entries, Unconfirmed uint64
	Originals            string // the directory with the old files
}

// Recover makes the folder of a stopped member that of a new set, whose only member it is. It keeps
// every entry that the log has, as any of them may have been acknowledged.
//
// The folder is first rebuilt as a single server's, so that a crash leaves it one or the other.
func Recover(folder commit.Folder) (*Recovery, error) {
	var found *Loader
	inspected, upgrade := folder, folder.Wrap
	inspected.Wrap = func(s *state.State, l persist.Loader) persist.Loader {
		found = NewLoader(upgrade(s, l))
		return found
	}
	inspection, err := commit.Inspect(inspected)
	if err != nil {
		return nil, err
	}
	r, err := keepEverything(inspection, found)
	if err = errors.Join(err, inspection.Close()); err != nil {
		return nil, err
	}

	s, disk := state.New(), &folderDisk{folder: folder}
	loader, endSnapshot := folder.NewLoader(s)
	if err := disk.Load(loader); err != nil {
		return nil, err
	}
	r.Keys, disk.snapshots = endSnapshot(), commit.NewSnapshots(s, disk.store, folder, nil)
	id := identity{node: randomID(), set: randomID()}
	_, err = form(disk, s, id, Membership{Members: []Member{{id.node, r.Addr, Voter}}, Format: persist.Version})
	return r, errors.Join(err, disk.store.Close())
}

func keepEverything(inspection *commit.Inspection, found *Loader) (_ *Recovery, err error) {
	me := found.membership.withID(found.identity.node)
	switch {
	case len(inspection.Damage) > 0:
		return nil, fmt.Errorf("the folder is damaged, so recover another, or see rankd check: %w", inspection.Damage[0])
	case !found.IsMember():
		return nil, errors.New("the folder is not that of a replica set's member")
	case me == nil:
		return nil, errors.New("this node has been removed from its replica set, or never got the data: recover another")
	}
	r := &Recovery{Addr: me.Addr}
	for _, m := range found.membership.Members {
		if m.Addr != me.Addr {
			r.Others = append(r.Others, m.Addr)
		}
	}
	confirmed := found.applied
	if err := found.ApplyAll(); err != nil {
		return nil, err
	}
	r.Entries, r.Unconfirmed = found.applied, found.applied-confirmed
	r.Originals, err = inspection.Repair()
	return r, err
}
