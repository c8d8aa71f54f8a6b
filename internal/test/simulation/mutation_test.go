//go:build mutation

package simulation

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// An edit replaces some text, which must occur once, in a file below internal.
type edit struct{ file, old, next string }

const node = "commit/replica/"

var unstamp = edit{node + "entry.go", "executedIn != e.GetTerm()", "executedIn == 0"}

// Each mutation is a bug that the simulation must catch. It removes every guard against that bug.
var mutations = []struct {
	name  string
	edits []edit
}{
	{"a follower forwards proposals", []edit{
		unstamp,
		{node + "node.go", "DisableProposalForwarding: true", "DisableProposalForwarding: false"},
		{node + "message.go", "	case pb.MsgReadIndex:\n", "	case pb.MsgProp:\nreturn nil\ncase pb.MsgReadIndex:\n"},
		{node + "lead.go", "	n.Ledger.close()\n", "if b, found := n.Ledger.take(true); found { _ = n.raft.Propose(b.Buffer) }\nn.Ledger.close()\n"},
	}},
	{"a batch is proposed in a later term", []edit{
		unstamp,
		{node + "ledger.go", "l.term, l.queue = nil, nil", "l.term = nil"},
	}},
	{"a proposal is dropped during a transfer", []edit{
		{node + "view.go", "t, t.handOver != nil", "t, false"},
		{node + "lead.go", "t.phase < open || t.handOver != nil", "t.phase < open"},
		{node + "lead.go", "for !t.handOver.hasBegun() && ", "for "},
		{node + "lead.go", "n.raft.Propose(b.Buffer); err != nil", "n.raft.Propose(b.Buffer); err != nil && t.handOver == nil"},
	}},
	{"an isolated leader answers reads", []edit{
		{node + "ledger.go", "return c.View == nil || c.View.Term == nil ||", "return true ||"},
	}},
	{"a restarted node votes at once", []edit{
		{node + "follow.go", "now-max(n.startedAt, n.heardAt)", "now-n.heardAt"},
	}},
	{"a transfer bypasses the lease", []edit{
		{node + "handover.go", "t.leaseLength, h.isBegun = 0, true", "h.isBegun = true"},
		{node + "handover.go", "t.leaseEnd.Store(min(t.leaseEnd.Load(), int64(now)))", ""},
	}},
	{"a restarted follower serves at once", []edit{
		{node + "view.go", `case !n.isCaughtUp && v.Leader != "":`, "case true:\ncase false:"},
	}},
	{"a deposed leader keeps its memory", []edit{
		{node + "lead.go", "if !n.Ledger.isDrained() {", "if false {"},
	}},
	{"a snapshot counts before it is committed", []edit{
		{node + "save.go", "isMarked = n.Ledger.mark(atCommit)", ""},
	}},
	{"a new leader serves before its first entry is applied", []edit{
		{node + "lead.go", "&Term{number:", "&Term{phase: established, number:"},
	}},
	{"a follower advances time", []edit{
		{"state/board.go", "b.Advance(changesAt - 1)", "b.Advance(now)"},
	}},
	{"timeouts come from the system's randomness", []edit{
		{"test/simulation/simulation_test.go", "cryptotest.SetGlobalRandom(t, seed)", "_ = cryptotest.SetGlobalRandom"},
	}},
	{"a replay delivers messages", []edit{
		{node + "apply.go", "deliver = nil", ""},
	}},
	{"entries are acknowledged before they are synced", []edit{
		{node + "logqueue.go", "n.store(buffer, len(entries) > 0 || ", "n.store(buffer, "},
	}},
	{"a leader appends entries after its own removal", []edit{
		{node + "changes.go", "err == nil && next.withID(n.identity.node) == nil", "false"},
	}},
	{"a late hello leaves a learner for good", []edit{
		{node + "changes.go", "case gone != nil:", "case false:"},
	}},
	{"a snapshot waits for the voter that waits for it", []edit{
		{node + "lead.go", "if n.isSaveDeadlocked() {", "if false {"},
	}},
	{"the format rises before all can read it", []edit{
		{node + "changes.go", "format = min(format, peer.format)", ""},
	}},
}

// writeOverlay returns the file for go's -overlay flag.
func writeOverlay(t *testing.T, edits []edit) string {
	folder, replacements := t.TempDir(), map[string]string{}
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, e := range edits {
		original, err := filepath.Abs(filepath.Join("../..", e.file))
		must(err)
		source, edited := original, filepath.Join(folder, strings.ReplaceAll(e.file, "/", "_"))
		if replacements[original] != "" {
			source = edited
		}
		text, err := os.ReadFile(source)
		must(err)
		if count := strings.Count(string(text), e.old); count != 1 {
			t.Fatalf("%s has %q %d times: bring the mutation up to date", e.file, e.old, count)
		}
		must(os.WriteFile(edited, []byte(strings.Replace(string(text), e.old, e.next, 1)), 0o600))
		replacements[original] = edited
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replacements})
	must(err)
	name := filepath.Join(folder, "overlay.json")
	must(os.WriteFile(name, overlay, 0o600))
	return name
}

func TestEachMutationIsCaught(t *testing.T) {
	// A build that fails does not count.
	failure := regexp.MustCompile(`--- FAIL: (Test\S+) .*\n\s+\w+_test.go:\d+: (.{0,120})`)
	for _, m := range mutations {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			run := exec.CommandContext(t.Context(), "go", "test", "-overlay", writeOverlay(t, m.edits), "-vet=off", "-count=1", "-failfast", "-seeds=3000")
			run.Env = append(os.Environ(), "RANKD_SEED=1")
			output, _ := run.CombinedOutput() // which tells more than the exit status
			found := failure.FindSubmatch(output)
			if found == nil {
				t.Fatalf("it is not caught:\n%s", output)
			}
			t.Logf("%s: %s", found[1], found[2])
		})
	}
}
