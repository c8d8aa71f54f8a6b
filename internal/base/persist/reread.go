package persist

import "errors"

// Reload passes all that the folder holds to a loader again. Nothing may be appended meanwhile,
// and no snapshot written.
func (s *Store) Reload(loader Loader) error {
	if err := s.Log.Sync(); err != nil {
		return err
	}
	s.Log.segments.changing.Lock()
	defer s.Log.segments.changing.Unlock()
	return (&recovery{folder: s.folder, loader: loader}).run()
}

// A Chunk is a part of a snapshot, as [SnapshotWriter.Write] was given it.
type Chunk struct {
	Data []byte
	More bool
}

// OpenSnapshot checks the snapshot, and returns its chunks. They are mapped from the file, and
// stay valid until release is called, even if a newer one replaces it.
func (s *Store) OpenSnapshot() (chunks []Chunk, release func(), _ error) {
	opened, released, ended := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- viewSnapshot(s.folder.path(SnapshotName), func(c *contents) error {
			for i, chunk := range c.chunks {
				chunks = append(chunks, Chunk{chunk.data, i+1 < len(c.chunks) && c.chunks[i+1].section == chunk.section})
			}
			if len(chunks) == 0 {
				return errors.New("the snapshot is empty")
			}
			close(opened)
			<-released
			return nil
		})
	}()
	select {
	case err := <-ended:
		return nil, nil, err
	case <-opened:
		return chunks, func() {
			close(released)
			<-ended //nolint:errcheck // nothing was written
		}, nil
	}
}
