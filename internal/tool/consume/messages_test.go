package consume

import (
	"fmt"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/tool/transfer"
)

const day = 24 * time.Hour

func TestObjectsAndRowsCountOnceOverRuns(t *testing.T) {
	s := newSite(t, 3)
	s.produce(`{"member":"ann","score":5,"meta":"Ann"}`, "bob,3", `{"user":"ann","points":2,"id":"e"}`, "cat\t1\n")
	s.drains("b", Tally{Applied: 4})
	s.drains("b", Tally{})
	s.produce(`{"member":"ann","score":2,"id":"e"}`, "bob;1")
	s.drains("b", Tally{Applied: 1, Ignored: 1})
	s.holds("b", "ann 7 bob 4 cat 1")
	s.mentions(s.Do("RANK.META", "b", "ann").Text, "Ann")

	s.Prepare("COPY b twin")
	s.drains("twin", Tally{})
}

func TestBadMessagesAreReportedAndSkipped(t *testing.T) {
	s := newSite(t, 2)
	s.produce("ann,9007199254740992", "bob,many", "ann,1", "", `{"member":"cat","score":1,"time":"2200-01-01"}`,
		`{"member":"cat","score":1,"time":"1971-01-01"}`, "cat,inf", "cat,2")
	s.drains("b", Tally{Applied: 2, Bad: 6})
	s.mentions(s.log.String(), `partition 1, offset 0: the score "many"`, "partition 0, offset 1: that would take a score past",
		"partition 1, offset 1: the message is empty", "partition 0, offset 2: AT 2200", "partition 1, offset 2: ", "partition 0, offset 3: ")
	s.drains("b", Tally{})
}

func TestLateMessagesAreCountedOrCorrected(t *testing.T) {
	s := newSite(t, 1)
	for _, key := range []string{"plain", "corrected"} {
		s.Prepare("RANK.CREATE "+key+" PERIOD day KEEP 5 PERIOD all LATE 1h", "RANK.CREATE "+key+":days PERIOD day KEEP 5 LATE 1h")
	}
	now := s.server.Now()
	s.produceAt(now.Add(-3*day), 0, "ann,1")
	s.produceAt(now.Add(-30*day), 0, "bob,2")
	s.produceAt(now.Add(-3*day), 0, fmt.Sprintf(`{"member":"cat","score":4,"time":%d}`, now.UnixMilli()))

	s.drains("plain", Tally{Applied: 2, Late: 1})
	s.mentions(s.log.String(), "partition 0, offset 0: its period is sealed, final or past KEEP")
	s.holds("plain@day-3", "")
	s.holds("plain@all", "cat 4 bob 2 ann 1")
	s.drains("plain:days", Tally{Applied: 1, Final: 2})

	s.options.Feed.Correct = true
	s.drains("corrected", Tally{Applied: 2, Corrected: 1})
	s.holds("corrected@day-3", "ann 1")
	s.holds("corrected@all", "cat 4 bob 2 ann 1")
	s.drains("corrected:days", Tally{Applied: 1, Corrected: 1, Final: 1})
}

func TestGroupsTiebreaksDetailsAndVotes(t *testing.T) {
	s := newSite(t, 1)
	s.Prepare("RANK.CREATE laps PERIOD all MODE best TIES tiebreak GROUP country")
	s.produce(`{"member":"cat","score":1,"fan":"x"}`, `{"member":"ann","score":5,"land":"NZ","moves":9,"fan":"x","meta":"Ann"}`,
		`{"member":"bob","score":5,"land":"NZ","moves":3,"replay":"r1","fan":"x"}`, `{"member":"ann","score":0,"fan":"y"}`)
	s.options.Feed.Columns = rowfile.Options{In: []string{"country=land"}, Tiebreak: "moves", Detail: "replay", Time: "tmie"}
	s.drains("laps", Tally{Applied: 4})
	s.holds("laps@all/country:NZ", "bob 5 ann 5")
	s.mentions(s.Do("RANK.TOP", "laps", "1", "WITHDETAIL").String(), "r1")
	s.mentions(s.log.String(), `no object has the key "tmie"`)

	s.options.Feed.Columns = rowfile.Options{Voter: "fan"}
	s.Prepare("RANK.BAN b cat")
	s.drains("b", Tally{Applied: 3, Ignored: 1})
	s.holds("b", "ann 2 bob 1")
	s.mentions(s.Do("RANK.META", "b", "ann").Text, "Ann")
}

func TestPlainSetsFollowTheirRule(t *testing.T) {
	s := newSite(t, 1)
	s.produce("ann,7", "ann,3", "bob,1")
	for want, c := range map[string]struct {
		rule    transfer.ScoreRule
		ignored int
	}{
		"ann 3 bob 1":  {},
		"ann 7 bob 1":  {transfer.ScoreRule{GT: true}, 1},
		"ann 3":        {transfer.ScoreRule{LT: true, XX: true}, 2},
		"ann 15 bob 1": {transfer.ScoreRule{Incr: true}, 0},
	} {
		s.Prepare("DEL z z:offsets", "ZADD z 5 ann")
		s.options.Feed.ScoreRule = c.rule
		s.drains("z", Tally{Applied: 3 - c.ignored, Ignored: c.ignored})
		s.drains("z", Tally{})
		s.holds("z", want)
	}
}

func TestBadOptionsChangeNothing(t *testing.T) {
	s := newSite(t, 1)
	s.Prepare("RANK.CREATE best MODE best", "SET text 1", "SET taken:offsets 1", "HSET odd:offsets points 12")
	s.produce("ann,1")
	good := s.options
	for _, c := range []struct {
		key, phrase string
		change      func(*Options)
	}{
		{"missing", "there is no board", func(*Options) {}},
		{"text", "holds a string", func(*Options) {}},
		{"b@day", "whole board", func(*Options) {}},
		{"taken", "taken:offsets", func(o *Options) { o.Feed.Plain = true }},
		{"odd", "are not a topic's ID", func(*Options) {}},
		{"b", "for plain sorted sets", func(o *Options) { o.Feed.Incr = true }},
		{"z", "cannot go with", func(o *Options) { o.Feed.Incr, o.Feed.GT = true, true }},
		{"z", "--correct is for a board", func(o *Options) { o.Feed.Plain, o.Feed.Correct = true, true }},
		{"best", "MODE sum", func(o *Options) { o.Feed.Correct = true }},
		{"b", "--in", func(o *Options) { o.Feed.Columns.In = []string{"guild=g"} }},
		{"b", "--header", func(o *Options) { o.Feed.Columns.Header = true }},
		{"b", "--from", func(o *Options) { o.From = "yesterday" }},
		{"b", "in the future", func(o *Options) { o.From = time.Now().Add(day).Format(time.RFC3339) }},
		{"z", "--id is for a board", func(o *Options) { o.Feed.Incr, o.Feed.Columns.ID = true, "id" }},
		{"b", `no topic "pionts"`, func(o *Options) { o.Topic = "pionts" }},
		{"b", "RANKD_KAFKA_PASSWORD", func(o *Options) { o.Kafka.SASL = "plain" }},
	} {
		s.options = good
		c.change(&s.options)
		s.refuses(c.key, c.phrase)
	}
	s.Check("DBSIZE", ":5")
	s.options = good
	s.drains("b", Tally{Applied: 1})
}
