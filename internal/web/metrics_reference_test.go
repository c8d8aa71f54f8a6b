package web_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/manual"
)

const metricsIntroduction = `<!-- Generated from a scrape: go test ./internal/web -run Reference -update -->

# Metrics

With '--http-port', Prometheus can scrape '/metrics'. It takes the same [passwords and TLS](security.md#http)
as the dashboard. [Monitoring](monitoring.md#what-to-alert-on) says what to alert on.

'''yaml
scrape_configs:
  - job_name: rankd
    basic_auth: {username: default, password_file: readonly-password.txt}
    static_configs:
      - targets: ["127.0.0.1:8080"]
'''

## Health

Two probes need no password. Neither is a reason to restart a server. While the data loads, they wait.

| Path | Answers 200 | Answers 503 |
| --- | --- | --- |
| '/healthz' | Normally | While the disk is too full for writes |
| '/leader' | On a leader or a single server | On the other nodes of a replica set |

## Every metric

Each name begins with 'rankd_'. Only a server with files has 'log_*' and 'snapshot*'. Only a node of a replica set has 'replica_*',
and only its leader 'replica_follower_*'. 'CONFIG RESETSTAT' restarts the counters of commands, connections and expiry.

| Name | Type | Labels | Meaning |
| --- | --- | --- | --- |
`

var (
	// family matches a metric's help, its type, and the labels of its first sample.
	family    = regexp.MustCompile(`(?m)^# HELP (\S+) (.*)\n# TYPE \S+ (\w+)\n\w+(\{.*\})? `)
	labelName = regexp.MustCompile(`[{,](\w+)="`)
)

func TestReferenceOfMetrics(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real election")
	}
	scraped := scrapeAll(t)
	families := family.FindAllStringSubmatch(scraped, -1)
	if want := strings.Count(scraped, "# TYPE "); len(families) != want {
		t.Fatalf("found %d metrics of %d", len(families), want)
	}
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(metricsIntroduction, "'", "`"))
	for _, match := range families {
		name, isOurs := strings.CutPrefix(match[1], "rankd_")
		if !isOurs {
			t.Errorf("%s lacks the prefix", name)
		}
		var labels []string
		for _, label := range labelName.FindAllStringSubmatch(match[4], -1) {
			labels = append(labels, "`"+label[1]+"`")
		}
		page.WriteString(manual.Row("`"+name+"`", match[3], strings.Join(labels, ", "), match[2]))
	}
	manual.ExpectPage(t, "../../docs/metrics.md", page.String())
}
