package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/test/durability"
)

const (
	snapshot = persist.SnapshotName
	manifest = "manifest"
)

// A folder is the files of a server that has stopped, and the state that it was in.
type folder struct {
	durability.Files
	state durability.State
}

func newFolder(t *testing.T, lines ...string) folder {
	dir := t.TempDir()
	p := start(t, "--dir", dir, "--appendfsync", "everysec")
	p.Prepare(lines...)
	state := durability.Dump(t, p.addr)
	p.shutDown()
	return folder{durability.ReadFiles(t, dir), state}
}

// spoil flips the first byte of some text in a file.
func (f folder) spoil(name, text string) durability.Files {
	return f.Flipped(name, bytes.LastIndex(f.Files[name], []byte(text)))
}

// repair takes damaged files through a refused start, a check and a repair. It
// returns the report, and the state that the repaired folder opens to.
func repair(t *testing.T, files durability.Files, culprit string) (report string, state durability.State) {
	t.Helper()
	dir := files.Write(t, t.TempDir())
	expectMention(t, run(t, 1, "--dir", dir), culprit, "rankd check "+dir)
	expectMention(t, run(t, 1, "check", dir), culprit, "--repair")
	if !durability.ReadFiles(t, dir).Equal(files) {
		t.Fatal("the files have changed with no repair")
	}

	report = run(t, 0, "check", "--repair", dir)
	originals, err := filepath.Glob(filepath.Join(dir, "originals-*"))
	if err != nil || len(originals) != 1 {
		t.Fatalf("the originals are in %v, %v", originals, err)
	}
	expectMention(t, report, culprit, originals[0])
	expectMention(t, run(t, 0, "check", dir), "The folder is sound.")
	if strings.Contains(report, "A crash") {
		t.Errorf("there has been no crash:\n%s", report)
	}

	p := start(t, "--dir", dir)
	state = durability.Dump(t, p.addr)
	expectMention(t, report, tally(state))
	p.Prepare("SADD afterwards ann", "SAVE")
	if !durability.ReadFiles(t, originals[0]).Equal(files) {
		t.Error("the originals are not as they were")
	}
	return report, state
}

// tally returns the lines in which a check must count the keys of a state.
func tally(state durability.State) string {
	keys, members := map[string]int64{}, map[string]int64{}
	for _, key := range state {
		label := fmt.Sprintf("Database %2d, %s", key.DB, key.Type)
		keys[label]++
		members[label] += int64(len(key.Contents))
	}
	var lines []string
	for label := range keys {
		lines = append(lines, fmt.Sprintf("%s: %s, %s\n", label, count(keys[label], "key"), count(members[label], "member")))
	}
	slices.Sort(lines)
	if len(lines) == 0 {
		return "There are no keys."
	}
	return strings.Join(lines, "")
}

func expectState(t *testing.T, got durability.State, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("the repaired folder holds\n%.500v\nwant\n%.500s", got, want)
	}
}

func TestCheckOfASoundFolderChangesNothing(t *testing.T) {
	f := newFolder(t, "ZADD board 1 ann 2 bob", "SAVE", "SELECT 12", "SADD likes ann", "SADD more ann bob")
	dir := f.Write(t, t.TempDir())
	for _, args := range [][]string{{"check", dir}, {"check", "--repair", dir}} {
		expectMention(t, run(t, 0, args...), "Snapshot: 1 key in", "Log: 2 records", tally(f.state), "The folder is sound.")
		if !durability.ReadFiles(t, dir).Equal(f.Files) {
			t.Errorf("%v has changed the files", args)
		}
	}
}

func TestCheckCountsEachKindOfKey(t *testing.T) {
	f := newFolder(t, "RANK.CREATE hot PERIOD all", "RANK.ADD hot ann 1", "RANK.ADD hot bob 2", "ZADD plain 1 ann", "MSET a 1 b 2", "HSET ann age 30")
	expectMention(t, run(t, 0, "check", f.Write(t, t.TempDir())),
		"board: 1 key, 2 members\n", "hash: 1 key, 1 field\n", "string: 2 keys\n", "zset: 1 key, 1 member\n")
}

func TestRepairOfASmallFolder(t *testing.T) {
	// The padding takes the log past its first segment, which the snapshot replaces.
	f := newFolder(t, "SADD saved ann", "SADD pad "+strings.Repeat("p", 70<<10), "DEL pad", "SAVE",
		"SADD logged first", "SADD logged second", "SADD logged third")
	foreign := newFolder(t, "SADD strange ann", "SAVE")
	log := f.Segments()[0]
	shortLog, _, _ := bytes.Cut(f.Files[log], []byte("second"))
	wipedLog := bytes.Clone(f.Files[log])
	clear(wipedLog[len(shortLog):][:200])
	const saved = "db 0 set saved\n\tann\n"
	logged := func(members ...string) string { return "db 0 set logged\n\t" + strings.Join(members, "\n\t") + "\n" }
	all := logged("first", "second", "third")

	for name, c := range map[string]struct {
		files         durability.Files
		culprit, says string
		want          string
	}{
		"manifest missing":  {f.Without(manifest), manifest, "missing", all + saved},
		"manifest emptied":  {f.With(manifest, nil), manifest, "checksum", all + saved},
		"manifest flipped":  {f.Flipped(manifest, 22), manifest, "checksum", all + saved},
		"manifest foreign":  {f.With(manifest, foreign.Files[manifest]), manifest, "another folder", all + saved},
		"log missing":       {f.Without(log), log, "missing", saved},
		"log emptied":       {f.With(log, nil), log, "are lost", saved},
		"log truncated":     {f.With(log, shortLog), log, "are lost", logged("first") + saved},
		"log flipped":       {f.spoil(log, "second"), log, "59 bytes of writes cannot be read", logged("first", "third") + saved},
		"log zeroed":        {f.With(log, make([]byte, len(f.Files[log]))), log, "label", saved},
		"log wiped":         {f.With(log, wipedLog), log, "had been synced", logged("first") + saved},
		"log label":         {f.Flipped(log, len(f.Files[log])-1), log, "label", all + saved},
		"snapshot missing":  {f.Without(snapshot), snapshot, "missing", all},
		"snapshot emptied":  {f.With(snapshot, nil), snapshot, "0 chunks are sound", all},
		"snapshot short":    {f.With(snapshot, f.Files[snapshot][:len(f.Files[snapshot])-1]), snapshot, "2 of its 2 chunks", all + saved},
		"snapshot meta":     {f.Flipped(snapshot, 20), snapshot, "2 of its 2 chunks", all + saved},
		"snapshot flipped":  {f.spoil(snapshot, "saved"), snapshot, "1 of the snapshot's 1 key.", all},
		"snapshot foreign":  {f.With(snapshot, foreign.Files[snapshot]), snapshot, "the whole log is dropped", foreign.state.String()},
		"all but log gone":  {f.Without(snapshot).Without(manifest), manifest, snapshot + ": it is missing", all},
		"foreign, unlisted": {f.Without(manifest).With(snapshot, foreign.Files[snapshot]), manifest, "the whole log is dropped", foreign.state.String()},
	} {
		t.Run(name, func(t *testing.T) {
			report, state := repair(t, c.files, c.culprit)
			expectMention(t, report, c.says)
			expectState(t, state, c.want)
		})
	}
}

func TestRepairOfALargeSnapshotCountsWhatItDrops(t *testing.T) {
	const members, smallKeys = 6000, 300
	name := func(kind string, n int) string { return fmt.Sprintf("%s%d-%s", kind, n, strings.Repeat("x", 150)) }
	var large strings.Builder
	for n := range members {
		fmt.Fprint(&large, " ", n, " ", name("member", n))
	}
	lines := []string{"ZADD large" + large.String()}
	for n := range smallKeys {
		lines = append(lines, fmt.Sprint("SADD small", n, " ", strings.Repeat(name("small", n), 8)))
	}
	f := newFolder(t, append(lines, "SAVE")...)

	t.Run("within a large key", func(t *testing.T) {
		report, state := repair(t, f.spoil(snapshot, name("member", members/2)), snapshot)
		kept := state[0].Contents
		first := slices.IndexFunc(f.state[0].Contents, func(line string) bool { return !slices.Contains(kept, line) })
		lost := members - len(kept)
		expectMention(t, report, fmt.Sprintf(`key "large" in database 0: %d of its %d members are lost`, lost, members))
		if lost*150 > persist.ChunkSize {
			t.Errorf("%d members are more than a chunk", lost)
		}
		want := slices.Clone(f.state)
		want[0].Contents = slices.Delete(slices.Clone(want[0].Contents), first, first+lost)
		expectState(t, state, want.String())
	})
	t.Run("among small keys", func(t *testing.T) {
		report, state := repair(t, f.spoil(snapshot, strings.Repeat(name("small", 7), 8)), snapshot)
		expectMention(t, report, fmt.Sprintf("%d of the snapshot's %d keys.", len(f.state)-len(state), len(f.state)))
		want := slices.DeleteFunc(slices.Clone(f.state), func(key durability.Key) bool {
			return !slices.ContainsFunc(state, func(kept durability.Key) bool { return kept.Name == key.Name })
		})
		expectState(t, state, want.String())
		if len(state) == 0 {
			t.Error("the other chunks are lost too")
		}
	})
}
