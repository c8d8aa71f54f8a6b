package consume

import (
	"bufio"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/rankd/rankd/internal/test/kafkatest"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

// The mock that is built into kcat's librdkafka is a second opinion: its broker and its producer
// share no code with franz-go. It is not a real Kafka either.
func TestLibrdkafkasMockCluster(t *testing.T) {
	kcat := peertest.Program(t, "kcat")
	s := newSite(t, 1)
	broker := startMockBroker(t, kcat)
	// franz-go cannot read what the mock of librdkafka 2.0 answers to later versions of these.
	versions := kversion.Stable()
	versions.SetMaxKeyVersion(kmsg.ApiVersions.Int16(), 2)
	versions.SetMaxKeyVersion(kmsg.ListOffsets.Int16(), 3)
	s.options.Kafka = Kafka{Brokers: []string{broker}, more: []kgo.Opt{kgo.MaxVersions(versions)}}
	produce := func(compression string) {
		var lines strings.Builder
		for i := range 200 {
			fmt.Fprintf(&lines, "key%d\t%s\n", i, kafkatest.Numbered(s.sent)(i))
		}
		s.sent += 200
		cmd := exec.CommandContext(t.Context(), kcat, "-P", "-b", broker, "-t", topic, "-K", "\t", "-z", compression)
		cmd.Stdin = strings.NewReader(lines.String())
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}

	produce("none")
	s.drains("b", Tally{Applied: 200})
	s.Prepare("COPY b older")
	produce("gzip")
	s.drains("b", Tally{Applied: 200})
	s.drains("older", Tally{Applied: 200})

	s.start("b")
	s.start("b")
	produce("snappy")
	s.server.Restart(0)
	s.use(s.server.Addr())
	produce("lz4")
	s.awaitEachOnce("b")
}

// startMockBroker runs a producer that stays idle, for the broker inside it. kcat
// insists on -b, which the mock then overrides.
func startMockBroker(t *testing.T, kcat string) (addr string) {
	t.Helper()
	host := exec.CommandContext(t.Context(), kcat, "-P", "-b", "", "-t", "idle", "-X", "test.mock.num.brokers=1")
	_, stdinErr := host.StdinPipe()
	log, err := host.StderrPipe()
	if err = errors.Join(stdinErr, err, host.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Wait() }) // it is killed
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		addr = regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(lines.Text())
		if addr != "" {
			return addr
		}
	}
	t.Fatalf("kcat named no broker: %q", said)
	return ""
}
