package persist

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// Segments start small, so that a quiet server takes little disk, and grow with
// the traffic. Sizes are multiples of minSegment.
const (
	minSegment = 64 << 10
	maxSegment = 16 << 20
)

func segmentSizeFor(size int64) int64 { return (size + minSegment - 1) / minSegment * minSegment }

// zeros is how much of a new segment is written between syncs. More would hold
// up the log's own syncs, which share the disk.
var zeros [1 << 20]byte

// segments are the files of the log, open for writing.
type segments struct {
	*folder
	// changing is held to add or drop segments. Readers just load current.
	changing sync.Mutex
	current  atomic.Pointer[segmentList]
}

// A segmentList is never modified.
type segmentList struct {
	manifest
	files []File
}

func openSegments(f *folder, m manifest) (*segments, error) {
	s, list := &segments{folder: f}, &segmentList{manifest: m}
	s.current.Store(list)
	for _, start := range m.bounds[:len(m.bounds)-1] {
		file, err := f.open(segmentName(start))
		if err != nil {
			return nil, errors.Join(err, s.close())
		}
		list.files = append(list.files, file)
	}
	return s, nil
}

func (s *segments) end() int64 { return s.current.Load().end() }

// each visits the parts of the positions [from, to), a segment at a time.
func (l *segmentList) each(from, to int64, visit func(file File, offset, size int64) error) error {
	for i := l.segmentAt(from); from < to; i++ {
		size := min(to, l.bounds[i+1]) - from
		if err := visit(l.files[i], from-l.bounds[i], size); err != nil {
			return err
		}
		from += size
	}
	return nil
}

func (s *segments) write(data []byte, position int64) error {
	return s.current.Load().each(position, position+int64(len(data)), func(file File, offset, size int64) error {
		_, err := file.WriteAt(data[:size], offset)
		data = data[size:]
		return err
	})
}

// sync makes the positions [from, to) durable. A failure is for good.
func (s *segments) sync(from, to int64) error {
	if err := s.err(); err != nil {
		return err
	}
	if err := s.current.Load().each(from, to, func(file File, _, _ int64) error { return file.Sync() }); err != nil {
		return s.fail(err)
	}
	return nil
}

// add appends a segment of at least size bytes, and returns its real size. The
// caller holds changing.
func (s *segments) add(size int64) (int64, error) {
	size = segmentSizeFor(size)
	if err := s.afford(2 * size); err != nil { // for the zeros, and for what overwrites them
		return 0, err
	}
	old := s.current.Load()
	name := segmentName(old.end())
	file, err := s.create(name, func(file File) (err error) {
		for offset := int64(0); offset < size && err == nil; offset += int64(len(zeros)) {
			_, err = file.WriteAt(zeros[:min(size-offset, int64(len(zeros)))], offset)
			if err == nil && offset+int64(len(zeros)) < size {
				err = s.syncNew(file)
			}
		}
		if err == nil {
			_, err = file.WriteAt(encodeLabel(old.history, old.end()), size)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	list := &segmentList{
		manifest{history: old.history, bounds: append(slices.Clone(old.bounds), old.end()+size)},
		append(slices.Clone(old.files), file),
	}
	if err = s.syncDir(); err == nil {
		err = s.writeManifest(list.manifest)
	}
	if err != nil {
		// The file stays, as the manifest may list it. The next attempt replaces it.
		return 0, errors.Join(err, file.Close())
	}
	s.current.Store(list)
	return size, nil
}

// dropBefore removes the segments that lie wholly before a synced position.
func (s *segments) dropBefore(position int64) error {
	s.changing.Lock()
	old := s.current.Load()
	n := old.segmentAt(position)
	list := &segmentList{manifest{history: old.history, bounds: old.bounds[n:]}, old.files[n:]}
	var err error
	if n > 0 {
		if err = s.writeManifest(list.manifest); err == nil {
			s.current.Store(list)
		}
	}
	s.changing.Unlock()
	if err != nil {
		return err
	}
	for _, file := range old.files[:n] {
		err = errors.Join(err, file.Close())
	}
	return errors.Join(err, s.removeBefore(list.start()))
}

// removeBefore goes by the directory, so that it also finds the segments that an earlier
// call failed to remove.
func (s *segments) removeBefore(start int64) error {
	starts, err := s.segmentsOnDisk()
	n, _ := slices.BinarySearch(starts, start)
	if err != nil || n == 0 {
		return err
	}
	for _, stale := range starts[:n] {
		if err := s.remove(segmentName(stale)); err != nil {
			return err
		}
	}
	return s.syncDir()
}

func (s *segments) close() (err error) {
	for _, file := range s.current.Load().files {
		err = errors.Join(err, file.Close())
	}
	return err
}
