package transfer

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
)

// setSite is given the address of one follower only.
func setSite(t *testing.T) (*site, *rankdtest.Set) {
	t.Helper()
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
	set := rankdtest.StartSet(t)
	followers := slices.DeleteFunc(set.Addrs(), func(addr string) bool { return addr == set.Leader() })
	s := openSite(t, followers[0])
	err := s.client.Do(t.Context(), "RANK.CREATE", "b").Err()
	if err != nil {
		t.Fatal(err)
	}
	return s, set
}

// loseReplies has the first batch that starts with a command count, and then loses the
// leader with all but the first of its replies.
type loseReplies struct {
	beforeBatch
	isDone bool
}

func (h *loseReplies) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		err := next(ctx, commands)
		if h.isDone || commands[0].Name() != h.command {
			return err
		}
		h.isDone = true
		h.run()
		for i, command := range commands {
			command.SetErr(io.EOF)
			if i > 0 {
				command.(*redis.Cmd).SetVal(nil)
			}
		}
		return io.EOF
	}
}

func (s *site) loseLeaderAfter(command string, set *rankdtest.Set) {
	s.client.AddHook(&loseReplies{command: command, run: func() { set.FailLeader() }})
}

func TestEventsWithIDsAreSentAgainAndCountOnce(t *testing.T) {
	s, set := setSite(t)
	s.loseLeaderAfter("rank.add", set)
	got := s.mustLoad("b", ImportOptions{Follow: true}, "member,score,id\nann,1,a\nann,2,b\nann,4,c\n", "member,score,id\nann,8,d\n")
	if want := (Imported{Key: "b", Applied: 2, Ignored: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.counts(15, "ZSCORE", "b", "ann")
}

func TestEventsWithoutIDsAreLeftInDoubt(t *testing.T) {
	s, set := setSite(t)
	s.loseLeaderAfter("rank.add", set)
	_, err := s.load("b", ImportOptions{Follow: true}, "member,score\nann,1\nann,2\nann,4\n", "member,score\nann,8\n")
	expectFailure(t, err, "took 1 row", "1.csv:3-4: unanswered", "an id column")
	s.counts(7, "ZSCORE", "b", "ann")
}

func TestStagedScoresAreSentAgain(t *testing.T) {
	s, set := setSite(t)
	s.loseLeaderAfter("zadd", set)
	const rows = overlapFrom / 10
	if got, want := s.mustLoad("z", ImportOptions{Replace: true}, numbered(rows)), (Imported{Key: "z", Applied: rows}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	s.counts(rows, "ZCARD", "z")
}

func TestExportKeepsToOneLeader(t *testing.T) {
	s, set := setSite(t)
	s.counts(1, "RANK.ADD", "b", "ann", 5)
	s.client.AddHook(beforeBatch{"rank.meta", func() { set.FailLeader() }})
	_, err := Export(t.Context(), s.client, "b", io.Discard, ExportOptions{})
	expectFailure(t, err, "run the command again")

	s = openSite(t, set.Leader())
	if got := s.export("b", ExportOptions{}); !strings.Contains(got, "1,ann,5") {
		t.Errorf("the next export is %q", got)
	}
}
