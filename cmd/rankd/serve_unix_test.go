//go:build unix

package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rankd/rankd/internal/test/durability"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestSignalStopsCleanly(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			dir := t.TempDir()
			p := start(t, "--dir", dir, "--appendfsync", "everysec")
			p.Send("ZADD board 1 ann", "BZPOPMIN nothing 0")
			p.Expect(":1")
			must(t, p.cmd.Process.Signal(signal))
			p.expectCleanExit()
			start(t, "--dir", dir).Check("ZSCORE board ann", `"1"`)
		})
	}
}

func TestHangupReloadsPasswords(t *testing.T) {
	file := fileOf(t, "old\n")
	p := start(t, "--ephemeral", "--requirepass=app", "--admin-pass-file", file)
	hangUp := func(contents, logged string) {
		must(t, os.WriteFile(file, []byte(contents), 0o600))
		must(t, p.cmd.Process.Signal(syscall.SIGHUP))
		p.awaitLog(logged)
	}
	hangUp("", "level=ERROR")
	p.Check("AUTH old", "+OK")
	hangUp("new\n", "reloaded")
	expectMention(t, p.Do("AUTH", "old").Text, "WRONGPASS")
	p.Check("AUTH new", "+OK")
	p.shutDown()
}

func TestFilesArePrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	top := filepath.Join(t.TempDir(), "new")
	dir := filepath.Join(top, "data")
	expectPrivate := func() {
		t.Helper()
		must(t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			return err
		}))
	}
	p := start(t, "--dir", dir)
	p.Prepare("SADD likes ann", "SAVE")
	p.shutDown()
	expectPrivate()

	must(t, os.Remove(filepath.Join(dir, "manifest")))
	run(t, 0, "check", "--repair", dir)
	expectPrivate()
}

// The commands come from the manual, so that the two cannot drift apart.
func TestBackupAsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../docs/backups.md")
	must(t, err)
	_, section, _ := strings.Cut(string(manual), "\n## Copying the snapshot\n")
	section, _, _ = strings.Cut(section, "\n## ")

	t.Chdir(t.TempDir())
	original := start(t)
	original.Prepare("ZADD board 1 ann", "SAVE", "ZADD board 2 bob", "SELECT 3", "SADD likes ann", "EXPIRE likes 100000")
	want := durability.Dump(t, original.addr)

	var restored *child
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1) {
		for line := range strings.Lines(block[1]) {
			switch words := resptest.Words(line); words[0] {
			case "redis-cli":
				original.Prepare(words[1:].String(), "SADD later ann")
			case "rankd":
				restored = start(t, words[1:]...)
			default:
				must(t, exec.Command(words[0], words[1:]...).Run())
			}
		}
	}
	if restored == nil {
		t.Fatal("the manual starts no server")
	}
	want.Expect(t, restored.addr)

	restored.Prepare("ZINCRBY board 1 ann")
	want = durability.Dump(t, restored.addr)
	restored.shutDown()
	want.Expect(t, start(t, restored.cmd.Args[1:]...).addr)
}

func TestMaxClientsFitsTheDescriptorLimit(t *testing.T) {
	cmd := program(t.Context(), t, "--ephemeral")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -n 100 && exec "$@"`, "sh"}, cmd.Args...)
	p := launch(t, cmd)
	expectMention(t, p.startLog, "lowered maxclients")
	p.Check("CONFIG GET maxclients", `["maxclients" "68"]`)
	expectMention(t, p.Do("CONFIG", "SET", "maxclients", "69").Text, "try with 68")
}
