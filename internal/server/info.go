package server

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/rankd/rankd/internal/base/memory"
	"github.com/rankd/rankd/internal/keyspace"
)

// RedisVersion is the Redis whose answers rankd gives. Clients read it from HELLO
// and INFO to learn which commands they may use.
const RedisVersion = "8.8.0"

// A report is the text of INFO. A field that rankd cannot measure is left out.
type report struct {
	*text
	client *Client
	// Each census is taken at most once, and only if a section asks.
	clientCensus        Census
	keyCensus           keyspace.Census
	hasClients, hasKeys bool
}

func (r *report) clients() *Census {
	if !r.hasClients {
		r.clientCensus, r.hasClients = r.client.server.ClientCensus(), true
	}
	return &r.clientCensus
}

func (r *report) keys() *keyspace.Census {
	if !r.hasKeys {
		r.keyCensus, r.hasKeys = r.client.Tx.Census(), true
	}
	return &r.keyCensus
}

// add writes a field whose value is a string or a whole number.
func (r *report) add(name string, value any) {
	r.write(name)
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		r.number(":", v.Int())
	case v.CanUint():
		r.number(":", int64(v.Uint()))
	default:
		r.word(":", value.(string))
	}
	r.endLine()
}

func (r *report) addDecimal(name string, value float64, places int) {
	r.write(name)
	r.decimal(":", value, places)
	r.endLine()
}

func (r *report) addSize(name string, size uint64) {
	r.add(name, size)
	r.word(name, "_human:")
	*r.text = memory.AppendSize(*r.text, size)
	r.endLine()
}

func (r *report) endLine() { r.write("\r\n") }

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
		return slices.ContainsFunc(args[1:], func(arg []byte) bool { return bytes.EqualFold(arg, []byte(word)) })
	}
	all, defaults := asked("all") || asked("everything"), len(args) == 1 || asked("default")
	r := report{text: newText(), client: c}
	for _, section := range infoSections {
		if all || defaults && section.isDefault || asked(section.title) {
			if len(*r.text) > 0 {
				r.endLine()
			}
			r.word("# ", section.title)
			r.endLine()
			section.write(c, &r)
		}
	}
	return answerText(c, r.text)
}

func resetStats(c *Client, _ [][]byte) error {
	c.server.clients.resetTotals()
	c.server.Guard.Failures.Store(0)
	c.server.Stats.ResetCommands()
	c.server.Stats.Reset(c.Tx.Census().Expired)
	return c.OK()
}
