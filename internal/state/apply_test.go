package state

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/value/board"
)

// A memoryLog commits at once.
type memoryLog struct{ records [][]byte }

func (*memoryLog) Reserve(int) error     { return nil }
func (*memoryLog) TryReserve(int) bool   { return true }
func (*memoryLog) ReserveSpare(int) bool { return true }
func (*memoryLog) Wait(int64) error      { return nil }

func (l *memoryLog) Append(record []byte, _ int) int64 {
	if len(record) == 0 {
		return 0
	}
	l.records = append(l.records, bytes.Clone(record))
	return int64(len(l.records))
}

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC).UnixMilli()

// sampleRecords have every operation.
func sampleRecords(t testing.TB) [][]byte {
	s, log := New(), new(memoryLog)
	s.StartLogging(log)
	tx := s.NewTx(func() int64 { return noon })
	def, err := board.Parse([]string{"TZ", "Asia/Tokyo"})
	if err != nil {
		t.Fatal(err)
	}
	names, z := bytes.Fields([]byte("a b c d e f g")), new(SortedSet)
	z.Add(names[0], 1)
	z.Add(names[1], 2)
	for _, write := range []func(){
		func() { err = tx.CreateBoard(names[0], def) },
		func() { tx.recordWhole(opTime, (&timeStep{now: noon, jumps: []jump{{minJump * 2, 0}}}).encode()) },
		func() { err = tx.Put(names[1], z, tx.Reserve) },
		func() { tx.NoteScore(names[1], names[2], 3) },
		func() { tx.RemoveRanks(names[1], z, 0, 1) },
		func() { tx.AddMembers(names[2], new(Set), names) },
		func() { tx.RemoveMembers(names[2], tx.Edit(names[2]).(*Set), names[:2]) },
		func() { tx.SetField(names[3], new(Hash), names[0], names[1]) },
		func() { tx.SetString(names[4], names[0], noon+1) },
		func() { tx.WriteAt(names[4], tx.Edit(names[4]).(*String), 3, names[1]) },
		func() { tx.SetDeadline(names[1], noon+1) },
		func() { tx.Copy(names[0], 1, names[5]) },
		func() { tx.Move(names[1], 0, names[6]) },
		func() { tx.Delete(names[3]) },
		func() { tx.Flush(1, 2) },
	} {
		tx.LockAll()
		write()
		tx.Unlock()
		if err != nil {
			t.Fatal(err)
		}
	}
	return log.records
}

func applyAll(t testing.TB, records [][]byte) (*State, *Applier) {
	s := New()
	a := s.NewApplier()
	for _, record := range records {
		if err := a.Apply(record); err != nil {
			t.Fatal(err)
		}
	}
	return s, a
}

func TestAMalformedRecordChangesNothing(t *testing.T) {
	records := sampleRecords(t)
	for i, record := range records {
		s, a := applyAll(t, records[:i])
		before := s.Digest()
		if err := a.Apply(slices.Concat(record, []byte{byte(opKey)})); err == nil || s.Digest() != before {
			t.Errorf("record %d with a stray byte gives %v, and changes the digest from %v to %v", i, err, before, s.Digest())
		}
	}
}

// Whatever a record holds, applying it ends, and leaves no lock held and no empty key.
func FuzzApply(f *testing.F) {
	records := sampleRecords(f)
	for _, record := range records {
		f.Add(record)
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		s, a := applyAll(t, records)
		_ = a.Apply(record)
		s.EachValue(func(_ int, value keyspace.Value) {
			if _, isBoard := value.(*Board); value.Len() == 0 && !isBoard {
				t.Errorf("a %s is empty", value.Type())
			}
		})
	})
}
