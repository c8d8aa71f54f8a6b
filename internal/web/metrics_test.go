package web_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func scrape(t *testing.T) string {
	s := newSite(t, rankd.Options{Dir: t.TempDir()}, "ZADD secret 1 a", "ZADD secret 2 b", "EXPIRE secret 100")
	s.Do("GET", "secret")
	s.Do("secret")
	return s.fetch(http.StatusOK, "/metrics")
}

func TestMetricsCountWhatClientsDo(t *testing.T) {
	text := scrape(t)
	for _, line := range []string{
		`rankd_commands_total{command="zadd"} 2`, `rankd_commands_failed_total{command="get"} 1`,
		`rankd_command_duration_seconds_count 4`, `rankd_keys_expiring{db="0"} 1`, `rankd_clients 1`, `rankd_log_full 0`,
	} {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("there is no line %s", line)
		}
	}
	if strings.Contains(text, "secret") {
		t.Error("a client's text is in the metrics")
	}
}

// scrapeAll has every metric, as only the leader of a set does.
func scrapeAll(t *testing.T) string {
	var leader *site
	peers := []string{failover.FreeAddr(t), failover.FreeAddr(t)}
	for _, addr := range peers {
		leader = newSite(t, rankd.Options{Dir: t.TempDir(), Port: int(netip.MustParseAddrPort(addr).Port()), Peers: peers, Advertise: addr})
	}
	if err := leader.server.InitReplicas(); err != nil {
		t.Fatal(err)
	}
	leader.Prepare("SET key 1")
	return leader.fetch(http.StatusOK, "/metrics")
}

func TestPromtoolAcceptsTheAlerts(t *testing.T) {
	promtool := exec.Command(peertest.Program(t, "promtool"), "check", "rules", "/dev/stdin")
	doc, err := os.ReadFile("../../docs/monitoring.md")
	if err != nil {
		t.Fatal(err)
	}
	metrics, rules := scrapeAll(t), "groups:\n- name: rankd\n  rules:\n"
	for i, row := range regexp.MustCompile("(?m)^\\| [A-Z][^|]* \\| `([^`]*)` \\|").FindAllStringSubmatch(string(doc), -1) {
		rules += fmt.Sprintf("  - {alert: a%d, expr: %q}\n", i, row[1])
		for _, name := range regexp.MustCompile(`rankd_\w+`).FindAllString(row[1], -1) {
			if !strings.Contains(metrics, "\n"+name) {
				t.Errorf("an alert needs %s, which is no metric", name)
			}
		}
	}
	promtool.Stdin = strings.NewReader(rules)
	if out, err := promtool.CombinedOutput(); err != nil || !strings.Contains(rules, "replica") {
		t.Errorf("%v\n%s\n%s", err, out, rules)
	}
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	promtool := exec.Command(peertest.Program(t, "promtool"), "check", "metrics")
	promtool.Stdin = strings.NewReader(scrapeAll(t))
	if out, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
