package persist

import (
	"errors"
	"io"
	"os"
)

// checkSegments makes sure that the files are the ones that the manifest lists.
func (r *recovery) checkSegments() error {
	for i, start := range r.log.bounds[:len(r.log.bounds)-1] {
		if end := r.log.bounds[i+1]; end > r.end { // or else the snapshot has replaced it
			err := r.checkSegment(start, end)
			r.hasGaps = r.hasGaps || err != nil
			if err := r.tolerate(err); err != nil {
				return err
			}
		}
	}
	// A crash can leave an old segment, or a new one that is still blank.
	for _, start := range r.strays {
		if start < r.log.start() {
			continue
		}
		path := r.path(segmentName(start))
		data, err := os.ReadFile(path)
		if err == nil && !isZero(data[:max(len(data)-labelSize, 0)]) {
			err = damaged(path, "it holds writes, but the manifest does not list it")
		}
		if err := r.tolerate(err); err != nil {
			return err
		}
	}
	return nil
}

func (r *recovery) checkSegment(start, end int64) error {
	path, want := r.path(segmentName(start)), end-start+labelSize
	switch info, err := os.Stat(path); {
	case errors.Is(err, os.ErrNotExist):
		return damaged(path, "it is missing, with any writes that it held")
	case err != nil:
		return err
	case info.Size() != want:
		return damaged(path, "it has %d bytes instead of %d, and any writes past its end are lost", info.Size(), want)
	}
	history, err := r.historyOf(start)
	if err == nil && history != r.log.history {
		err = damaged(path, "its label is wrong: it is damaged, renamed or from another folder, and may lack writes")
	}
	return err
}

// A segmentReader reads the log's stream, with zeros for whatever its files lack.
type segmentReader struct {
	*folder
	*manifest
}

func (s segmentReader) ReadAt(p []byte, position int64) (int, error) {
	clear(p)
	end := min(position+int64(len(p)), s.end())
	for from := max(position, s.start()); from < end; {
		i := s.segmentAt(from)
		to := min(end, s.bounds[i+1])
		file, err := os.Open(s.path(segmentName(s.bounds[i])))
		if err == nil {
			_, err = file.ReadAt(p[from-position:to-position], from-s.bounds[i])
			file.Close()
		}
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, os.ErrNotExist) {
			return 0, err
		}
		from = to
	}
	return len(p), nil
}
