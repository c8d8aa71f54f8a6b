package main

import "time"

// asRow16 is the target of a wait, against that of a peer's client in row 16.
var asRow16 = atMost(1.0/50, shareOfLeast)

// boardRows are what boards cost when they are many, old or being changed.
var boardRows = []row{
	{
		id: "20", title: "Resident memory per default board of 10 members, of 20,000, against four plain keys",
		unit: inBytes, target: atMost(1.25, shareOfLeast), measure: versus(memoryPerBoard(smallBoards), memoryPerBoard(smallKeys)),
	},
	{
		id: "21", title: "Resident memory per remembered ID of 36 bytes",
		unit: inBytes, target: upTo(24, inBytes), measure: memoryPerID, rankdOnly: true,
	},
	{
		id: "22", title: "Resident memory per member of a closed period",
		unit: inBytes, target: upTo(20, inBytes), measure: memoryPerClosedMember, rankdOnly: true,
	},
	{
		id: "23", title: "CPU in a minute of 20,000 idle ROLLING 60m boards, less that of 2,000",
		unit: inSeconds, target: within(20 * time.Millisecond), measure: idleGrowth(cpuOf), rankdOnly: true,
	},
	{
		id: "23", title: "Log in that minute, less that of 2,000",
		unit: inBytes, target: upTo(1000, inBytes), measure: idleGrowth(valueOf), rankdOnly: true,
	},
	{
		id: "24", title: "Peak memory over rest as 60 clients read a range of 7 × 200k, in copies of the range",
		unit: asFactor, target: atMost(2, ownFigure), measure: rangePeak, rankdOnly: true,
	},
	{
		id: "24", title: "CPU per repeated read of that range, against a period's",
		unit: asFactor, target: atMost(2, ownFigure), measure: rangeReadCost, rankdOnly: true,
	},
	waitRow("25", "RANK.ALTER adds a week and a window to a board of 1M members", waitDuringAlter),
	waitRow("25", "RANK.REPLACE fills a period with 1M members", waitDuringReplace),
	waitRow("25", "a window of 1M members is first read after downtime", waitAfterDowntime),
	{
		id: "31", title: "One event into week and 7d with two dimensions, against ten ZINCRBYs in a script, pipeline 32",
		unit: perSecond, target: atLeast(4, throughput), measure: groupedEvents(0),
	},
	{
		id: "31", title: "The same, with the sums read after every 1,000 events",
		unit: perSecond, target: forScale(throughput), measure: groupedEvents(1000),
	},
	{
		id: "32", title: "Events a second by rankd consume, against rankd import of the same 1M events",
		unit: asFactor, target: atLeast(0.7, ownFigure), measure: consumeShare, rankdOnly: true,
	},
}

var groupRows = requested([]row{
	{
		id: "groups", title: "Resident memory per member in groups of five, against its period's",
		unit: asFactor, target: atMost(2, ownFigure), measure: groupMemory, rankdOnly: true,
	},
	{
		id: "groups", title: "CPU per RANK.TOP of 100 in a group, against a period's",
		unit: asFactor, target: atMost(1+noise, ownFigure), measure: groupReadCost, rankdOnly: true,
	},
	waitRow("groups", "a league week of 1M members closes", waitAcrossLeagueWeek),
	waitRow("groups", "one member of that board is hidden", waitDuringRemoval("RANK.HIDE", boardKey, member(0))),
	waitRow("groups", "one member of that board is merged", waitDuringRemoval("RANK.MERGE", boardKey, member(0), member(1))),
	waitRow("groups", "one member of that board is forgotten", waitDuringRemoval("RANK.FORGET", boardKey, member(0))),
})

func waitRow(id, event string, own measure) row {
	return row{id: id, title: "Another client's longest wait while " + event, unit: inSeconds, target: asRow16, measure: versus(own, sharedWaitForUnion)}
}

func requested(rows []row) []row {
	for i := range rows {
		rows[i].onRequest = true
	}
	return rows
}
