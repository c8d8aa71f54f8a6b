package consume

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rankd/rankd/internal/test/kafkatest"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestFromCountsOnlyInAFirstRun(t *testing.T) {
	s := newSite(t, 2)
	now := s.server.Now()
	s.produceAt(now.Add(-2*time.Hour), 0, "ann,1")
	s.produceAt(now.Add(-2*time.Hour), 1, "ann,2")
	s.produceAt(now, 0, "bob,4")
	s.options.From = now.Add(-time.Hour).Format(time.RFC3339)
	s.drains("b", Tally{Applied: 1})

	s.options.From, s.options.Feed.Incr = "latest", true
	s.drains("z", Tally{})
	s.produce("cat,1", "cat,2")
	s.drains("z", Tally{Applied: 2})
	s.holds("z", "cat 3")
}

func TestANewPartitionStartsAtItsBeginning(t *testing.T) {
	s := newSite(t, 1)
	s.options.From = "latest"
	s.start("b")
	s.awaitLog("partitions 1")
	_, err := kadm.NewClient(s.client()).CreatePartitions(t.Context(), 2, topic)
	s.must(err)
	s.kafka.Partitions = 3
	s.produceNumbered(30)
	s.awaitEachOnce("b")
	s.awaitLog("lag 0, applied 30")
}

func TestOnlyCommittedTransactionsCount(t *testing.T) {
	s := newSite(t, 1)
	producer := s.client(kgo.TransactionalID("game"))
	begin := func(message string) {
		s.must(producer.BeginTransaction())
		s.must(producer.ProduceSync(t.Context(), kgo.StringRecord(message)).FirstErr())
	}
	begin("ann,1")
	s.must(producer.EndTransaction(t.Context(), kgo.TryCommit))
	begin("ann,2")
	s.must(producer.EndTransaction(t.Context(), kgo.TryAbort))
	begin("ann,4")
	s.drains("b", Tally{Applied: 1})
	s.must(producer.EndTransaction(t.Context(), kgo.TryCommit))
	s.drains("b", Tally{Applied: 1})
	s.holds("b", "ann 5")
}

func TestExpiredOffsetsStopIt(t *testing.T) {
	s := newSite(t, 1)
	s.produceNumbered(2)
	s.drains("b", Tally{Applied: 2})
	s.produceNumbered(5)
	s.must(s.kafka.DeleteRecords(topic, 0, 5))
	s.refuses("b", "partition 0 no longer has offsets 2 to 4", "--accept-loss")
	s.Check("ZCARD b", ":2")
	s.options.AcceptLoss = true
	s.drains("b", Tally{Applied: 2})
	s.mentions(s.log.String(), "offsets 2 to 4")
}

func TestOffsetsThatExpireBeforeAFetchStopIt(t *testing.T) {
	s := newSite(t, 1)
	s.produceNumbered(5)
	isDeleted := make(chan error)
	s.kafka.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		s.kafka.DropControl()
		s.kafka.SleepControl(func() { isDeleted <- s.kafka.DeleteRecords(topic, 0, 3) })
		return nil, nil, false
	})
	r := s.start("b")
	s.must(<-isDeleted)
	s.mentions(fmt.Sprint(r.wait()), "no longer has offsets 0 to 2")
	s.Check("ZCARD b", ":0")
}

func TestALogThatWasCutBackStopsIt(t *testing.T) {
	s := newSite(t, 1)
	s.produceNumbered(3)
	s.drains("b", Tally{Applied: 3})
	// As if the key had counted five messages of a leader whose successor had only three.
	stored := s.Do("RANK.OFFSETS", "b").Strings()[1]
	s.Do("RANK.CONSUME", "b", topic, stored, strings.Replace(stored, " 3/", " 5/", 1))
	s.refuses("b", "counted up to offset 4", "from 3 on")

	s.kafka.ShufflePartitionLeaders()
	s.produceNumbered(4) // after which only the epoch tells
	s.refuses("b", "counted up to offset 4", "from 3 on")
	s.options.AcceptLoss = true
	s.drains("b", Tally{Applied: 4})
	s.awaitEachOnce("b")
}

func TestATopicMadeAnewStopsIt(t *testing.T) {
	s := newSite(t, 1)
	s.produceNumbered(2)
	r := s.start("b")
	s.awaitEachOnce("b")
	s.must(s.kafka.DeleteTopic(topic))
	s.must(s.kafka.CreateTopic(topic, 1, nil))
	s.produceNumbered(5)
	s.mentions(fmt.Sprint(r.wait()), "was deleted")
	s.refuses("b", "made anew")
	s.Check("ZCARD b", ":2")
	s.options.AcceptLoss = true
	s.drains("b", Tally{Applied: 5})
}

func TestPartitionsMayMove(t *testing.T) {
	s := newSite(t, 4)
	s.start("b")
	for range 2 {
		s.produceNumbered(100)
		s.awaitEachOnce("b")
		s.kafka.ShufflePartitionLeaders()
	}
}

func TestTLSAndSASL(t *testing.T) {
	if testing.Short() {
		t.Skip("a cluster for each mechanism")
	}
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			certificate := peertest.NewCertificate(t)
			s := newSite(t, 1, kfake.NumBrokers(1), kfake.TLS(certificate.Server), kfake.EnableSASL(), kfake.Superuser(mechanism, "game", "secret"))
			k := &s.options.Kafka
			k.CACert, k.SASL, k.User, k.Password = certificate.CertFile, mechanism, "game", "secret"
			options, err := k.clientOptions()
			s.must(err)
			s.must(s.kafka.Produce(t.Context(), 2, kafkatest.Numbered(0), options...))
			s.drains("b", Tally{Applied: 2})
			if mechanism == "PLAIN" {
				k.Password = "wrong"
				s.refuses("b", `the topic "points"`)
				k.CACert, k.TLS = "", true
				s.refuses("b", "certificate")
			}
		})
	}
}
