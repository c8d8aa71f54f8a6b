package durability

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
)

func TestBackgroundSaveIsOfOneInstantAndHoldsNobodyUp(t *testing.T) {
	reached, gate := make(chan struct{}, 1), make(chan struct{})
	proceed := sync.OnceFunc(func() { close(gate) })
	defer proceed()
	dir := t.TempDir()
	s := start(t, rankd.Options{Dir: dir, FS: hookedFS(func(op operation, do func() error) error {
		if op.verb == opening && strings.Contains(op.path, persist.SnapshotName) {
			reached <- struct{}{}
			<-gate
		}
		return do()
	})})
	s.Prepare("ZADD board 1 ann 2 bob", "ZADD old 1 ann", "SADD likes ann", "SADD moved ann", "EXPIRE likes 100")
	want := s.dump()
	s.advance(time.Minute)

	s.Check("BGSAVE", `+"Background saving started"`)
	receive(t, reached)
	s.Prepare("ZINCRBY board 5 ann", "RENAME old new", "ZADD new 2 bob", "PERSIST likes", "SPOP likes", "MOVE moved 1", "SADD fresh ann", "FLUSHALL")
	s.Check("BGSAVE", "-ERR Background save already in progress")
	s.expectInfo("rdb_bgsave_in_progress", "1")
	s.Check("LASTSAVE", fmt.Sprint(":", epoch.Unix()))

	proceed()
	s.awaitSnapshot()
	s.expectInfo("rdb_saves", "1")
	s.expectInfo("rdb_last_bgsave_status", "ok")
	s.expectInfo("rdb_last_save_time", fmt.Sprint(s.now().Unix()))
	s.stop()

	snapshot := ReadFiles(t, dir)[persist.SnapshotName]
	restored := start(t, rankd.Options{Dir: Files{persist.SnapshotName: snapshot}.Write(t, dir)})
	want.Expect(t, restored.Addr())
	restored.Check("LASTSAVE", fmt.Sprint(":", s.now().Unix()))
	restored.expectInfo("aof_base_size", fmt.Sprint(len(snapshot)))
}

func TestEphemeralServerRefusesToSave(t *testing.T) {
	s := start(t, rankd.Options{})
	s.Check("SAVE", "-ERR the save failed: this server keeps no files")
	s.Check("BGSAVE", "-ERR the save failed: this server keeps no files")
	s.expectInfo("aof_enabled", "0")
}

func TestSnapshotFollowsAChangeWithinTenMinutes(t *testing.T) {
	options := rankd.Options{Dir: t.TempDir()}
	s := start(t, options)
	expectSavesAfter := func(d time.Duration, saves string) {
		t.Helper()
		s.advance(d)
		s.Tick()
		await(t, "the snapshots to come to "+saves, func() bool { return s.info("rdb_saves") == saves })
		s.expectInfo("rdb_bgsave_in_progress", "0")
		s.expectInfo("rdb_saves", saves)
	}
	s.Prepare("SADD likes ann")
	expectSavesAfter(10*time.Minute-time.Second, "0")
	expectSavesAfter(time.Second, "1")
	s.Prepare("SADD likes bob")
	expectSavesAfter(9*time.Minute, "1")
	expectSavesAfter(time.Minute, "2")
	s.Prepare("SADD likes bob", "SCARD likes")
	expectSavesAfter(time.Hour, "2")

	s.stop()
	s = start(t, options)
	expectSavesAfter(time.Hour, "0") // stopping is no change
}

func folderSize(t *testing.T, dir string) (size int64) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(dir, entry.Name())); err == nil { // or it has just gone
			size += info.Size()
		}
	}
	return size
}

func TestDiskUseStaysBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("writes a long log")
	}
	t.Parallel()
	const mebibyte, written = 1 << 20, 200
	dir, member := t.TempDir(), strings.Repeat("m", mebibyte)
	s := start(t, rankd.Options{Dir: dir})
	for range written {
		s.Do("ZINCRBY", "board", "1", member)
		s.Tick()
		if size, limit := folderSize(t, dir), int64(3*s.number("aof_base_size")+128*mebibyte); size > limit {
			t.Fatalf("the folder takes %d bytes, want at most %d", size, limit)
		}
		s.awaitSnapshot()
	}
	if saves := s.number("rdb_saves"); saves < 2 || saves > written/64 {
		t.Errorf("%d MiB of writes led to %d snapshots, want one for each 64 MiB", written, saves)
	}
	s.stop()
	if got := start(t, rankd.Options{Dir: dir}).Do("ZSCORE", "board", member); got.Text != fmt.Sprint(written) {
		t.Errorf("the score is %v, want %d", got, written)
	}
}
