//go:build !race

package clienttest

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestPrometheusExporter(t *testing.T) {
	server, _ := serveSample(t)
	metrics := scrape(t, "-redis.addr", server.url(), "-check-single-keys", "scores,visits,hot@day")
	expectLines(t, metrics,
		`redis_up 1`,
		`redis_exporter_last_scrape_error{err=""} 0`,
		`redis_connected_clients 2`,
		`redis_connections_received_total 2`,
		`redis_blocked_clients 0`,
		`redis_db_keys{db="db0"} `+strconv.Itoa(len(sampleKeys)),
		`redis_db_keys_expiring{db="db0"} 1`,
		`redis_commands_total{cmd="hset"} 2`,
		`redis_commands_total{cmd="rank.add"} 1`,
		`redis_key_size{db="db0",key="scores"} 5000`,
		`redis_key_size{db="db0",key="hot@day"} 1`,
		`redis_key_value{db="db0",key="visits"} 5`,
	)

	// The names of the sample's 5000 players alone take this much.
	const leastMemory = 5000 * len("player0")
	_, rest, _ := strings.Cut(metrics, "\nredis_memory_used_bytes ")
	used, _, _ := strings.Cut(rest, "\n")
	if bytes := must(strconv.ParseFloat(used, 64))(t); bytes < float64(leastMemory) {
		t.Errorf("redis_memory_used_bytes is %v, want at least %d", bytes, leastMemory)
	}
}

// scrape starts the exporter, and returns its first page of metrics.
func scrape(t *testing.T, args ...string) string {
	program := peertest.Program(t, "prometheus-redis-exporter")
	// The exporter would not tell which port it had been given for port 0.
	free := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	addr := free.Addr().String()
	check(t, free.Close())
	exporter := command(t, program, append(args, "-web.listen-address", addr)...)
	exporter.Stderr = t.Output()
	start(t, exporter)

	deadline := time.After(resptest.Patience)
	for retry := time.Tick(10 * time.Millisecond); ; {
		response, err := http.Get("http://" + addr + "/metrics")
		if err == nil {
			defer response.Body.Close()
			return string(must(io.ReadAll(response.Body))(t))
		}
		select {
		case <-retry:
		case <-deadline:
			t.Fatal(err)
		}
	}
}
