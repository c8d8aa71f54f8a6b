package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Fatalf("%s has %v, want %v", dir, entries, want)
	}
}

func TestABackupStartsAServer(t *testing.T) {
	for _, flags := range [][]string{{"--ephemeral"}, {"--dir", t.TempDir()}} {
		original, dir := start(t, flags...), filepath.Join(t.TempDir(), "new", "backup")
		original.Prepare("RANK.CREATE hot TZ Asia/Tokyo", "RANK.VOTE hot ann zoe ON", "SELECT 3", "RPUSH queue a b", "EXPIRE queue 9999")
		original.Do("SET", "long", strings.Repeat("x", 600<<10))
		expectMention(t, run(t, 0, "backup", "--url", "redis://"+original.addr, dir), "3 keys")
		expectFiles(t, filepath.Dir(dir), "backup")
		expectFiles(t, dir, "snapshot.db")
		expectMention(t, run(t, 1, "backup", "--url", "redis://"+original.addr, dir), "is not empty")
		expectMention(t, run(t, 0, "check", dir), "is sound")
		durability.Dump(t, original.addr).Expect(t, start(t, "--dir", dir).addr)
	}
}

func TestABackupNeedsRankdAndItsStrongestPassword(t *testing.T) {
	addr, dir := start(t, "--ephemeral", "--requirepass", "main", "--admin-pass", "admin").addr, t.TempDir()
	expectMention(t, run(t, 1, "backup", "--url", "redis://:main@"+addr, dir), "admin password")
	expectMention(t, run(t, 1, "backup", "--url", "redis://"+peertest.Redis(t), dir), "not rankd")
	expectMention(t, run(t, 80, "backup", "--url", "redis://"+addr, ""), "name the folder")
	expectFiles(t, dir)
	expectMention(t, run(t, 0, "backup", "--url", "redis://:admin@"+addr, dir), "0 keys")
	expectFiles(t, dir, "snapshot.db")
}

func TestRestoringOneBoard(t *testing.T) {
	server, dir := rankdtest.Start(t), t.TempDir()
	c, url := resptest.Open(t, server.Addr(), resptest.RESP2), "redis://"+server.Addr()
	restore := func(status int, args ...string) string {
		t.Helper()
		return run(t, status, append([]string{"restore", "--url", url, dir}, args...)...)
	}
	c.Prepare("RANK.CREATE hot PERIOD all PERIOD day DEDUP 7d", "RANK.ADD hot ann 5 ID one", "SET brief 1 EX 60", "SELECT 2", "ZADD other 1 a", "SELECT 0")
	run(t, 0, "backup", "--url", url, dir)
	server.Advance(24 * time.Hour)
	c.Prepare("RANK.ADD hot ann 100")

	expectMention(t, restore(1, "hot"), "--replace")
	expectMention(t, restore(1, "cold"), `no key "cold" in database 0`)
	expectMention(t, restore(1, "hot", "--as", "a@b"), "cannot contain '@'")
	expectMention(t, restore(1, "brief", "--as", "hot", "--replace", "--persist"), "this key is a board")
	expectMention(t, restore(1, "brief"), "expired", "--persist")
	c.Check("KEYS *", `["hot"]`)
	c.Check("ZSCORE hot ann", `"105"`)

	expectMention(t, restore(0, "hot", "--as", "then"), `the board "then"`)
	restore(0, "hot", "--replace")
	restore(0, "brief", "--persist")
	restore(0, "other", "--from-db", "2")
	c.Prepare("RANK.ADD hot ann 5 ID one")
	c.Check("ZSCORE hot ann", `"5"`)
	c.Check("ZSCORE then@day-1 ann", `"5"`)
	c.Check("TTL hot", ":-1")
	c.Check("DBSIZE", ":4")
	expectFiles(t, dir, "snapshot.db")

	must(t, os.Truncate(filepath.Join(dir, "snapshot.db"), 5000))
	expectMention(t, restore(1, "hot", "--replace"), "cut short")
}
