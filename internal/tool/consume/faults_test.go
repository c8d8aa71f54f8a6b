package consume

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/kafkatest"
	"github.com/rankd/rankd/rankdtest"
)

func TestTwoConsumersCountEachMessageOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a rebalance")
	}
	for _, key := range []string{"b", "z"} {
		t.Run(key, func(t *testing.T) {
			s := newSite(t, 4)
			s.options.Feed.Incr = key == "z"
			first, second := s.start(key), s.start(key)
			for range 5 {
				s.produceNumbered(2000)
			}
			s.awaitEachOnce(key)
			s.awaitLog("standing by")

			// Whichever of them is at work, the other takes over.
			first.stop()
			s.must(first.wait())
			s.produceNumbered(100)
			s.awaitEachOnce(key)
			second.stop()
			s.must(second.wait())
			if got := first.tally.Applied + second.tally.Applied; got != s.sent {
				t.Errorf("they applied %d of %d", got, s.sent)
			}
		})
	}
}

func TestAFullServerIsWaitedFor(t *testing.T) {
	s := newSite(t, 2)
	s.start("b")
	s.awaitLog("reading")
	s.Prepare("CONFIG SET maxmemory 1")
	s.produceNumbered(100)
	s.awaitLog("waiting for the server: OOM")
	s.Check("ZCARD b", ":0")
	s.Prepare("CONFIG SET maxmemory 0")
	s.awaitEachOnce("b")
}

func TestKafkaIsWaitedFor(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for franz-go to give up")
	}
	options := []kfake.Opt{kfake.DataDir(t.TempDir()), kfake.Ports(int(netip.MustParseAddrPort(failover.FreeAddr(t)).Port()))}
	s := newSite(t, 2, options...)
	s.start("b")
	s.produceNumbered(10)
	s.awaitEachOnce("b")
	s.kafka.Close()
	s.awaitLog("waiting for Kafka")
	s.kafka = kafkatest.Start(t, 2, options...)
	s.produceNumbered(10)
	s.awaitEachOnce("b")
}

// A tap passes on the bytes that its function has seen, unless that fails.
type tap struct {
	io.Writer
	see func([]byte) error
}

func (t tap) Write(p []byte) (int, error) {
	if err := t.see(p); err != nil {
		return 0, err
	}
	return t.Writer.Write(p)
}

// loseFirstReply puts a proxy before the server, which hangs up on the reply to the first batch of messages.
func (s *site) loseFirstReply() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.t.Cleanup(func() { listener.Close() })
	s.url = "redis://" + listener.Addr().String()
	var isSent, isLost atomic.Bool
	relay := func(to, from net.Conn, see func([]byte) error) {
		_, _ = io.Copy(tap{to, see}, from)
		to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", s.server.Addr())
			if err != nil {
				return
			}
			go relay(server, client, func(p []byte) error {
				isSent.CompareAndSwap(false, bytes.Contains(p, []byte("ADD")))
				return nil
			})
			go relay(client, server, func([]byte) error {
				if isSent.Load() && !isLost.Swap(true) {
					return io.EOF
				}
				return nil
			})
		}
	}()
}

func TestABatchWhoseReplyIsLostCountsOnce(t *testing.T) {
	s := newSite(t, 1)
	s.produceNumbered(10)
	s.loseFirstReply()
	s.drains("b", Tally{Applied: 10})
	s.mentions(s.log.String(), "was lost")
	s.awaitEachOnce("b")
}

func TestABoardThatGoesBackIsFedAgain(t *testing.T) {
	s := newSite(t, 2)
	r := s.start("b")
	s.produceNumbered(10)
	s.awaitEachOnce("b")
	s.Prepare("COPY b older")
	s.produceNumbered(10)
	s.awaitEachOnce("b")
	s.Prepare("RENAME older b")
	s.awaitEachOnce("b")

	s.Prepare("RANK.CREATE empty", "RENAME empty b")
	s.mentions(fmt.Sprint(r.wait()), "has lost its offsets")
	s.Check("ZCARD b", ":0")
}

func TestAFailoverCountsEachMessageOnce(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	s := newSite(t, 4)
	set := rankdtest.StartSet(t)
	set.SetTime(time.Now())
	s.use(set.Leader())
	s.url = "redis://" + strings.Join(set.Addrs(), ",")
	s.Prepare("RANK.CREATE b PERIOD all")
	s.start("b")
	s.awaitLog("reading")

	// A leader that is cut off executes a batch that never commits.
	set.Partition(set.Leader())
	s.produceNumbered(5000)
	s.use(set.Leader())
	s.awaitEachOnce("b")
	set.Heal()

	s.produceNumbered(30_000)
	set.FailLeader()
	s.produceNumbered(1000)
	s.use(set.Leader())
	s.awaitEachOnce("b")
}
