//go:build !race

package clienttest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestOtherLanguagesFollowTheLeader(t *testing.T) {
	rankd := failover.Build(t)
	for _, library := range libraries {
		t.Run(library.failover, func(t *testing.T) {
			t.Parallel()
			interpreter := library.require(t, library.failover)
			checkSentinelClient(t, rankd, func(t *testing.T, nodes []string) failover.Sender {
				return sendThrough(converse(t, interpreter, library.failover, nodes))
			})
		})
	}
}

// lasting prepares a program that runs until its test ends. If that fails, it shows the program's log.
func lasting(t *testing.T, program string, args ...string) *exec.Cmd {
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = programDir, &log, time.Second
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the log of %v:\n%s", cmd, &log)
		}
	})
	return cmd
}

// converse starts one of the failover programs of testdata. The function that it returns has the
// program send a command, and gives its line of answer.
func converse(t *testing.T, interpreter, program string, nodes []string) func(args ...string) (string, error) {
	cmd := lasting(t, interpreter, append([]string{program, password}, nodes...)...)
	commands, answers := must(cmd.StdinPipe())(t), bufio.NewReader(must(cmd.StdoutPipe())(t))
	start(t, cmd)
	return func(args ...string) (string, error) {
		watchdog := time.AfterFunc(resptest.Patience, func() { _ = cmd.Process.Kill() }) // which ends the read
		defer watchdog.Stop()
		_, err := fmt.Fprintln(commands, strings.Join(args, " "))
		if err != nil {
			return "", err
		}
		return answers.ReadString('\n')
	}
}

func sendThrough(do func(args ...string) (string, error)) failover.Sender {
	return func(_ context.Context, id string) error {
		answer, err := do(failover.Event(id)...)
		if err == nil && answer != "0\n" && answer != "1\n" {
			return errors.New(answer)
		}
		return err
	}
}

// node-redis does not hear +switch-master, and reconnects to the old leader by itself. Without a
// write to be refused, only another event can move it.
func TestNodeRedisReaderFollowsTheLeader(t *testing.T) {
	interpreter := nodeRedis.require(t, nodeRedis.failover)
	set := startSet(t, failover.Options{Program: failover.Build(t), Password: password})
	do := converse(t, interpreter, nodeRedis.failover, set.Addrs())
	reachLeader := func() error {
		role, err := do("ROLE")
		if err == nil && !strings.HasPrefix(role, `["master"`) {
			return errors.New(role)
		}
		return err
	}
	failover.Eventually(t, "connecting", reachLeader)
	for range 3 {
		set.HandOver()
		failover.Eventually(t, "following the leader", reachLeader)
	}
}
