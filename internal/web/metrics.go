package web

import (
	"net/http"
	"runtime"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/server/process"
	"github.com/rankd/rankd/internal/server/pubsub"
	"github.com/rankd/rankd/internal/server/stats"
)

// metrics has a registry of its own, because a program may run many servers and have
// metrics besides. Everything is read at the scrape from what INFO reads.
func (s *Server) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		m := scrape(out)
		m.process(s.rankd)
		m.commands(s.rankd.Stats)
		m.clients(s.rankd)
		m.keys(s.rankd)
		m.persistence(s.rankd)
		m.replicaSet(s.rankd)
	}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

// A scrape takes metrics. The value of a label is never a user's text.
type scrape chan<- prometheus.Metric

func describe(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc("rankd_"+name, help, nil, labels)
}

func (m scrape) gauge(name, help string, value float64, labels prometheus.Labels) {
	m <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.GaugeValue, value)
}

func (m scrape) counter(name, help string, value float64, labels prometheus.Labels) {
	m <- prometheus.MustNewConstMetric(describe(name+"_total", help, labels), prometheus.CounterValue, value)
}

func (m scrape) flag(name, help string, isSet bool) {
	m.gauge(name, help, float64(command.One(isSet)), nil)
}

func (m scrape) process(rankd *server.Server) {
	m.gauge("build_info", "Always 1, with the versions as labels.", 1, prometheus.Labels{"version": process.Version(), "go_version": runtime.Version()})
	m.gauge("start_time_seconds", "When the server started, in Unix time.", float64(rankd.Started.Unix()), nil)
	usage, _ := rankd.Stats.MeasureMemory()
	m.gauge("memory_heap_bytes", "The process's heap, with its garbage.", float64(usage.Heap), nil)
	m.gauge("memory_live_bytes", "The heap that the latest collection found in use.", float64(usage.Live), nil)
	m.gauge("memory_limit_bytes", "The setting maxmemory, or 0 for none.", float64(rankd.Tunables.MaxMemory.Load()), nil)
	m.counter("gc_cycles", "Garbage collections.", float64(usage.Collections), nil)
	if resident, err := process.ResidentMemory(); err == nil {
		m.gauge("memory_resident_bytes", "The process's resident memory.", float64(resident), nil)
	}
	if user, system, err := process.ProcessorTime(); err == nil {
		m.counter("cpu_seconds", "The process's processor time.", user+system, nil)
	}
}

func (m scrape) commands(commands *stats.Stats) {
	for _, usage := range commands.CommandStats() {
		labels := prometheus.Labels{"command": usage.Name}
		m.counter("commands", "Commands run.", float64(usage.Calls), labels)
		m.counter("commands_failed", "Commands that ran and answered an error.", float64(usage.Failed), labels)
		m.counter("commands_rejected", "Commands refused before they ran.", float64(usage.Rejected), labels)
		m.counter("commands_seconds", "Time spent running commands.", usage.Time.Seconds(), labels)
	}

	latencies, buckets, within := commands.Latencies(), map[float64]uint64{}, uint64(0)
	for i, n := range latencies.Counts[:len(latencies.Counts)-1] {
		within += uint64(n)
		buckets[stats.LatencyBound(i).Seconds()] = within
	}
	m <- prometheus.MustNewConstHistogram(
		describe("command_duration_seconds", "How long commands ran, with waits for locks but not for the disk or the network.", nil),
		uint64(latencies.Calls()), latencies.Total.Seconds(), buckets)
}

func (m scrape) clients(rankd *server.Server) {
	c := rankd.ClientCensus()
	m.gauge("clients", "RESP clients connected.", float64(c.Clients), nil)
	m.gauge("clients_limit", "The setting maxclients.", float64(rankd.Tunables.MaxClients.Load()), nil)
	m.gauge("clients_blocked", "Clients waiting in a blocking command.", float64(c.Blocked), nil)
	m.gauge("clients_buffer_bytes", "Clients' input, output and open transactions.", float64(c.BufferBytes), nil)
	m.counter("connections", "RESP connections accepted.", float64(c.Connections), nil)
	m.counter("connections_rejected", "Connections turned away at maxclients.", float64(c.Rejected), nil)
	m.counter("connections_cut_off", "Connections closed for passing a limit.", float64(c.CutOff), nil)
	m.counter("auth_failures", "Wrong passwords, over RESP and HTTP.", float64(c.AuthFailures), nil)
	m.counter("network_received_bytes", "Bytes from RESP clients.", float64(c.Received), nil)
	m.counter("network_sent_bytes", "Bytes to RESP clients.", float64(c.Sent), nil)

	m.gauge("pubsub_clients", "Clients with a subscription.", float64(c.Subscribed), nil)
	for kind, label := range map[pubsub.Kind]string{pubsub.Channel: "channel", pubsub.Pattern: "pattern", pubsub.ShardChannel: "shard_channel"} {
		m.gauge("pubsub_topics", "Channels and patterns with a subscriber.", float64(c.Topics[kind]), prometheus.Labels{"kind": label})
	}
	m.gauge("tracking_clients", "Clients with tracking on.", float64(c.Tracking), nil)
	m.gauge("tracking_keys", "Keys tracked, once for each client.", float64(c.TrackedKeys), nil)
	m.gauge("tracking_prefixes", "Prefixes tracked, once for each client.", float64(c.TrackedPrefixes), nil)
}

func (m scrape) keys(rankd *server.Server) {
	census := rankd.State.Census()
	for db, keys := range census.Keys {
		if keys > 0 || db == 0 {
			labels := prometheus.Labels{"db": strconv.Itoa(db)}
			m.gauge("keys", "Keys. A board is one.", float64(keys), labels)
			m.gauge("keys_expiring", "Keys with a deadline.", float64(census.Expiring[db]), labels)
		}
	}
	jumps, hiddenMemory := rankd.Timekeeper.Jumps()
	m.counter("clock_jumps", "Times that the clock has gained over an hour, downtime included.", float64(jumps), nil)
	m.gauge("clock_jump_hidden_bytes", "About how much boards keep in case a jump proves false.", float64(hiddenMemory), nil)
	m.counter("keys_expired", "Keys removed at their deadlines.", float64(rankd.Stats.ExpiredSinceReset(census.Expired)), nil)
}

func (m scrape) persistence(rankd *server.Server) {
	status, keepsFiles := rankd.Persistence()
	m.flag("persistence_enabled", "Whether the server keeps files.", keepsFiles)
	if !keepsFiles {
		return
	}
	m.gauge("log_bytes", "The log since the latest snapshot.", float64(status.LogSize), nil)
	m.flag("log_full", "Whether writes are refused for want of disk.", status.IsFull)
	m.counter("snapshots", "Snapshots written.", float64(status.Saves), nil)
	m.flag("snapshot_in_progress", "Whether a snapshot is being written.", status.IsSaving)
	m.flag("snapshot_failed", "Whether the latest attempt at a snapshot failed.", status.LastError != nil)
	m.gauge("snapshot_bytes", "The size of the latest snapshot.", float64(status.SnapshotSize), nil)
	m.gauge("snapshot_duration_seconds", "How long the latest snapshot took.", status.LastDuration.Seconds(), nil)
	m.gauge("snapshot_time_seconds", "When the latest snapshot was taken, or else the server started, in Unix time.", float64(status.SavedAt.Unix()), nil)
}

func (m scrape) replicaSet(rankd *server.Server) {
	if rankd.Replica() == nil {
		return
	}
	status := rankd.Replica().Status()
	m.flag("replica_is_leader", "Whether the node serves as the leader.", status.Term != nil)
	m.flag("replica_has_leader", "Whether the node has had recent word from a leader, or is one.", status.Leader != "")
	m.flag("replica_serving", "Whether the node answers reads.", status.Refusal == nil)
	m.gauge("replica_term", "The Raft term, which rises with each election.", float64(status.RaftTerm), nil)
	m.gauge("replica_applied_index", "The latest entry of the log that the node has applied.", float64(status.Applied), nil)
	voters := 0
	for _, member := range status.Members {
		voters += command.One(member.Suffrage != replica.Learner)
		if status.Term == nil || member.ID == status.ID {
			continue
		}
		// A member and its replacement share an address for a while.
		labels := prometheus.Labels{"addr": member.Addr, "id": replica.FormatID(member.ID)}
		m.gauge("replica_follower_up", "Whether the leader has had recent word from a follower.", float64(command.One(member.IsResponsive)), labels)
		m.gauge("replica_follower_lag_entries", "Committed entries that a follower has yet to sync.", float64(member.Lag), labels)
	}
	m.gauge("replica_voters", "Members that vote.", float64(voters), nil)
}
