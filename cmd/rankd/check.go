package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/state"
)

type check struct {
	Dir    string `arg:"" type:"existingdir" help:"The data folder. No server may be using it."`
	Repair bool   `help:"If it is damaged, rebuild it from what is sound, and keep the original files."`
}

// Run fails if the folder is damaged and stays so.
func (c *check) Run() error {
	found, isMember, err := server.Inspect(c.Dir, slog.Default())
	if err != nil {
		return err
	}
	defer found.Close()
	describeFiles(found)
	describeKeys(found)
	fmt.Println("Digest:", found.State.Digest())
	if len(found.Damage) == 0 {
		fmt.Println("The folder is sound.")
		return nil
	}

	describeDamage(found)
	if isMember {
		return errors.New("the folder is damaged, and is that of a replica set's member: empty it, and the node will join afresh")
	}
	if !c.Repair {
		return errors.New("the folder is damaged: restore a backup, or add --repair to keep the keys listed above")
	}
	originals, err := found.Repair()
	if err != nil {
		return err
	}
	fmt.Println("Repaired. The original files are in", originals)
	fmt.Println("Delete them once you no longer need them: SAVE erases nothing there.")
	return nil
}

func describeFiles(found *commit.Inspection) {
	switch s := found.Snapshot; {
	case s == nil:
		fmt.Println("Snapshot: none")
	case s.Time.IsZero():
		fmt.Printf("Snapshot: %s\n", humanize.IBytes(uint64(s.Size)))
	default:
		fmt.Printf("Snapshot: %s in %s, taken %s\n", count(s.Items, "key"), humanize.IBytes(uint64(s.Size)), s.Time.Format(time.RFC3339))
	}
	fmt.Printf("Log: %s in %s\n", count(found.Records, "record"), humanize.IBytes(uint64(found.LogSize)))
	if found.Torn > 0 {
		fmt.Printf("A crash left %s of an unfinished write, which the server will drop.\n", count(found.Torn, "byte"))
	}
}

func count(n int64, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(int(n), noun, ""))
}

// partsOf names what is counted within each kind of key.
var partsOf = map[string]string{"zset": "member", "set": "member", "board": "member", "hash": "field", "list": "element"}

func describeKeys(found *commit.Inspection) {
	type tally struct {
		keys, parts int64
		part        string
	}
	tallies := map[string]tally{}
	found.State.EachValue(func(db int, value keyspace.Value) {
		kind := state.KindOf(value)
		label := fmt.Sprintf("Database %2d, %s", db, kind)
		tallies[label] = tally{tallies[label].keys + 1, tallies[label].parts + int64(value.Len()), partsOf[kind]}
	})
	for _, label := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[label]
		fmt.Print(label, ": ", count(t.keys, "key"))
		if t.part != "" {
			fmt.Print(", ", count(t.parts, t.part))
		}
		fmt.Println()
	}
	if len(tallies) == 0 {
		fmt.Println("There are no keys.")
	}
}

func describeDamage(found *commit.Inspection) {
	fmt.Println("Damage:")
	for _, damage := range found.Damage {
		fmt.Println("  ", damage)
	}
	if s := found.Snapshot; s != nil && s.Items > int64(found.KeysFromSnapshot) {
		fmt.Printf("   Lost, names and all: %d of the snapshot's %s.\n", s.Items-int64(found.KeysFromSnapshot), count(s.Items, "key"))
	}
	if found.Records > 0 {
		fmt.Println("   Every sound record of the log has been applied, even if it follows something that is lost.")
	}
}
