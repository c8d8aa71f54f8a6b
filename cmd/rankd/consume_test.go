package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/kafkatest"
)

// A board and a plain set are fed at once, through kills of both sides and a restore.
func TestConsumeCountsOnceThroughKillsAndARestore(t *testing.T) {
	const perRound = 20_000
	addr, dir := failover.FreeAddr(t), t.TempDir()
	server := start(t, "--dir", dir, "--port", failover.Port(addr))
	server.Prepare("RANK.CREATE b PERIOD all PERIOD day")
	kafka, sent := kafkatest.Start(t, 4), 0

	flags := []string{"consume", "--url", "redis://" + addr, "--brokers", strings.Join(kafka.ListenAddrs(), ","), "--topic", kafkatest.Topic, "--interval", "100ms"}
	consume := func(args ...string) *exec.Cmd {
		cmd := program(t.Context(), t, append(flags, args...)...)
		cmd.Stderr = t.Output()
		must(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		return cmd
	}
	kill := func(cmd *exec.Cmd) {
		must(t, cmd.Process.Kill())
		_ = cmd.Wait()
	}
	await := func(key string, least int) {
		failover.Eventually(t, "messages", func() error {
			if got := server.number("ZCARD " + key); got < least {
				return fmt.Errorf("%s has %d of %d", key, got, least)
			}
			return nil
		})
	}
	// feed returns once the consumers are amid some more messages.
	feed := func() {
		produced := make(chan error, 1)
		go func(first int) {
			produced <- kafka.Produce(context.WithoutCancel(t.Context()), perRound, kafkatest.Numbered(first))
		}(sent)
		t.Cleanup(func() { must(t, <-produced) })
		await("b", sent+1)
		sent += perRound
	}
	verify := func() {
		for _, key := range []string{"b", "z"} {
			await(key, sent)
			server.Check("ZCOUNT "+key+" 1 1", fmt.Sprint(":", sent))
		}
	}

	board, set := consume("b"), consume("--incr", "z")
	feed()
	server.Prepare("SAVE")
	backup, err := os.ReadFile(filepath.Join(dir, "snapshot.db"))
	must(t, err)
	for range 2 {
		feed()
		kill(board)
		kill(set)
		board, set = consume("b"), consume("--incr", "z")
		feed()
		kill(server.cmd)
		server = start(t, "--dir", dir, "--port", failover.Port(addr))
		verify()
	}

	kill(server.cmd)
	restored := t.TempDir()
	must(t, os.WriteFile(filepath.Join(restored, "snapshot.db"), backup, 0o600))
	server = start(t, "--dir", restored, "--port", failover.Port(addr))
	verify()
	expectMention(t, run(t, 0, append(flags, "--exit-at-end", "b")...), `Messages of "points" into "b": applied 0,`)
	expectMention(t, run(t, 1, append(flags, "hto")...), "there is no board")
}
