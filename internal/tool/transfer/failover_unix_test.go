//go:build unix

package transfer

import (
	"io"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/failover"
)

// The URL names only the first leader, which never answers again.
func TestFollowOutlivesAFrozenLeader(t *testing.T) {
	set := failover.Start(t, failover.Options{Program: failover.Build(t), Password: "sesame"})
	set.Do("RANK.CREATE", "b")
	leader := set.Leader()
	client, err := Connect(t.Context(), Endpoint{URL: "redis://" + leader.Addr, Password: "sesame"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	s := &site{t: t, client: client}

	stdin := io.MultiReader(strings.NewReader("member,score\nann,1\n"), onRead(func() {
		failover.Eventually(t, "waiting for the first row", func() error { return client.ZScore(t.Context(), "b", "ann").Err() })
		leader.Pause()
	}), strings.NewReader("ann,2\n"))
	defer leader.Resume()
	got, err := Import(t.Context(), client, "b", []string{"-"}, ImportOptions{Follow: true, Stdin: stdin})
	if err != nil || got.Applied != 2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	s.counts(3, "ZSCORE", "b", "ann")
}

// onRead is an empty reader that runs a function.
type onRead func()

func (f onRead) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}
