package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd"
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

func TestEveryMetricIsOursAndDocumented(t *testing.T) {
	doc, err := os.ReadFile("../../docs/metrics.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`# TYPE (\S+)`).FindAllStringSubmatch(scrape(t), -1) {
		if name, isOurs := strings.CutPrefix(match[1], "rankd_"); !isOurs || !strings.Contains(string(doc), "`"+name+"`") {
			t.Errorf("%s lacks the prefix, or a line in docs/metrics.md", match[1])
		}
	}
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	promtool := exec.Command(peertest.Program(t, "promtool"), "check", "metrics")
	promtool.Stdin = strings.NewReader(scrape(t))
	if out, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
