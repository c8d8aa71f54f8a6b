package server

import (
	"testing"
	"time"

	"github.com/rankd/rankd/internal/command"
)

func TestPreviewsWaitForNoOtherClient(t *testing.T) {
	s := start(t, newClocks().options(t.TempDir()), nil)
	local, other := s.NewLocal(), s.NewLocal()
	defer local.Close()
	defer other.Close()
	loadShared(other)

	keys, long := [][]byte{[]byte("z")}, s.State.NewTx(nil)
	long.Lock(keys)
	long.Narrow(keys)
	defer long.Unlock()
	defer time.AfterFunc(time.Minute, func() { panic("a preview waits for a long command") }).Stop()

	for i := range 2 * command.Window {
		ahead := commandf("ZINCRBY %s 1 %040d", []string{"z", "b"}[i%2], i)
		spec, _ := s.table.Resolve(ahead[0])
		s.previews.add(other.client, spec, ahead[0])
	}
	local.client.isPreviewed = true
	if got := string(local.Do(commandf("PING"))); got != "+PONG\r\n" || len(s.previews.batch) > 0 {
		t.Errorf("got %q, and %d commands are left", got, len(s.previews.batch))
	}
	if observed := local.client.Tx.Observed(); observed != 0 {
		t.Errorf("its reply waits for the log to reach %d", observed)
	}
}
