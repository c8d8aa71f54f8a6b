package main

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// A trio is three processes that are each other's peers.
type trio struct {
	t     *testing.T
	addrs []string
	nodes map[string]*child
	dirs  map[string]string
}

func startTrio(t *testing.T, flags ...string) *trio {
	t.Helper()
	t.Parallel()
	s := &trio{t: t, nodes: map[string]*child{}, dirs: map[string]string{}}
	s.addrs = []string{failover.FreeAddr(t), failover.FreeAddr(t), failover.FreeAddr(t)}
	for _, addr := range s.addrs {
		s.start(addr, t.TempDir(), flags...)
	}
	return s
}

func (s *trio) start(addr, dir string, flags ...string) {
	s.t.Helper()
	args := []string{"--dir", dir, "--port", failover.Port(addr), "--advertise", addr, "--peers", strings.Join(s.addrs, ",")}
	s.nodes[addr], s.dirs[addr] = start(s.t, append(args, flags...)...), dir
}

func (s *trio) kill(addr string) {
	s.t.Helper()
	must(s.t, s.nodes[addr].cmd.Process.Kill())
	_, _ = s.nodes[addr].wait() // it says that it was killed
}

func urlOf(addrs ...string) string { return "redis://" + strings.Join(addrs, ",") }

// replicas runs a subcommand, with every node in its URL.
func (s *trio) replicas(status int, args ...string) string {
	s.t.Helper()
	return run(s.t, status, slices.Concat([]string{"replicas"}, args, []string{"--url", urlOf(s.addrs...)})...)
}

var memberRow = regexp.MustCompile(`(?m)^(127\S+) +(\w+)`)

// expectMembers requires status to list exactly these, and returns their leader.
func (s *trio) expectMembers(want ...string) (leader string) {
	s.t.Helper()
	output := s.replicas(0, "status")
	var voters []string
	rows := memberRow.FindAllStringSubmatch(output, -1)
	for _, row := range rows {
		if row[2] == "leader" {
			leader = row[1]
		}
		if row[2] == "leader" || row[2] == "follower" {
			voters = append(voters, row[1])
		}
	}
	slices.Sort(voters)
	if leader == "" || len(rows) != len(want) || !slices.Equal(voters, slices.Sorted(slices.Values(want))) {
		s.t.Fatalf("want a leader among the voters %v:\n%s", want, output)
	}
	return leader
}

func TestReplicasInitAndTransfer(t *testing.T) {
	s := startTrio(t)
	a, b := s.addrs[0], s.addrs[1]
	expectMention(t, s.replicas(1, "status"), "run rankd replicas init")
	expectMention(t, run(t, 1, "export", "--url", urlOf(b), "z"), "run rankd replicas init")
	expectMention(t, s.replicas(0, "init"), "with the data of "+a)
	expectMention(t, s.replicas(1, "init"), "already")
	s.expectMembers(s.addrs...)

	expectMention(t, s.replicas(0, "transfer", b), "The leader is "+b)
	expectMention(t, s.replicas(0, "transfer", b), "The leader is "+b)
	expectMention(t, run(t, 0, "replicas", "status", "--url", urlOf(a)), "as "+b+" sees it")
	expectMention(t, s.replicas(1, "transfer", failover.FreeAddr(t)), "not a voter")
	s.replicas(0, "transfer")
	if s.expectMembers(s.addrs...) == b {
		t.Errorf("%s still leads", b)
	}
}

func TestReplicasAddAndRemove(t *testing.T) {
	s := startTrio(t)
	s.replicas(0, "init")
	added := failover.FreeAddr(t)
	s.start(added, t.TempDir())
	expectMention(t, s.replicas(1, "remove", added), "not a member")
	expectMention(t, s.replicas(1, "add", "nonsense"), "not a host and a port")
	expectMention(t, s.replicas(0, "add", added), "Added "+added)
	expectMention(t, s.replicas(1, "add", added), "a member already")

	s.addrs = append(s.addrs, added)
	members := slices.Clone(s.addrs)
	for len(members) > 1 {
		leader := s.expectMembers(members...)
		expectMention(t, s.replicas(0, "remove", leader), "Removed "+leader)
		members = slices.DeleteFunc(members, func(addr string) bool { return addr == leader })
	}
	expectMention(t, s.replicas(1, "remove", members[0]), "last voter")
	s.expectMembers(members...)
}

func TestReplicasRecoverAndGrow(t *testing.T) {
	s := startTrio(t)
	s.replicas(0, "init")
	survivor := s.expectMembers(s.addrs...)
	resptest.Open(t, survivor, resptest.RESP2).Prepare("ZADD z 5 ann")
	lost := slices.DeleteFunc(slices.Clone(s.addrs), func(addr string) bool { return addr == survivor })
	for _, addr := range lost {
		s.kill(addr)
	}
	failover.Eventually(t, "waiting for the leader to step down", func() error {
		err := program(t.Context(), t, "replicas", "status", "--url", urlOf(survivor)).Run()
		if err == nil {
			return errors.New("it still leads")
		}
		return nil
	})
	expectMention(t, s.replicas(1, "status"), "no leader", lost[0], lost[1])
	expectMention(t, s.replicas(1, "remove", lost[0]), "no leader", "majority")

	dir := s.dirs[survivor]
	expectMention(t, run(t, 1, "replicas", "recover", "--dir", dir), "in use")
	expectMention(t, run(t, 1, "replicas", "recover", "--dir", t.TempDir()), "cannot recover")
	s.kill(survivor)
	output := run(t, 0, "replicas", "recover", "--dir", dir)
	expectMention(t, output, "Keys: 1", "--peers "+strings.Join(slices.Sorted(slices.Values(s.addrs)), ","))
	if !strings.HasPrefix(output, survivor+" is now the only member") || strings.Contains(output, "INFO") {
		t.Errorf("recover says:\n%s", output)
	}
	s.start(survivor, dir)
	for _, addr := range lost {
		s.start(addr, t.TempDir())
		s.replicas(0, "add", addr)
	}
	s.expectMembers(s.addrs...)
	s.kill(survivor)
	expectMention(t, run(t, 0, "export", "--url", urlOf(s.addrs...), "z"), "1,ann,5")
}

func TestReplicasStatusAfterTwoDisksAreLost(t *testing.T) {
	s := startTrio(t)
	s.replicas(0, "init")
	leader := s.expectMembers(s.addrs...)
	survivor := s.addrs[(slices.Index(s.addrs, leader)+1)%len(s.addrs)]
	wiped := slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(s.addrs), func(addr string) bool { return addr == survivor })))
	for _, addr := range wiped {
		s.kill(addr)
	}
	for _, addr := range wiped {
		s.start(addr, t.TempDir())
	}
	client := resptest.Open(t, wiped[0], resptest.RESP2)
	failover.Eventually(t, "waiting for word from the survivor", func() error {
		if text := client.Do("GET", "key").Text; !strings.HasPrefix(text, "MASTERDOWN this node is empty, and waits") {
			return errors.New(text)
		}
		return nil
	})
	for _, addr := range []string{survivor, wiped[0]} {
		expectMention(t, run(t, 1, "replicas", "status", "--url", urlOf(addr)), "empty nodes, and cannot vote: "+strings.Join(wiped, ", "), "rankd replicas recover")
	}
}

func TestReplicasWithPasswords(t *testing.T) {
	const main, admin = "open-sesame-open-sesame", "open-barley-open-barley"
	s := startTrio(t, "--requirepass", main, "--admin-pass", admin)
	with := func(password string, status int, command string) string {
		t.Helper()
		return run(t, status, "replicas", command, "--url", urlOf(":"+password+"@"+s.addrs[0], s.addrs[1]))
	}
	expectMention(t, s.replicas(1, "init"), "NOAUTH")
	expectMention(t, with("wrong", 1, "init"), "WRONGPASS")
	expectMention(t, with(main, 1, "init"), "admin password")
	with(admin, 0, "init")
	expectMention(t, with("wrong", 1, "status"), "WRONGPASS")
	expectMention(t, with(main, 0, "status"), "leader")
	expectMention(t, with(main, 1, "transfer"), "admin password")
	expectMention(t, with(admin, 0, "transfer"), "The leader is")
}

func TestReplicasOfASingleServer(t *testing.T) {
	url := urlOf(rankdtest.Start(t).Addr())
	for _, command := range []string{"init", "status", "transfer"} {
		expectMention(t, run(t, 1, "replicas", command, "--url", url), "start it with --peers")
	}
}

func TestToolsFindTheLeader(t *testing.T) {
	s := startTrio(t)
	s.replicas(0, "init")
	leader, follower := s.addrs[1], s.addrs[2]
	s.replicas(0, "transfer", leader)
	file := filepath.Join(t.TempDir(), "scores.csv")
	must(t, os.WriteFile(file, []byte("member,score\nann,5\n"), 0o600))

	run(t, 0, "import", "--url", urlOf(follower)+"/1", "z", file)
	expectMention(t, run(t, 1, "migrate", "--from", urlOf(follower), "--to", urlOf(leader)), "same database")
	s.kill(leader)
	expectMention(t, run(t, 0, "migrate", "--from", urlOf(leader, follower)+"/1", "--to", urlOf(follower)+"/2"), "1 key copied")
	expectMention(t, run(t, 0, "export", "--url", urlOf(s.addrs...)+"/2", "z"), "1,ann,5")
}
