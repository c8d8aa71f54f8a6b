package command

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/memory"
)

// RedisVersion is the Redis whose answers rankd gives. Clients read it from HELLO
// and INFO to learn which commands they may use.
const RedisVersion = "8.8.0"

// A report is the text of INFO.
type report struct{ strings.Builder }

func (r *report) add(name string, value any) { fmt.Fprintf(r, "%s:%v\r\n", name, value) }

var infoSections = []struct {
	title string
	write func(*Client, *report)
}{
	{"Server", func(c *Client, r *report) {
		uptime := time.Since(c.engine.Started)
		r.add("redis_version", RedisVersion)
		r.add("server_name", "rankd")
		r.add("redis_mode", "standalone")
		r.add("os", runtime.GOOS+" "+runtime.GOARCH)
		r.add("arch_bits", strconv.IntSize)
		r.add("go_version", runtime.Version())
		r.add("process_id", os.Getpid())
		r.add("tcp_port", c.engine.Settings["port"])
		r.add("server_time_usec", c.engine.Now().UnixMicro())
		r.add("uptime_in_seconds", int64(uptime.Seconds()))
		r.add("uptime_in_days", int64(uptime.Hours()/24))
	}},
	{"Clients", func(c *Client, r *report) {
		r.add("connected_clients", c.server.hub.Census().Clients)
		r.add("blocked_clients", c.server.hub.Census().Blocked)
	}},
	{"Memory", func(_ *Client, r *report) {
		usage := memory.Measure()
		r.add("used_memory", usage.Heap)
		r.add("used_memory_rss", usage.Held)
		r.add("maxmemory_policy", "noeviction")
	}},
	{"Persistence", reportPersistence},
	{"Stats", func(c *Client, r *report) {
		r.add("total_connections_received", c.server.hub.Census().Connections)
		r.add("total_commands_processed", c.engine.Stats.Commands.Load())
		r.add("expired_keys", c.Tx.Census().Expired)
	}},
	{"Replication", func(_ *Client, r *report) {
		r.add("role", "master")
		r.add("connected_slaves", 0)
	}},
	{"Cluster", func(_ *Client, r *report) { r.add("cluster_enabled", 0) }},
	{"Keyspace", func(c *Client, r *report) {
		census := c.Tx.Census()
		for db, keys := range census.Keys {
			if keys > 0 {
				r.add(fmt.Sprint("db", db), fmt.Sprintf("keys=%d,expires=%d,avg_ttl=0", keys, census.Expiring[db]))
			}
		}
	}},
}

func info(c *Client, args [][]byte) error {
	asked := func(word string) bool {
		return slices.ContainsFunc(args[1:], func(arg []byte) bool { return is(arg, word) })
	}
	everything := len(args) == 1 || asked("all") || asked("default") || asked("everything")
	var r report
	for _, section := range infoSections {
		if everything || asked(strings.ToLower(section.title)) {
			if r.Len() > 0 {
				r.WriteString("\r\n")
			}
			r.WriteString("# " + section.title + "\r\n")
			section.write(c, &r)
		}
	}
	c.reply.Verbatim(r.String())
	return nil
}
