package persist

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const secret = "Erika Mustermann"

func filesWithSecret(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if !errors.Is(err, os.ErrNotExist) { // the log's next manifest comes and goes
			must(t, err)
		}
		if bytes.Contains(data, []byte(secret)) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// snapshotAt writes a snapshot that holds nothing but a word.
func snapshotAt(s *Store, position int64, word string) error {
	_, err := s.WriteSnapshot(Summary{Position: position}, func(w *SnapshotWriter) error { return w.Write([]byte(word), false) })
	return err
}

func TestSnapshotErasesTheLogBeforeIt(t *testing.T) {
	for name, copies := range map[string]int{"part of a sector": 1, "more than is erased at once": 2 * len(zeros) / len(secret)} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s, _ := open(t, dir)
			must(t, snapshotAt(s, 0, secret))
			for range 3 {
				must(t, s.Log.Wait(s.Log.Append(bytes.Repeat([]byte(secret), copies), 0)))
				position := s.Log.Cut()
				s.Log.Append([]byte("later"), 0)
				must(t, snapshotAt(s, position, "state"))
				if names := filesWithSecret(t, dir); names != nil {
					t.Errorf("the secret is still in %v", names)
				}
			}
			must(t, s.Close())

			s, found := open(t, dir)
			must(t, s.Close())
			if !slices.Equal(found.sections, []string{"state"}) || !slices.Equal(found.records, []string{"later"}) {
				t.Errorf("found %.20q and %.20q", found.sections, found.records)
			}
		})
	}
}

// A stubbornFS refuses to remove segments until it yields.
type stubbornFS struct {
	OS
	yields bool
}

func (fs *stubbornFS) Remove(path string) error {
	if strings.HasPrefix(filepath.Base(path), "log-") && !fs.yields {
		return os.ErrPermission
	}
	return fs.OS.Remove(path)
}

func TestNextSnapshotFinishesAnErasure(t *testing.T) {
	for name, restarts := range map[string]bool{"at once": false, "after a restart": true} {
		t.Run(name, func(t *testing.T) {
			dir, fs := t.TempDir(), new(stubbornFS)
			s, err := Open(dir, Options{FS: fs}, new(collector))
			must(t, err)
			for range 3 {
				must(t, s.Log.Wait(s.Log.Append(bytes.Repeat([]byte(secret), minSegment/len(secret)), 0)))
			}
			if err := snapshotAt(s, s.Log.Cut(), "state"); !errors.Is(err, os.ErrPermission) {
				t.Fatalf("with a segment left behind, got %v", err)
			}
			fs.yields = true
			if restarts {
				must(t, s.Close())
				s, _ = open(t, dir)
			}
			must(t, errors.Join(snapshotAt(s, s.Log.Cut(), "state"), s.Close()))
			if names := filesWithSecret(t, dir); names != nil {
				t.Errorf("the secret is still in %v", names)
			}
		})
	}
}

func TestErasedLogDoesNotPassForAnEmptyOne(t *testing.T) {
	for name, putsBack := range map[string]bool{"missing snapshot": false, "older snapshot": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			snapshot, older := filepath.Join(dir, SnapshotName), filepath.Join(dir, "older")
			s, _ := open(t, dir)
			must(t, snapshotAt(s, s.Log.Cut(), "first"))
			must(t, os.Rename(snapshot, older))
			s.Log.Append([]byte("record"), 0)
			must(t, errors.Join(snapshotAt(s, s.Log.Cut(), "second"), s.Close()))

			must(t, errors.Join(os.Remove(snapshot), os.Remove(filepath.Join(dir, watermarkName))))
			if putsBack {
				must(t, os.Rename(older, snapshot))
			}
			_, err := Open(dir, Options{}, new(collector))
			if damage, ok := errors.AsType[*DamageError](err); !ok || damage.Path != snapshot {
				t.Errorf("opening gives %v", err)
			}
		})
	}
}
