package consume

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/kafkatest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/tool/transfer"
	"github.com/rankd/rankd/rankdtest"
)

const topic = kafkatest.Topic

// A site is a cluster, a server with the board b, and the options of a consumer between them.
type site struct {
	*resptest.Client
	t       *testing.T
	kafka   *kafkatest.Cluster
	server  *rankdtest.Server
	url     string
	options Options
	log     sharedLog
	sent    int // numbered messages
}

type sharedLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *sharedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newSite(t *testing.T, partitions int32, options ...kfake.Opt) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, kafka: kafkatest.Start(t, partitions, options...), server: rankdtest.Start(t)}
	s.server.SetTime(time.Now()) // since records have the real time
	s.use(s.server.Addr())
	s.options = Options{Topic: topic, Interval: 50 * time.Millisecond, Kafka: Kafka{Brokers: s.kafka.ListenAddrs()}, Log: io.MultiWriter(&s.log, t.Output())}
	s.Prepare("RANK.CREATE b PERIOD all PERIOD day")
	return s
}

func (s *site) use(addr string) {
	s.url, s.Client = "redis://"+addr, resptest.Open(s.t, addr, resptest.RESP2)
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) produce(messages ...string) {
	s.t.Helper()
	s.must(s.kafka.Produce(s.t.Context(), len(messages), func(i int) string { return messages[i] }))
}

func (s *site) produceNumbered(n int) {
	s.t.Helper()
	s.must(s.kafka.Produce(s.t.Context(), n, kafkatest.Numbered(s.sent)))
	s.sent += n
}

func (s *site) client(options ...kgo.Opt) *kgo.Client {
	s.t.Helper()
	client, err := s.kafka.Client(options...)
	s.must(err)
	s.t.Cleanup(client.Close)
	return client
}

func (s *site) produceAt(at time.Time, partition int32, message string) {
	s.t.Helper()
	s.must(s.client().ProduceSync(s.t.Context(), &kgo.Record{Timestamp: at, Partition: partition, Value: []byte(message)}).FirstErr())
}

// drain consumes to the end of the topic.
func (s *site) drain(key string) (Tally, error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), resptest.Patience)
	defer cancel()
	o := s.options
	o.ExitAtEnd = true
	tally, err := Run(ctx, transfer.Endpoint{URL: s.url}, key, o)
	if ctx.Err() != nil {
		s.t.Fatal("the consumer did not reach the end")
	}
	return tally, err
}

func (s *site) drains(key string, want Tally) {
	s.t.Helper()
	if got, err := s.drain(key); got != want || err != nil {
		s.t.Fatalf("got %v, error %v; want %v", got, err, want)
	}
}

func (s *site) refuses(key string, phrases ...string) {
	s.t.Helper()
	_, err := s.drain(key)
	s.mentions(fmt.Sprint(err), phrases...)
}

func (s *site) mentions(text string, phrases ...string) {
	s.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			s.t.Fatalf("no mention of %q in: %s", phrase, text)
		}
	}
}

// A running consumer ends with the test, if not before.
type running struct {
	stop  context.CancelFunc
	ended chan struct{}
	tally Tally
	err   error
}

func (s *site) start(key string) *running {
	ctx, stop := context.WithTimeout(s.t.Context(), 2*resptest.Patience)
	r, endpoint, options := &running{stop: stop, ended: make(chan struct{})}, transfer.Endpoint{URL: s.url}, s.options
	go func() {
		defer close(r.ended)
		r.tally, r.err = Run(ctx, endpoint, key, options)
	}()
	s.t.Cleanup(func() { <-r.ended })
	return r
}

func (r *running) wait() error {
	<-r.ended
	return r.err
}

func (s *site) awaitLog(phrase string) {
	s.t.Helper()
	failover.Eventually(s.t, "the log", func() error {
		if !strings.Contains(s.log.String(), phrase) {
			return fmt.Errorf("it lacks %q", phrase)
		}
		return nil
	})
}

// awaitEachOnce waits for every numbered message, and requires that none has counted twice.
func (s *site) awaitEachOnce(key string) {
	s.t.Helper()
	failover.Eventually(s.t, "every message", func() error {
		if got := s.Do("ZCARD", key).Text; got != strconv.Itoa(s.sent) {
			return fmt.Errorf("%s has %s of %d", key, got, s.sent)
		}
		return nil
	})
	s.Check("ZCOUNT "+key+" 1 1", fmt.Sprint(":", s.sent))
}

// holds requires a key's members and scores, the highest first.
func (s *site) holds(key, want string) {
	s.t.Helper()
	if got := strings.Join(s.Do("ZREVRANGE", key, "0", "-1", "WITHSCORES").Strings(), " "); got != want {
		s.t.Fatalf("%s holds %.200q, want %q", key, got, want)
	}
}
