package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/keyspace"
)

type check struct {
	Dir    string `arg:"" type:"existingdir" help:"The data folder. No server may be using it."`
	Repair bool   `help:"If it is damaged, rebuild it from what is sound, and keep the original files."`
}

// Run fails if the folder is damaged and stays so.
func (c *check) Run() error {
	found, err := engine.Check(engine.Options{Logger: slog.Default()}, engine.Folder{Dir: c.Dir, Interpreter: command.Interpreter{}})
	if err != nil {
		return err
	}
	defer found.Close()
	describeFiles(found)
	describeKeys(found)
	if len(found.Damage) == 0 {
		fmt.Println("The folder is sound.")
		return nil
	}

	describeDamage(found)
	if !c.Repair {
		return errors.New("the folder is damaged: restore a backup, or add --repair to keep the keys listed above")
	}
	originals, err := found.Repair()
	if err != nil {
		return err
	}
	fmt.Println("Repaired. The original files are in", originals)
	return nil
}

func describeFiles(found *engine.Checkup) {
	switch s := found.Snapshot; {
	case s == nil:
		fmt.Println("Snapshot: none")
	case s.Time.IsZero():
		fmt.Printf("Snapshot: %s\n", humanize.IBytes(uint64(s.Size)))
	default:
		fmt.Printf("Snapshot: %d keys in %s, taken %s\n", s.Items, humanize.IBytes(uint64(s.Size)), s.Time.Format(time.RFC3339))
	}
	fmt.Printf("Log: %d records in %s\n", found.Records, humanize.IBytes(uint64(found.LogSize)))
	if found.Torn > 0 {
		fmt.Printf("A crash left %d bytes of an unfinished write, which the server will drop.\n", found.Torn)
	}
}

func describeKeys(found *engine.Checkup) {
	type tally struct{ keys, members int }
	tallies := map[string]tally{}
	found.Each(func(db int, value keyspace.Value) {
		label := fmt.Sprintf("Database %2d, %s", db, value.Type())
		tallies[label] = tally{tallies[label].keys + 1, tallies[label].members + value.Len()}
	})
	for _, label := range slices.Sorted(maps.Keys(tallies)) {
		fmt.Printf("%s: %d keys, %d members\n", label, tallies[label].keys, tallies[label].members)
	}
	if len(tallies) == 0 {
		fmt.Println("There are no keys.")
	}
}

func describeDamage(found *engine.Checkup) {
	fmt.Println("Damage:")
	for _, damage := range found.Damage {
		fmt.Println("  ", damage)
	}
	if s := found.Snapshot; s != nil && s.Items > int64(found.KeysFromSnapshot) {
		fmt.Printf("   %d of the snapshot's %d keys are lost, names and all.\n", s.Items-int64(found.KeysFromSnapshot), s.Items)
	}
	if found.Records > 0 {
		fmt.Println("   Every sound record of the log has been applied, even if it follows something that is lost.")
	}
}
