package durability

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A fullDisk lets no file grow while it is full.
type fullDisk struct {
	full atomic.Bool
	// sparesSegments has the space run out between a segment and its manifest.
	sparesSegments bool
}

func (d *fullDisk) hook(op operation, do func() error) error {
	if op.verb == writing && d.full.Load() && (!d.sparesSegments || strings.HasSuffix(op.path, ".tmp")) {
		if info, err := os.Stat(op.path); err == nil && op.end > info.Size() {
			return &os.PathError{Op: "write", Path: op.path, Err: syscall.ENOSPC}
		}
	}
	return do()
}

// fill makes the disk full, and uses up the room that the log had set aside.
func (d *fullDisk) fill(s *server) {
	s.t.Helper()
	d.full.Store(true)
	for size := 4096; size > 0; size /= 8 {
		reply := resptest.Reply{}
		for reply.Type != resptest.Error {
			reply = s.Do("ZINCRBY", "f", "1", strings.Repeat("x", size))
		}
		expectRefusal(s.t, reply)
	}
}

func expectRefusal(t testing.TB, reply resptest.Reply) {
	t.Helper()
	if reply.Type != resptest.Error || !strings.HasPrefix(reply.Text, "MISCONF ") {
		t.Fatalf("got %v, want MISCONF", reply)
	}
}

func TestFullDiskRefusesWritesUntilSpaceReturns(t *testing.T) {
	for name, disk := range map[string]*fullDisk{"at a segment": {}, "at the manifest": {sparesSegments: true}} {
		t.Run(name, func(t *testing.T) {
			options := rankd.Options{Dir: t.TempDir(), FS: hookedFS(disk.hook)}
			s := start(t, options)
			s.Prepare("ZADD board 1 ann 2 bob", "SADD likes ann bob")
			disk.fill(s)
			before := s.dump()

			for _, line := range []string{
				"ZINCRBY board 1 ann", "ZUNIONSTORE total 1 board", "BZPOPMIN board likes 0", "SPOP likes 1000000",
				"RENAME board other", "EXPIRE board 1000000", "DEL board likes other",
			} {
				expectRefusal(t, s.Do(resptest.Words(line)...))
			}
			replies := s.Pipeline(resptest.Transaction(resptest.Lines("ZCARD board", "ZINCRBY board 1 ann")...)...)
			if got := replies[3].Text; !strings.HasPrefix(got, "EXECABORT") || !strings.Contains(got, "MISCONF") {
				t.Fatalf("EXEC answered %v", replies[3])
			}
			s.Prepare("MULTI", "ZCARD board")
			s.Check("EXEC", "[:2]")
			s.expectInfo("aof_last_write_status", "err")
			before.Expect(t, s.Addr())

			s.stop()
			s = start(t, options) // on a disk that is still full
			before.Expect(t, s.Addr())

			disk.full.Store(false)
			s.Prepare("SADD likes " + strings.Repeat("y", 100<<10))
			s.expectInfo("aof_last_write_status", "ok")
			after := s.dump()
			s.stop()
			after.Expect(t, start(t, options).Addr())
		})
	}
}

// A copyingDisk is copy-on-write: each write takes new space, even over old bytes.
type copyingDisk struct {
	hookedFS
	free atomic.Int64
}

func newCopyingDisk(free int64) *copyingDisk {
	d := new(copyingDisk)
	d.free.Store(free)
	d.hookedFS = func(op operation, do func() error) error {
		if op.verb == writing && d.free.Add(-op.size) < 0 {
			return syscall.ENOSPC
		}
		return do()
	}
	return d
}

func (d *copyingDisk) Free(string) (uint64, error) { return uint64(max(d.free.Load(), 0)), nil }

func TestCopyOnWriteDiskRefusesWritesBeforeItIsFull(t *testing.T) {
	if testing.Short() {
		t.Skip("fills a disk")
	}
	disk := newCopyingDisk(34 << 20)
	options := rankd.Options{Dir: t.TempDir(), FS: disk}
	s := start(t, options)
	var reply resptest.Reply
	for reply.Type != resptest.Error {
		reply = s.Do("ZINCRBY", "f", "1", strings.Repeat("x", 20<<10))
	}
	expectRefusal(t, reply)
	s.expectInfo("aof_last_write_status", "err")

	disk.free.Store(1 << 30)
	s.Prepare("SADD likes "+strings.Repeat("y", 1<<20), "SADD likes ann")
	s.expectInfo("aof_last_write_status", "ok")

	disk.free.Store(8 << 20) // another program has taken the rest
	await(t, "the server to notice", func() bool { return s.info("aof_last_write_status") == "err" })
	expectRefusal(t, s.Do("SADD", "likes", "bob"))
	if reply := s.Do("SAVE"); reply.Type != resptest.Error {
		t.Errorf("SAVE answered %v", reply)
	}
	want := s.dump()
	s.stop()
	want.Expect(t, start(t, options).Addr())
}

func TestFullDiskSpoilsOnlyTheNewSnapshot(t *testing.T) {
	var disk fullDisk
	options := rankd.Options{Dir: t.TempDir(), FS: hookedFS(disk.hook)}
	s := start(t, options)
	s.Prepare("ZADD board 1 ann", "SAVE", "ZADD board 2 bob")
	disk.full.Store(true)
	s.advance(time.Minute)
	for _, line := range []string{"SAVE", "SHUTDOWN SAVE"} {
		if reply := s.Do(resptest.Words(line)...); reply.Type != resptest.Error {
			t.Fatalf("%s answered %v", line, reply)
		}
	}
	s.expectInfo("rdb_last_bgsave_status", "err")
	s.Check("LASTSAVE", fmt.Sprint(":", epoch.Unix()))
	s.Prepare("ZADD board 3 cy")
	want := s.dump()
	s.stop()
	if _, left := ReadFiles(t, options.Dir)[persist.SnapshotName+".tmp"]; left {
		t.Error("the unfinished snapshot still takes space")
	}

	s = start(t, options)
	want.Expect(t, s.Addr())
	disk.full.Store(false)
	s.Check("SAVE", "+OK")
	s.expectInfo("rdb_last_bgsave_status", "ok")
}

// Overdue keys are hidden until the log can take their removal.
func TestFullDiskServesReadsOfExpiredKeys(t *testing.T) {
	var disk fullDisk
	options := rankd.Options{Dir: t.TempDir(), FS: hookedFS(disk.hook)}
	s := start(t, options)
	exists := "EXISTS"
	for n := range 200 {
		key := fmt.Sprintf("%01000d", n)
		s.Prepare("SADD "+key+" member", "EXPIRE "+key+" 1")
		exists += " " + key
	}
	disk.fill(s)
	s.advance(time.Minute)
	s.Tick()
	s.Check(exists, ":0")
	want := s.dump()

	disk.full.Store(false)
	s.Prepare("SADD later member", "DEL later")
	s.Tick()
	s.stop()
	want.Expect(t, start(t, options).Addr())
}

// Removals that the log has no room for must not keep other writes from the disk.
func TestFullDiskAllowsACleanStop(t *testing.T) {
	var disk fullDisk
	r := newRecorder()
	r.fault = func(op operation) error { return disk.hook(op, nothing) }
	s := start(t, rankd.Options{Dir: t.TempDir(), FS: hookedFS(r.hook), SyncEverySecond: true})
	key := strings.Repeat("k", 100<<10)
	s.Prepare("SADD "+key+" member", "EXPIRE "+key+" 1")
	disk.fill(s)
	s.advance(time.Minute)
	s.Check("EXISTS "+key, ":0")
	want := s.dump()
	s.stop()

	s = start(t, rankd.Options{Dir: r.present().files(keepNone).Write(t, t.TempDir())})
	s.advance(time.Minute)
	want.Expect(t, s.Addr())
}
