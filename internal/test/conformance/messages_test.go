package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/test/seed"
)

// hear sends lines, and returns all that the server says up to the next quiet moment.
func hear(t *testing.T, c *resptest.Client, lines ...string) (heard []resptest.Reply) {
	t.Helper()
	c.Send(lines...)
	for range 2 { // Redis broadcasts only after it has answered a pipeline
		c.Send("PING quiet")
		for {
			reply, err := c.Conn.Receive()
			if err != nil {
				t.Fatal(err)
			}
			if text := reply.String(); text == `"quiet"` || text == `["pong" "quiet"]` {
				break
			}
			heard = append(heard, reply)
		}
	}
	return heard
}

// invalidated returns the keys that a reply invalidates, with "*" for all, or nil.
func invalidated(reply resptest.Reply) []string {
	if text := reply.String(); !strings.HasPrefix(text, `>["invalidate" `) && !strings.HasPrefix(text, `["message" "__redis__:invalidate" `) {
		return nil
	}
	if keys := reply.Elems[len(reply.Elems)-1]; !keys.Nil {
		return keys.Strings()
	}
	return []string{"*"}
}

// A hearing is what a client heard, less what Redis leaves open: how invalidations
// are grouped and placed, and the order of patterns.
type hearing struct{ Replies, Invalidated, Matched []string }

func sortOut(replies []resptest.Reply) (h hearing) {
	for _, reply := range replies {
		switch text := reply.String(); {
		case invalidated(reply) != nil:
			h.Invalidated = append(h.Invalidated, invalidated(reply)...)
		case strings.Contains(text, `["pmessage" `):
			h.Matched = append(h.Matched, text)
		default:
			h.Replies = append(h.Replies, text)
		}
	}
	slices.Sort(h.Invalidated)
	slices.Sort(h.Matched)
	h.Invalidated = slices.Compact(h.Invalidated)
	return h
}

// A party is clients of one server, who all listen whenever one speaks.
type party []*resptest.Client

func newParty(t *testing.T, s server, protocols ...resptest.Protocol) (p party) {
	for _, protocol := range protocols {
		p = append(p, resptest.Open(t, s.Addr(), protocol))
	}
	return p
}

func (p party) say(t *testing.T, speaker int, lines []string) []hearing {
	hearings := make([]hearing, len(p))
	hearings[speaker] = sortOut(hear(t, p[speaker], lines...))
	for i, c := range p {
		if i != speaker {
			hearings[i] = sortOut(hear(t, c))
		}
	}
	return hearings
}

// fill picks one of the templates, with a choice of names in place of each '#', and
// splits it into commands at each ';'.
func fill(random *rand.Rand, templates, names []string) []string {
	text := templates[random.IntN(len(templates))]
	for strings.Contains(text, "#") {
		text = strings.Replace(text, "#", names[random.IntN(len(names))], 1)
	}
	return strings.Split(text, ";")
}

func compareParties(t *testing.T, got, want party, speakers int, templates, names []string) {
	random := seed.Rand(t)
	for step := range 1200 {
		speaker, lines := random.IntN(speakers), fill(random, templates, names)
		if diff := cmp.Diff(want.say(t, speaker, lines), got.say(t, speaker, lines)); diff != "" {
			t.Fatalf("step %d, client %d sent %q (-Redis +rankd):\n%s", step, speaker, lines, diff)
		}
	}
}

func TestPubSubAgreesWithRedis(t *testing.T) {
	open := func(s server) party {
		return newParty(t, s, resptest.RESP2, resptest.RESP2, resptest.RESP3, resptest.RESP3)
	}
	compareParties(t, open(startRankd(t)), open(startRedis(t)), 4, []string{
		"SUBSCRIBE #", "SUBSCRIBE # #", "PSUBSCRIBE #", "SSUBSCRIBE #",
		"UNSUBSCRIBE # #", "PUNSUBSCRIBE # #", "SUNSUBSCRIBE # #", "RESET;HELLO 9",
		"PUBLISH # #", "PUBLISH # #;PUBLISH # #", "SPUBLISH # #", "MULTI;PUBLISH # #;EXEC",
		"PUBSUB NUMSUB # #", "PUBSUB SHARDNUMSUB #", "PUBSUB NUMPAT", "PUBSUB CHANNELS b", "PUBSUB SHARDCHANNELS b",
		"PING", "PING #", "ZCARD #",
	}, []string{"a", "ab", "b", "a*", "*", `""`})
}

func TestTrackingAgreesWithRedis(t *testing.T) {
	modes := []string{"ON", "ON NOLOOP", "ON OPTIN", "ON OPTOUT", "ON BCAST", "ON BCAST PREFIX a PREFIX c NOLOOP"}
	open := func(s server) party {
		p := newParty(t, s, append(slices.Repeat([]resptest.Protocol{resptest.RESP3}, len(modes)), resptest.RESP2, resptest.RESP2)...)
		for i, mode := range modes {
			p[i].Prepare("CLIENT TRACKING " + mode)
		}
		redirecting, listener := p[len(modes)], p[len(modes)+1]
		redirecting.Prepare("CLIENT TRACKING ON REDIRECT " + listener.Do("CLIENT", "ID").Text)
		listener.Prepare("SUBSCRIBE __redis__:invalidate")
		return p
	}
	compareParties(t, open(startRankd(t)), open(startRedis(t)), len(modes)+1, []string{
		"ZCARD #", "ZRANGE # 0 -1", "EXISTS # #", "ZUNION 2 # #", "TYPE #",
		"CLIENT CACHING YES;ZCARD #;ZCARD #", "CLIENT CACHING NO;ZCARD #;ZCARD #", "CLIENT CACHING YES;MULTI;ZCARD #;ZCARD #;EXEC",
		"ZINCRBY # 1 #", "ZADD # NX 1 #", "ZREM # #", "DEL # #", "RENAME # #", "ZUNIONSTORE # 2 # #", "ZPOPMIN #", "EXPIRE # 1000", "PERSIST #",
		"MULTI;ZINCRBY # 1 #;DEL #;EXEC",
	}, []string{"a", "ab", "b", "c", "a@x"})
}

func TestFlushInvalidatesEverything(t *testing.T) {
	s := startRankd(t)
	c, writer := resptest.Open(t, s.Addr(), resptest.RESP3), connect(t, s)
	c.Prepare("ZADD k 1 m", "CLIENT TRACKING ON", "ZCARD k")
	writer.Prepare("FLUSHDB")
	c.Expect(`>["invalidate" _]`)
	c.Check("PING", "+PONG")
}

func TestBrokenRedirectIsReported(t *testing.T) {
	s := startRankd(t)
	c, listener := resptest.Open(t, s.Addr(), resptest.RESP3), connect(t, s)
	id := listener.Do("CLIENT", "ID").Text
	c.Prepare("CLIENT TRACKING ON REDIRECT "+id, "ZCARD k", "CLIENT KILL ID "+id, "ZADD k 1 m")
	c.Expect(`>["tracking-redir-broken" :` + id + `]`)
	c.Check("CLIENT TRACKINGINFO", `%["flags" ~["on" "broken_redirect"] "redirect" :`+id+` "prefixes" []]`)
}

func TestMessagesReachABlockedClient(t *testing.T) {
	s := startRankd(t)
	c, other := resptest.Open(t, s.Addr(), resptest.RESP3), connect(t, s)
	c.Send("SUBSCRIBE news", "BZPOPMIN queue 0")
	c.Expect(`>["subscribe" "news" :1]`)
	other.Check("PUBLISH news hello", ":1")
	c.Expect(`>["message" "news" "hello"]`)
	other.Prepare("ZADD queue 1 job")
	c.Expect(`["queue" "job" ,1]`)
}

func TestStalledSubscriberIsCutOffAndDelaysNobody(t *testing.T) {
	if testing.Short() {
		t.Skip("fills a socket")
	}
	s := startRankd(t)
	stalled, attentive, publisher := connect(t, s), connect(t, s), connect(t, s)
	stalled.Prepare("SUBSCRIBE news")
	attentive.Prepare("SUBSCRIBE news")
	const megabyte, limit = 1 << 20, 32
	padding := strings.Repeat("x", megabyte)
	for n := 0; ; n++ {
		message := fmt.Sprint(n, padding)
		receivers := publisher.Do("PUBLISH", "news", message).Text
		if got, err := attentive.Conn.Receive(); err != nil || got.Elems[2].Text != message {
			t.Fatalf("message %d did not arrive whole: %v", n, err)
		}
		switch {
		case receivers == "1" && n < limit:
			t.Fatalf("cut off after only %d MiB", n)
		case receivers == "1":
			return
		case n > 4*limit: // the kernel holds some too
			t.Fatalf("still subscribed after %d MiB", n)
		}
	}
}
