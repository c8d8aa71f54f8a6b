package boardtest

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rankd/rankd/internal/test/resptest"
)

// Two writers send each event, as a retry would, while readers compare the views,
// snapshots are taken, and the clock runs past midnight.
func TestConcurrentClientsAcrossARollOverAndASnapshot(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	const batches, batchSize, members = 40, 70, 700
	f := startAt(t, "2027-03-10T23:59:00Z", "RANK.CREATE b PERIOD all PERIOD day ROLLING 2d ROLLING 60m")

	// These views hold the same events throughout.
	var reads []resptest.Command
	for _, key := range []string{"b", "b@2d", "b@60m", "b@day-1..day"} {
		reads = append(reads, command("ZREVRANGE", key, 0, -1, "WITHSCORES"))
	}
	compareViews := func(conn *resptest.Conn, _ int) error {
		replies, err := conn.Pipeline(append(resptest.Transaction(reads...), command("ZUNIONSTORE", "out", 2, "b@2d", "b@day"))...)
		if err != nil {
			return err
		}
		views := replies[len(reads)+1].Elems
		for i := range reads {
			if views[i].String() != views[0].String() {
				return fmt.Errorf("%v: got %.200v, want %.200v", reads[i], views[i], views[0])
			}
		}
		return nil
	}
	write := func(conn *resptest.Conn, batch int) error {
		var events []resptest.Command
		for n := batch * batchSize; n < (batch+1)*batchSize; n++ {
			events = append(events, command("RANK.ADD", "b", fmt.Sprint("m", n%members), 1, "ID", n))
		}
		_, err := conn.Pipeline(events...)
		return err
	}
	writeAndTick := func(conn *resptest.Conn, batch int) error {
		f.Advance(3 * time.Second)
		return write(conn, batch)
	}
	writeAndSave := func(conn *resptest.Conn, batch int) error {
		if _, err := conn.Pipeline(command("BGSAVE")); err != nil {
			return err
		}
		return write(conn, batch)
	}

	var clients errgroup.Group
	for _, work := range []func(*resptest.Conn, int) error{writeAndTick, writeAndSave, compareViews, compareViews} {
		conn := resptest.Open(t, f.Addr(), resptest.RESP3).Conn
		clients.Go(func() (err error) {
			for batch := 0; batch < batches && err == nil; batch++ {
				err = work(conn, batch)
			}
			return err
		})
	}
	if err := clients.Wait(); err != nil {
		t.Fatal(err)
	}

	ranking := f.ask("ZREVRANGE b 0 -1 WITHSCORES").String()
	f.restart(0)
	for _, read := range reads {
		f.Check(read.String(), ranking)
	}
	f.Check(fmt.Sprintf("ZCOUNT b %d %[1]d", batches*batchSize/members), fmt.Sprint(":", members))
}
