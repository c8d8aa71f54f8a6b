package persist

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
)

// A collector is a Loader that keeps what it is given.
type collector struct {
	mu       sync.Mutex
	sections []string // each with its chunks joined by "|"
	records  []string
}

func (c *collector) LoadSection(chunks [][]byte, _ func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sections = append(c.sections, string(bytes.Join(chunks, []byte("|"))))
	return nil
}

func (c *collector) Replay(record []byte) error {
	c.records = append(c.records, string(record))
	return nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) (*Store, *collector) {
	t.Helper()
	c := new(collector)
	s, err := Open(dir, Options{}, c)
	must(t, err)
	return s, c
}

func TestConcurrentWritersKeepTheirOrder(t *testing.T) {
	const writers, each = 8, 100
	record := func(writer, n int) string { return fmt.Sprint(writer, " ", n, strings.Repeat("x", n*n/4)) }
	dir := t.TempDir()
	s, _ := open(t, dir)
	var group errgroup.Group
	for writer := range writers {
		group.Go(func() (err error) {
			for n := 0; n < each && err == nil; n++ {
				data := []byte(record(writer, n))
				reserved := n % 2 * len(data) // the log must also grow for records that reserve nothing
				if err = s.Log.Reserve(reserved); err == nil {
					err = s.Log.Wait(s.Log.Append(data, reserved))
				}
			}
			return err
		})
	}
	must(t, errors.Join(group.Wait(), s.Close()))
	if got, want := s.Log.room.Load(), s.Log.segments.end()-s.Log.Position()-slack; got != want {
		t.Errorf("the log counts %d bytes of room, and has %d", got, want)
	}

	s, found := open(t, dir)
	must(t, s.Close())
	var next [writers]int
	for _, got := range found.records {
		writer := int(got[0] - '0')
		if got != record(writer, next[writer]) {
			t.Fatalf("record %d of writer %d is %.20q", next[writer], writer, got)
		}
		next[writer]++
	}
	if len(found.records) != writers*each {
		t.Errorf("found %v records, want %d of each", next, each)
	}
}

func TestRestartsAloneAddNothingToTheLog(t *testing.T) {
	dir := t.TempDir()
	s, _ := open(t, dir)
	s.Log.Append([]byte("record"), 0)
	must(t, s.Close())
	want := s.Log.Position()
	s, _ = open(t, dir)
	must(t, s.Close())
	if got := s.Log.Position(); got != want {
		t.Errorf("the log has grown from %d to %d", want, got)
	}
}

func TestSnapshotOfSeveralTransactions(t *testing.T) {
	want := []string{"alone", "first|second|third"}
	for n := range 2*transactionSize/ChunkSize + 1 {
		want = append(want, fmt.Sprintf("z%02d%s|end", n, strings.Repeat("x", ChunkSize)))
	}
	dir := t.TempDir()
	s, _ := open(t, dir)
	_, err := s.WriteSnapshot(Summary{}, func(w *SnapshotWriter) (err error) {
		for _, section := range want {
			chunks := strings.Split(section, "|")
			for i, chunk := range chunks {
				err = errors.Join(err, w.Write([]byte(chunk), i < len(chunks)-1))
			}
		}
		return err
	})
	must(t, errors.Join(err, s.Close()))

	expect := func(found *collector) {
		t.Helper()
		slices.Sort(found.sections)
		if !slices.Equal(found.sections, want) {
			t.Fatalf("found the sections %.20q", found.sections)
		}
	}
	s, found := open(t, dir)
	must(t, s.Close())
	expect(found)

	// Without its footer, the file is read with no help from bbolt.
	must(t, os.Truncate(filepath.Join(dir, SnapshotName), s.Recovered.Snapshot.Size-1))
	found = new(collector)
	inspection, err := Inspect(dir, Options{}, found)
	must(t, err)
	must(t, inspection.Close())
	expect(found)
}

// A mortalFS stops renaming and removing files after a number of times.
type mortalFS struct {
	OS
	life int
}

var errDied = errors.New("the process has died")

func (fs *mortalFS) live(do func() error) error {
	fs.life--
	if fs.life < 0 {
		return errDied
	}
	return do()
}

func (fs *mortalFS) Rename(from, to string) error {
	return fs.live(func() error { return fs.OS.Rename(from, to) })
}

func (fs *mortalFS) Remove(path string) error {
	return fs.live(func() error { return fs.OS.Remove(path) })
}

func TestInterruptedRepairCanBeRepeated(t *testing.T) {
	repair := func(dir string, fs FS) error {
		found := new(collector)
		inspection, err := Inspect(dir, Options{FS: fs}, found)
		must(t, err)
		defer inspection.Close()
		_, err = inspection.Rebuild(Summary{}, func(w *SnapshotWriter) error {
			return w.Write([]byte(strings.Join(append(found.sections, found.records...), "+")), false)
		})
		return err
	}
	for life, err := 0, errDied; err != nil; life++ {
		dir := t.TempDir()
		s, _ := open(t, dir)
		s.Log.Append([]byte("record"), 0)
		must(t, s.Close())
		must(t, os.Truncate(filepath.Join(dir, manifestName), 0))

		if err = repair(dir, &mortalFS{life: life}); errors.Is(err, errDied) {
			if _, err := Open(dir, Options{}, new(collector)); !errors.As(err, new(*DamageError)) {
				t.Fatalf("after %d steps of a repair, opening gives %v", life, err)
			}
			must(t, repair(dir, OS{}))
		} else {
			must(t, err)
		}
		s, found := open(t, dir)
		must(t, s.Close())
		if !slices.Equal(found.sections, []string{"record"}) || len(found.records) > 0 {
			t.Fatalf("after %d steps and a second repair, found %q and %q", life, found.sections, found.records)
		}
	}
}
