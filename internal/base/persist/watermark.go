package persist

import (
	"errors"
	"os"
)

// watermarkName is the file that says how far the log is known to have been synced.
// A log that has been wiped from some point on, or put back to an earlier copy, is
// otherwise just like one that a crash ended there.
//
// It holds a label, which is overwritten in place. That takes no new space and needs
// no sync: it lies in one sector, and every value that it has had stays true.
const watermarkName = "watermark"

// readWatermark returns the position that the log must reach. A watermark that is
// missing, unreadable or of another history says nothing, and takes no data with it.
func (r *recovery) readWatermark() (int64, error) {
	data, err := os.ReadFile(r.path(watermarkName))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return 0, err
	}
	history, position := parseLabel(data[:min(len(data), labelSize)])
	if isAlone := r.log.history == 0 && len(r.Damage) == 0; history != r.log.history && !isAlone {
		return 0, nil
	}
	return position, nil
}

// raiseWatermark records what is synced by now. Only with durably does it wait for the disk.
func (s *Store) raiseWatermark(durably bool) {
	f, synced := s.folder, s.Log.synced.Load()
	if f.err() != nil || synced == s.watermark && !durably {
		return
	}
	s.watermark = synced
	file, err := f.open(watermarkName)
	if err == nil {
		if _, err = file.WriteAt(encodeLabel(s.Log.history, synced), 0); err == nil && durably {
			err = errors.Join(f.syncNew(file), f.syncDir())
		}
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		f.logger.Warn("could not record how far the log is synced", "error", err)
	}
}
