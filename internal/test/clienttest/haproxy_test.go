//go:build !race

package clienttest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestPlainClientBehindHAProxy(t *testing.T) {
	haproxy := peertest.Program(t, "/usr/sbin/haproxy")
	set := startSet(t, failover.Options{Program: failover.Build(t), Password: password})
	front := failover.FreeAddr(t)

	// Only the ports differ from the manual's.
	config := snippets(t)["haproxy"][0]
	replace := func(example, actual string) {
		if strings.Count(config, example) != 1 {
			t.Fatalf("want %q once in:\n%s", example, config)
		}
		config = strings.Replace(config, example, actual, 1)
	}
	replace("127.0.0.1:6379", front)
	for i, n := range set.Nodes {
		replace(fmt.Sprintf("127.0.0.1:%d port %d", 7001+i, 8001+i), n.Addr+" port "+failover.Port(n.HTTPAddr))
	}
	file := filepath.Join(t.TempDir(), "haproxy.cfg")
	check(t, os.WriteFile(file, []byte(config), 0o600))
	start(t, lasting(t, haproxy, "-f", file))

	checkFailovers(set, failover.SendWith(t, redis.NewClient(&redis.Options{Addr: front, Password: password})))
}
