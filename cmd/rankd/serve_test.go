package main

import (
	"os"
	"testing"

	"github.com/rankd/rankd/internal/base/persist"
	"github.com/rankd/rankd/internal/test/durability"
)

func TestShutdown(t *testing.T) {
	for line, saves := range map[string]bool{"SHUTDOWN": false, "SHUTDOWN NOSAVE": false, "SHUTDOWN SAVE": true} {
		t.Run(line, func(t *testing.T) {
			dir := t.TempDir()
			p := start(t, "--dir", dir, "--appendfsync", "everysec")
			p.Send("ZADD board 1 ann", line, "ZADD board 2 late")
			p.Expect(":1")
			p.expectCleanExit()
			if _, saved := durability.ReadFiles(t, dir)[persist.SnapshotName]; saved != saves {
				t.Errorf("saved a snapshot: %v, want %v", saved, saves)
			}
			start(t, "--dir", dir).Check("ZRANGE board 0 -1", `["ann"]`)
		})
	}
}

func TestFolderInUseIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	p := start(t, "--dir", dir)
	for _, args := range [][]string{{"--dir", dir}, {"check", dir}, {"check", "--repair", dir}} {
		expectMention(t, run(t, 1, args...), dir+" is in use")
	}
	p.Check("SADD likes ann", ":1")
}

func TestEphemeralKeepsNoFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	p := start(t, "--ephemeral")
	p.Prepare("SADD likes ann")
	p.shutDown()
	if entries, err := os.ReadDir("."); err != nil || len(entries) > 0 {
		t.Errorf("found %v, %v", entries, err)
	}
}

func TestEmptyDirIsNotTakenForEphemeral(t *testing.T) {
	expectMention(t, run(t, 1, "--dir", ""), "--ephemeral")
}
