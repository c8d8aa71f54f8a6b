package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A row is one line of the table. Rows that share an id are picked together.
type row struct {
	id        string
	title     string
	unit      unit
	target    target
	measure   measure
	onRequest bool // too slow to run unless picked
	rankdOnly bool
	headline  string // its label in the chart, if it is in it
	without   string // a peer that cannot do the work
}

// A measure takes one sample of the rig's contender.
type measure func(context.Context, *rig) (sample, error)

// versus is for work that rankd and the peers go about differently.
func versus(own, peers measure) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		if r.name == rankd {
			return own(ctx, r)
		}
		return peers(ctx, r)
	}
}

// allRows are measured in this order. Those that only read come ahead of one
// that writes to the same dataset where they can, to share a loaded server.
var allRows = []row{
	throughputRow("1", "ZINCRBY by a random amount", incrementRandom, 6).charted("ZINCRBY"),
	throughputRow("2", "ZINCRBY by 1, tied scores, skewed members", incrementSkewed, 3.5),
	throughputRow("2", "ZADD of new members", addNew, 3.5),
	throughputRow("2", "ZADD XX GT", raiseExisting, 3.5),
	throughputRow("3", "ZREVRANK", readRank, 7).charted("ZREVRANK"),
	throughputRow("4", "ZSCORE", readScore, 2.5).charted("ZSCORE"),
	throughputRow("5", "ZREVRANGE of 100 WITHSCORES at the top", readTop, 2.5),
	throughputRow("5", "ZREVRANGE of 100 WITHSCORES at random depths", readDeep, 2.5).charted("A page of 100, at any depth"),
	throughputRow("6", "ZREVRANK", readRank.unpipelined(), 1.35),
	throughputRow("6", "ZREVRANGE of 100 WITHSCORES at the top", readTop.unpipelined(), 1.2),
	throughputRow("6", "ZREVRANGE of 100 WITHSCORES at random depths", readDeep.unpipelined(), 1.2),
	throughputRow("6", "ZINCRBY by a random amount", incrementRandom.unpipelined(), 1.6).charted("ZINCRBY, no pipeline"),
	{
		id: "7", headline: "ZUNIONSTORE of a week", title: "ZUNIONSTORE of 7 × 200k members out of 1M",
		unit: inSeconds, target: atLeast(10, speedup), measure: unionTime,
	},
	{
		id: "8", title: "Another client's longest wait during that union",
		unit: inSeconds, target: atMost(1.0/20, shareOfLeast), measure: waitDuringUnion,
	},
	{
		id: "9", title: "Resident memory per member, after loading",
		unit: inBytes, target: atMost(0.6, shareOfLeast), measure: memoryLoaded,
	},
	{
		id: "9", title: "Resident memory per member, after 5M updates",
		unit: inBytes, target: atMost(0.6, shareOfLeast), measure: memoryUpdated,
	},
	{
		id: "10", title: "Resident memory per key, 200k sorted sets of 5",
		unit: inBytes, target: atMost(1, shareOfLeast), measure: memoryPerPost(timedLikes),
	},
	{
		id: "10", title: "Resident memory per key, 200k plain sets of 5",
		unit: inBytes, target: atMost(1, shareOfLeast), measure: memoryPerPost(plainLikes),
	},
	{
		id: "11", headline: "ZINCRBY, every write synced", title: "Row 1 with every write synced",
		unit: perSecond, target: atLeast(4.5, rate), measure: syncedIncrements,
	},
	{
		id: "11", title: "The same, against peers with no persistence",
		unit: perSecond, target: atLeast(1, rate), measure: versus(syncedIncrements, incrementRandom.measure),
	},
	{
		id: "12", title: "Row 1 with every write synced, no pipeline",
		unit: perSecond, target: atLeast(1.4, rate), measure: syncedIncrementsUnpipelined,
	},
	{
		id: "13", title: "Start to first answer, from a snapshot of 2.4M members",
		unit: inSeconds, target: atLeast(5, speedup), measure: startTime,
	},
	{
		id: "14", title: "A writer's longest wait while 10M members are snapshotted, syncing every second",
		unit: inSeconds, target: atMost(1, shareOfLeast), measure: waitDuringSnapshot("everysec", reading),
	},
	{
		id: "14", title: "The same, with every write synced",
		unit: inSeconds, target: atMost(1, shareOfLeast), measure: waitDuringSnapshot("always", writing),
	},
	{
		id: "15", headline: "One event into five rankings", title: "One event into all, day, week, month and 7d, pipeline 32",
		unit: perSecond, target: atLeast(6, throughput), measure: versus(eventsByBoard, eventsByKeys),
	},
	{
		id: "16", title: "A client's longest wait as a 7d board of 1M members passes midnight",
		unit: inSeconds, target: asRow16, measure: versus(waitAcrossMidnight, sharedWaitForUnion),
	},
	{
		id: "17", title: "Resident memory per member of row 15's five rankings",
		unit: inBytes, target: atMost(0.5, shareOfLeast), measure: versus(memoryPerActive(fiveViews), memoryPerActive(fiveKeys)),
	},
	{
		id: "19", title: "Row 1 in process, two cores on two keys against one core",
		unit: asFactor, target: atLeast(1.7, ownFigure), measure: writesToTwoKeys.speedup, rankdOnly: true,
	},
	{
		id: "26", title: "Row 3 in process, two cores on one key against one core",
		unit: asFactor, target: atLeast(1.7, ownFigure), measure: readsOfOneKey.speedup, rankdOnly: true,
	},
	{
		id: "26", title: "The same for RANK.AROUND of 3 on a board",
		unit: asFactor, target: atLeast(1.7, ownFigure), measure: readsOfOneView.speedup, rankdOnly: true,
	},
	{
		id: "27", title: "Row 1 on a set of three, every write synced by two",
		unit: perSecond, target: atLeast(3, rate), measure: replicatedIncrements(32, 1_000_000),
	},
	{
		id: "27", title: "The same, no pipeline",
		unit: perSecond, target: atLeast(1.5, rate), measure: replicatedIncrements(1, 100_000),
	},
	{
		id: "28", title: "ZREVRANK on a set's leader, against one rankd, pipeline 32",
		unit: asFactor, target: atLeast(0.9, ownFigure), measure: leaderReads(readRank), rankdOnly: true,
	},
	{
		id: "28", title: "The same, no pipeline",
		unit: asFactor, target: atLeast(0.9, ownFigure), measure: leaderReads(readRank.unpipelined()), rankdOnly: true,
	},
	{
		id: "29", title: "Gap in acknowledged writes, in 19 of 20 trials, when the leader is killed",
		unit: inSeconds, target: within(2 * time.Second), measure: failoverGap(syscall.SIGKILL), rankdOnly: true,
	},
	{
		id: "29", title: "The same, when it is stopped by SIGTERM",
		unit: inSeconds, target: within(100 * time.Millisecond), measure: failoverGap(syscall.SIGTERM), rankdOnly: true,
	},
	{
		id: "30", title: "A script of ZINCRBY, ZREVRANK and EXPIRE, pipeline 32",
		unit: perSecond, target: atLeast(2, throughput), measure: rankByScript,
	},
	{
		id: "30", title: "A script that returns 1, pipeline 32",
		unit: perSecond, target: atLeast(1, throughput), measure: keylessScript("return 1", 1_000_000, 1),
	},
	{
		id: "30", title: "A script that only computes, on a table of 1,000 numbers",
		unit: perSecond, target: forScale(throughput), measure: keylessScript(computingScript, 5000, 389104),
	},
	{
		id: "connections", title: "Resident memory per connection, of 10,000 that have each run a command",
		unit: inBytes, target: atMost(1, shareOfLeast), measure: memoryPerConnection,
	},
	dashboardRow("CPU per command of row 1 with twenty dashboards open, against none", asFactor, atMost(1.05, ownFigure), dashboardCost),
	dashboardRow("The first page of 1M boards, with its leaders", inSeconds, asQuickPage, listFigure(func(f listFigures) float64 { return f.firstPage })),
	dashboardRow("The first page of a search of them by prefix", inSeconds, asQuickPage, listFigure(func(f listFigures) float64 { return f.byPrefix })),
	dashboardRow("A search of them by any part, to its end", inSeconds, forScale(shareOfLeast), listFigure(func(f listFigures) float64 { return f.byPart })),
	dashboardRow("CPU in each second of twenty dashboards open on their first page", inSeconds, within(50*time.Millisecond),
		listFigure(func(f listFigures) float64 { return f.cpu })),
	readsRow("RANK.TOP of 100, against ZREVRANGE", topScreen),
	readsRow("RANK.AROUND of 11, against ZREVRANK and ZREVRANGE", aroundScreen),
	readsRow("RANK.AMONG of 10, against ten ZREVRANKs", amongScreen),
	readsRow("RANK.GET, against ZREVRANK", getScreen),
	{
		id: "transfer", title: "rankd import of 1M rows, synced, against redis-cli --pipe with no persistence",
		unit: inSeconds, target: atMost(0.5, shareOfLeast), measure: versus(importing.time, pipeTime), without: string(peer.Valkey),
	},
	{
		id: "transfer", title: "rankd export of 1M members",
		unit: inSeconds, target: forScale(shareOfLeast), measure: exporting.time, rankdOnly: true,
	},
	peakRow("import", importing),
	peakRow("export", exporting),
	peakRow("migrate", migrating),
	levelRow("import", importing),
	levelRow("export", exporting),
	levelRow("migrate", migrating),
	growthRow("Memory per member", growth(memoryLoaded, valueOf), atMost(1+noise, ownFigure)),
	growthRow("CPU per ZREVRANK", costGrowth(readRank), atMost(1, shareOfLeast)),
	growthRow("CPU per ZSCORE", costGrowth(readScore), atMost(1, shareOfLeast)),
	growthRow("CPU per ZINCRBY", costGrowth(incrementRandom), atMost(1, shareOfLeast)),
}

func throughputRow(id, title string, w workload, times float64) row {
	if w.pipeline > 1 {
		title += fmt.Sprintf(", pipeline %d", w.pipeline)
	} else {
		title += ", no pipeline"
	}
	return row{id: id, title: title, unit: perSecond, target: atLeast(times, throughput), measure: w.measure}
}

func (r row) charted(label string) row {
	r.headline = label
	return r
}

func readsRow(title string, s screen) row {
	return row{id: "reads", title: "CPU per " + title, unit: asFactor, target: atMost(2, ownFigure), measure: s.measure, rankdOnly: true}
}

func growthRow(title string, m measure, t target) row {
	return row{id: "growth", title: title + ", 10M members against 1M", unit: asFactor, target: t, measure: m, onRequest: true}
}

// pick returns the rows with the given ids, in table order. No ids mean every
// row that runs by default.
func pick(rows []row, ids []string) ([]row, error) {
	var known []string
	var picked []row
	for _, r := range rows {
		known = append(known, r.id)
		if slices.Contains(ids, r.id) || len(ids) == 0 && !r.onRequest {
			picked = append(picked, r)
		}
	}
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fmt.Errorf("no row %q: the rows are %v", id, slices.Compact(known))
		}
	}
	return picked, nil
}
