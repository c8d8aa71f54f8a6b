package server

import (
	"bytes"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/keyspace"
)

// loadShared makes a set and a board, both too large for their compact forms and for one page of a reply.
func loadShared(local *Local) {
	local.Do(commandf("RANK.CREATE b PERIOD day ROLLING 2d TRENDING 1h GROUP guild"))
	local.Do(commandf("SETRANGE long 200000 x"))
	for n := range command.LongWork + 1 {
		local.Do(commandf("ZADD z %d %040d", n, n))
		local.Do(commandf("RANK.ADD b %040d %d IN guild g%d", n, n, n%3))
	}
}

func TestQuickReadsRunBesideAnotherReader(t *testing.T) {
	s := start(t, newClocks().options(""), nil)
	local := s.NewLocal()
	defer local.Close()
	loadShared(local)
	for _, read := range []string{
		"ZSCORE z x", "ZREVRANK z x", "ZREVRANGE z 0 99 WITHSCORES", "RANK.TOP z 100",
		"ZREVRANK b x", "RANK.TOP b@2d 100", "RANK.AROUND b@day/guild:g1 x 5", "RANK.GET b@day-1 x", "GET text", "TTL b@day",
	} {
		want := bytes.Clone(local.Do(commandf("%s", read)))
		reader := s.State.NewTx(nil)
		reader.Share([][]byte{[]byte(strings.Fields(read)[1])}, keyspace.Hint{})
		stuck := time.AfterFunc(time.Minute, func() { panic(read + " waits for another reader") })
		if got := local.Do(commandf("%s", read)); !bytes.Equal(got, want) {
			t.Errorf("%s: got %.80q, want %.80q", read, got, want)
		}
		stuck.Stop()
		reader.Unlock()
	}
}

// The race detector finds a read that writes under a shared lock. A transaction has its keys to itself,
// so it shows what the same read must answer.
func TestReadsOfOneKeyAgreeWithTransactions(t *testing.T) {
	if testing.Short() {
		t.Skip("large replies")
	}
	clocks := newClocks()
	s := start(t, clocks.options(t.TempDir()), nil)
	writer := s.NewLocal()
	defer writer.Close()
	loadShared(writer)

	reads := commandf("GET long")
	for _, key := range []string{"z", "b", "b@2d", "b@day-1", "b@day-1..day", "b@trending", "b@2d/guild", "b@day/guild:g1"} {
		for _, form := range []string{"ZREVRANK K M", "ZSCORE K M", "RANK.GET K M HIDDEN", "RANK.AROUND K M 3", "ZRANGE K 0 3999", "RANK.TOP K 5000", "PEXPIRETIME K ", "TYPE K "} {
			reads = append(reads, commandf("%s", strings.NewReplacer(" K ", " "+key+" ", " M", " "+strings.Repeat("0", 39)+"7").Replace(form))...)
		}
	}
	for _, change := range []string{"ZADD z 1 new", "RANK.ADD b new 1 IN guild g1", "SAVE", "RANK.HIDE b " + strings.Repeat("0", 39) + "7"} {
		writer.Do(commandf("%s", change))
		clocks.pass(13 * time.Hour)
		var replies [3][]byte
		var readers sync.WaitGroup
		for i := range replies {
			readers.Go(func() {
				reader := s.NewLocal()
				defer reader.Close()
				replies[i] = bytes.Clone(reader.Do(reads))
			})
		}
		readers.Wait()
		var want []byte
		for _, read := range reads {
			reply := writer.Do([]protocol.Command{commandf("MULTI")[0], read, commandf("EXEC")[0]})
			want = append(want, bytes.TrimPrefix(reply, []byte("+OK\r\n+QUEUED\r\n*1\r\n"))...)
		}
		for _, got := range replies {
			if !bytes.Equal(got, want) || bytes.Contains(got, []byte("-ERR")) {
				t.Fatalf("after %s: got %d bytes %.80q, want %d bytes", change, len(got), got, len(want))
			}
		}
	}
}
