package command

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/internal/memory"
	"github.com/rankd/rankd/internal/session"
)

// RedisVersion is the Redis whose answers rankd gives. Clients read it from HELLO
// and INFO to learn which commands they may use.
const RedisVersion = "8.8.0"

// A report is the text of INFO. A field that rankd cannot measure is left out.
type report struct {
	strings.Builder
	// Each census is taken at most once, and only if a section asks.
	clients func() session.Census
	keys    func() keyspace.Census
}

func (r *report) add(name string, value any) { fmt.Fprintf(r, "%s:%v\r\n", name, value) }

func (r *report) addSize(name string, bytes uint64) {
	r.add(name, bytes)
	r.add(name+"_human", memory.FormatSize(bytes))
}

var infoSections = []struct {
	title     string
	write     func(*Client, *report)
	isDefault bool
}{
	{"Server", reportServer, true},
	{"Clients", reportClients, true},
	{"Memory", reportMemory, true},
	{"Persistence", reportPersistence, true},
	{"Stats", reportStats, true},
	{"Replication", reportReplication, true},
	{"CPU", reportCPU, true},
	{"Modules", func(*Client, *report) {}, true},
	{"Commandstats", reportCommands, false},
	{"Cluster", func(_ *Client, r *report) { r.add("cluster_enabled", 0) }, true},
	{"Keyspace", reportKeyspace, true},
}

func info(c *Client, args [][]byte) error {
	asked := func(word string) bool {
		return slices.ContainsFunc(args[1:], func(arg []byte) bool { return is(arg, word) })
	}
	all, defaults := asked("all") || asked("everything"), len(args) == 1 || asked("default")
	r := report{clients: sync.OnceValue(c.server.hub.Census), keys: sync.OnceValue(c.Tx.Census)}
	for _, section := range infoSections {
		if all || defaults && section.isDefault || asked(strings.ToLower(section.title)) {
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

func resetStats(c *Client, _ [][]byte) error {
	c.server.ResetStats()
	c.engine.Stats.Reset(c.Tx.Census().Expired)
	return c.ok()
}
