package command

import (
	"slices"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/session"
)

func TestAStreakSharesItsTime(t *testing.T) {
	for name, c := range map[string]struct {
		alone           bool
		took, zadd, ttl time.Duration
	}{
		"equally":                     {false, 900, 600, 300},
		"unless the last is to blame": {true, time.Second, 2 * quickTime, time.Second - 2*quickTime},
	} {
		t.Run(name, func(t *testing.T) {
			e := engine.New(engine.Options{})
			defer e.Close()
			e.Tunables.SlowerThan.Store(-1)
			server := NewServer(session.NewHub(e, session.Passwords{}))
			client := &Client{Session: new(session.Session), server: server, engine: e}

			st := streak{alone: c.alone}
			for _, name := range []string{"zadd", "zadd", "ttl"} {
				st.add(table[name], nil)
			}
			client.account(&st, c.took)

			want := []Usage{{Name: "ttl", Calls: 1, Time: c.ttl}, {Name: "zadd", Calls: 2, Time: c.zadd}}
			if got := server.CommandStats(); !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if got := server.Latencies(); got.Calls() != 3 || got.Total != c.took {
				t.Errorf("the histogram has %d calls in %v", got.Calls(), got.Total)
			}
		})
	}
}
