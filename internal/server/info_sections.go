package server

import (
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/server/process"
	"github.com/rankd/rankd/internal/server/pubsub"
)

var processID = os.Getpid()

func reportServer(c *Client, r *report) {
	uptime := time.Since(c.server.Started)
	r.add("redis_version", RedisVersion)
	r.add("server_name", "rankd")
	r.add("rankd_version", process.Version())
	r.add("redis_mode", "standalone")
	r.add("os", runtime.GOOS+" "+runtime.GOARCH)
	r.add("arch_bits", strconv.IntSize)
	r.add("go_version", runtime.Version())
	r.add("process_id", processID)
	r.add("run_id", c.server.runID)
	r.add("tcp_port", c.server.ports.addr.Port)
	r.add("server_time_usec", c.server.Now().UnixMicro())
	r.add("uptime_in_seconds", int64(uptime.Seconds()))
	r.add("uptime_in_days", int64(uptime.Hours()/24))
	r.add("goroutines", runtime.NumGoroutine())
}

func reportClients(c *Client, r *report) {
	census := r.clients()
	r.add("connected_clients", census.Clients)
	r.add("maxclients", c.server.Tunables.MaxClients.Load())
	r.add("blocked_clients", census.Blocked)
	r.add("tracking_clients", census.Tracking)
	r.add("pubsub_clients", census.Subscribed)
	r.add("watching_clients", census.Watching)
}

func reportMemory(c *Client, r *report) {
	usage, peak := c.server.Stats.MeasureMemory()
	r.addSize("used_memory", usage.Heap)
	r.addSize("used_memory_live", usage.Live)
	r.addSize("used_memory_peak", peak)
	held, waiting := c.Budget.Usage()
	r.add("mem_long_reads", held)
	r.add("long_reads_waiting", waiting)
	scripts, _ := c.server.runner.engine.Cache.Counts()
	r.add("number_of_cached_scripts", scripts)
	if resident, err := process.ResidentMemory(); err == nil {
		r.addSize("used_memory_rss", resident)
		r.addDecimal("mem_fragmentation_ratio", float64(resident)/float64(usage.Heap), 2)
	}
	r.addSize("maxmemory", uint64(c.server.Tunables.MaxMemory.Load()))
	r.add("maxmemory_policy", "noeviction")
	r.add("mem_clients_normal", r.clients().BufferBytes)
	r.add("mem_allocator", "go")
	r.add("gc_cycles", usage.Collections)
}

func reportStats(c *Client, r *report) {
	stats, census := c.server.Stats, r.clients()
	r.add("total_connections_received", census.Connections)
	r.add("total_commands_processed", stats.Commands.Load())
	r.add("instantaneous_ops_per_sec", stats.CommandsPerSecond())
	r.add("total_net_input_bytes", census.Received)
	r.add("total_net_output_bytes", census.Sent)
	r.add("rejected_connections", census.Rejected)
	r.add("expired_keys", stats.ExpiredSinceReset(r.keys().Expired))
	r.add("evicted_keys", 0)
	r.add("pubsub_channels", census.Topics[pubsub.Channel])
	r.add("pubsub_patterns", census.Topics[pubsub.Pattern])
	r.add("pubsubshard_channels", census.Topics[pubsub.ShardChannel])
	r.add("tracking_total_items", census.TrackedKeys)
	r.add("tracking_total_prefixes", census.TrackedPrefixes)
	_, evicted := c.server.runner.engine.Cache.Counts()
	r.add("evicted_scripts", evicted)
	jumps, hiddenMemory := c.server.Timekeeper.Jumps()
	r.add("clock_jumps", jumps)
	r.add("clock_jump_hidden_memory", hiddenMemory)
	r.add("clients_cut_off", census.CutOff)
	r.add("acl_access_denied_auth", census.AuthFailures)
}

func reportCPU(_ *Client, r *report) {
	if user, system, err := process.ProcessorTime(); err == nil {
		r.addDecimal("used_cpu_sys", system, 6)
		r.addDecimal("used_cpu_user", user, 6)
	}
}

func reportCommands(c *Client, r *report) {
	for _, stat := range c.server.Stats.CommandStats() {
		perCall := float64(stat.Time) / float64(time.Microsecond) / float64(max(stat.Calls, 1))
		r.word("cmdstat_", stat.Name)
		r.number(":calls=", stat.Calls)
		r.number(",usec=", stat.Time.Microseconds())
		r.decimal(",usec_per_call=", perCall, 2)
		r.number(",rejected_calls=", stat.Rejected)
		r.number(",failed_calls=", stat.Failed)
		r.endLine()
	}
}

func reportKeyspace(_ *Client, r *report) {
	census := r.keys()
	for db, keys := range census.Keys {
		if keys > 0 { // to Redis's tools, an avg_ttl of 0 means no estimate
			r.number("db", int64(db))
			r.number(":keys=", int64(keys))
			r.number(",expires=", int64(census.Expiring[db]))
			r.number(",avg_ttl=", 0)
			r.endLine()
		}
	}
}
