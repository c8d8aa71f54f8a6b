package consume

import (
	"bytes"
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestAMissingSetIsWarnedOf(t *testing.T) {
	const warning = `warning: the set "z" is missing`
	s := newSite(t, 1)
	s.options.Feed.Incr = true
	s.produce("old,1")
	s.options.From = "latest"
	s.drains("z", Tally{})
	s.drains("z", Tally{})
	s.produce("ann,1")
	s.drains("z", Tally{Applied: 1})
	if strings.Contains(s.log.String(), warning) {
		t.Fatal("a set that was never made was warned of")
	}

	r := s.start("z")
	s.awaitLog("lag 0, applied 0")
	s.Prepare("DEL z")
	s.awaitLog(warning)
	r.stop()
	s.must(r.wait())
	s.drains("z", Tally{})
	if n := strings.Count(s.log.String(), warning); n != 2 {
		t.Fatalf("got %d warnings, want one for each run", n)
	}
}

func TestAMisspeltColumnAdvancesNothing(t *testing.T) {
	s := newSite(t, 1)
	s.produce(`{"user":"ann","score":1}`, "bob,2")
	s.options.Feed.Columns.Member = "usr"
	for range 2 {
		s.refuses("b", "first batch", `no "usr" for --member`)
	}
	s.options.Feed.Columns.Member = "3"
	s.refuses("b", "first batch", "no column 3 for --member")
	s.options.Feed.Columns.Member = ""
	s.drains("b", Tally{Applied: 2})

	s.produce(`{"score":1}`)
	s.options.Feed.Columns.Member = "user"
	s.drains("b", Tally{Bad: 1})
}

// freezeAt puts a proxy before the server, which passes nothing on from the first request with a word.
func (s *site) freezeAt(word string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.t.Cleanup(func() { listener.Close() })
	s.url = "redis://" + listener.Addr().String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial("tcp", s.server.Addr())
			if err != nil {
				return
			}
			go func() { _, _ = io.Copy(client, server) }()
			go func() {
				defer server.Close()
				defer client.Close()
				_, _ = io.Copy(tap{server, func(p []byte) error {
					if !bytes.Contains(p, []byte(word)) {
						return nil
					}
					<-s.t.Context().Done()
					return io.EOF
				}}, client)
			}()
		}
	}()
}

func TestAFrozenServerDoesNotHoldUpAStop(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for real timeouts")
	}
	for _, word := range []string{"ping", "RANK.OFFSETS", "ADD"} {
		t.Run(word, func(t *testing.T) {
			s := newSite(t, 1)
			s.produce("ann,1")
			s.freezeAt(word)
			r := s.start("b")
			s.awaitLog("waiting for the server: no reply for 2s")
			r.stop()
			select {
			case <-r.ended:
				s.must(r.err)
			case <-time.After(3 * stopGrace):
				t.Fatal("the consumer did not stop")
			}
			s.use(s.server.Addr())
			s.drains("b", Tally{Applied: 1})
		})
	}
}
