package servertest

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/command"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A scriptServer has a client that runs no long script.
type scriptServer struct {
	*rankd.Server
	*resptest.Client
	t *testing.T
}

func startScriptServer(t *testing.T, options rankd.Options) scriptServer {
	s := scriptServer{Server: must(rankd.Start(options)), t: t}
	t.Cleanup(func() { s.Close() })
	s.Client = s.open()
	return s
}

func (s scriptServer) open() *resptest.Client { return resptest.Open(s.t, s.Addr(), resptest.RESP2) }

// begin sends a script on a new connection.
func (s scriptServer) begin(script string) *resptest.Client {
	s.t.Helper()
	c := s.open()
	if err := c.Conn.Send(resptest.Command{"EVAL", script, "0"}); err != nil {
		s.t.Fatal(err)
	}
	return c
}

func (s scriptServer) awaitBusy() {
	s.t.Helper()
	failover.Eventually(s.t, "waiting for BUSY", func() error {
		if reply := s.Do("PING"); reply.Text != string(command.ErrBusy) {
			return fmt.Errorf("PING gives %v", reply)
		}
		return nil
	})
}

// awaitCall waits until a command has been called, as by a script.
func (s scriptServer) awaitCall(name string) {
	s.t.Helper()
	failover.Eventually(s.t, "waiting for "+name, func() error {
		if !strings.Contains(s.Do("INFO", "commandstats").Text, "cmdstat_"+name+":") {
			return fmt.Errorf("it has not been called")
		}
		return nil
	})
}

func expectNextError(t *testing.T, c *resptest.Client, phrase string) {
	t.Helper()
	if reply, err := c.Conn.Receive(); reply.Type != resptest.Error || !strings.Contains(reply.Text, phrase) {
		t.Errorf("got %.200v and %v, want an error that says %q", reply, err, phrase)
	}
}

func TestAnEndlessScriptCanBeKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real time limit")
	}
	for name, loop := range map[string]string{
		"a loop":           "while true do end",
		"caught errors":    "while true do pcall(function() while true do end end) end",
		"tail calls":       "local function f() return f() end f()",
		"commands":         "while true do redis.pcall('get', 'key') end",
		"a coroutine":      "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
		"a pattern":        "string.find(string.rep('a', 60), string.rep('a*', 30) .. 'b')",
		"shifting a table": "table.insert({}, -2^31, 1)",
		"long comparisons": "local a, b = string.rep('x', 1e5), string.rep('x', 1e5) while a <= b do end",
	} {
		t.Run(name, func(t *testing.T) {
			s := startScriptServer(t, rankd.Options{})
			s.Prepare("CONFIG SET busy-reply-threshold 10", "SET key 1")
			looper := s.begin("redis.call('get', 'key') " + loop)
			s.awaitBusy()
			s.Check("SCRIPT KILL", "+OK")
			expectNextError(t, looper, "Script killed by user with SCRIPT KILL")
			s.Check("INCR key", ":2")
			s.Check("EVAL return(1) 0", ":1")
		})
	}
}

func TestALongScriptHoldsUpOnlyItsKeysAndOtherScripts(t *testing.T) {
	s := startScriptServer(t, rankd.Options{Dir: t.TempDir(), SyncEverySecond: true})
	s.Prepare("CONFIG SET busy-reply-threshold 0")
	mover := s.open()
	mover.Send("BLMOVE jobs held LEFT LEFT 0")
	looper := s.begin("redis.call('llen', 'held') while true do end")
	s.awaitCall("llen")

	waiters := []*resptest.Client{s.open(), s.open(), s.open(), s.open()}
	for i, line := range []string{"LLEN held", "EVAL return(1) 0", "DBSIZE", "SAVE"} {
		waiters[i].Send(line)
	}
	for i := range 500 { // which covers every stripe
		s.Check(fmt.Sprint("INCR other", i), ":1")
	}
	s.Prepare("RPUSH jobs a", "CONFIG SET busy-reply-threshold 1")
	for _, waiter := range waiters {
		expectNextError(t, waiter, "BUSY")
	}
	s.Check("SCRIPT KILL", "+OK")
	expectNextError(t, looper, "killed")
	if reply := must(mover.Conn.Receive()); reply.Text == string(command.ErrBusy) {
		s.Check("LRANGE jobs 0 -1", `["a"]`)
	} else {
		s.Check("LRANGE held 0 -1", `["a"]`)
	}
}

func TestAMoveWaitsForAScriptThatHasItsDestination(t *testing.T) {
	s := startScriptServer(t, rankd.Options{})
	s.Prepare("CONFIG SET busy-reply-threshold 0")
	mover := s.open()
	mover.Send("BLMOVE jobs held LEFT LEFT 0")
	failover.Eventually(t, "blocking", func() error {
		if s.Figure("blocked_clients") == 0 {
			return fmt.Errorf("nobody is blocked")
		}
		return nil
	})
	looper := s.begin("redis.call('llen', 'held') while true do end")
	s.awaitCall("llen")
	s.Prepare("RPUSH jobs a", "SCRIPT KILL")
	expectNextError(t, looper, "killed")
	mover.Expect(`"a"`)
	s.Check("LRANGE held 0 -1", `["a"]`)
}

func TestAStuckScriptThatHasWrittenLeavesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real time limit")
	}
	options := rankd.Options{Dir: t.TempDir()}
	s := startScriptServer(t, options)
	s.Prepare("CONFIG SET lua-time-limit 10", "SET key whole")
	s.begin("redis.call('set', 'key', 'half') while true do end")
	s.awaitBusy()
	s.Send("SCRIPT KILL", "SHUTDOWN", "SHUTDOWN NOSAVE")
	expectNextError(t, s.Client, "UNKILLABLE")
	expectNextError(t, s.Client, "BUSY")
	<-s.Done()
	if err := s.Close(); err != nil {
		t.Error(err)
	}
	startScriptServer(t, options).Check("GET key", `"whole"`)
}

func TestAGreedyScriptGetsAnError(t *testing.T) {
	if testing.Short() {
		t.Skip("large allocations")
	}
	for script, phrase := range map[string]string{
		"local function f() return 1 + f() end f()":                                              "stack overflow",
		"local function f(...) return 1 + f(1, ...) end f()":                                     "stack overflow",
		"local function f() string.gsub('a', '.', f) end f()":                                    "C stack overflow",
		"local t = setmetatable({}, {__index = function(t, k) return t[k + 1] end}) return t[1]": "C stack overflow",
		"return string.rep('x', 2^31 - 1)":                                                       "not enough memory",
		"local s = 'x' while true do s = s .. s end":                                             "not enough memory",
		"local s = string.rep('x', 1e4) return s:gsub('.', s)":                                   "not enough memory",
		"local t = {'x'} for i = 1, 40 do t = {t, t} end return cjson.encode(t)":                 "not enough memory",
		"local t = {'x'} for i = 1, 40 do t = {t, t} end return t":                               "reply may take at most",
		"local t = {} t[1] = t return t":                                                         "stack limit",
		"redis.call('sadd', 's', 'm') return redis.call('srandmember', 's', -1e12)":              "reply to a script may take",
		"local t = {} while true do t[#t + 1] = {} end":                                          "memory grew",
		"local f while true do local g = f f = function() return g end end":                      "memory grew",
		"while true do pcall(redis.call, 'rpush', 'list', string.rep('x', 1000)) end":            "memory grew",
		"local t = {} while true do t[#t + 1] = coroutine.create(function() end) end":            "coroutines",
		"return " + strings.Repeat("{", 100_000) + strings.Repeat("}", 100_000):                  "syntax levels",
		"return {" + strings.Repeat("1,", 100_000) + "}":                                         "at most 20000",
		"return '" + strings.Repeat("x", 1<<20) + "'":                                            "at most 1048576 bytes",
		"\n\nreturn +": "Error compiling script (new function): user_script:3: syntax error near '+'",
		"return string.find('a', string.rep('(', 33))":                                "too many captures",
		"return cmsgpack.unpack(string.rep('\\145', 1e5))":                            "nested",
		"local s = string.rep('a', 2e4) return string.find(s, string.rep('a?', 2e4))": "too complex",
		"cjson.decode_max_depth(1e9) return cjson.decode(string.rep('[', 1e6))":       "too many nested",
	} {
		t.Run(phrase, func(t *testing.T) {
			s := startScriptServer(t, rankd.Options{MaxMemory: 128 << 20})
			expectNextError(t, s.begin(script), phrase)
			s.Check("EVAL return(1) 0", ":1")
		})
	}
}

func TestGarbageDoesNotCountAgainstAScript(t *testing.T) {
	if testing.Short() {
		t.Skip("large allocations")
	}
	s := startScriptServer(t, rankd.Options{MaxMemory: 128 << 20})
	s.begin("local n = 0 for i = 1, 300 do n = n + #string.rep('x', 1e6) end local t = {} t[6e7] = 1 return n").Expect(":300000000")
}

func TestScriptsOverMaxMemory(t *testing.T) {
	s := startScriptServer(t, rankd.Options{})
	s.Prepare("SET key 1", "CONFIG SET maxmemory 1")
	expectNextError(t, s.begin("return redis.call('incr', 'key')"), "OOM")
	expectNextError(t, s.begin("#!lua\nreturn 1"), "OOM")
	s.begin("#!lua flags=no-writes\nreturn redis.call('get', 'key')").Expect(`"1"`)
	s.begin("#!lua flags=allow-oom\nreturn redis.call('incr', 'key')").Expect(":2")
	s.begin("redis.call('del', 'key') return redis.call('incr', 'key')").Expect(":1") // which must not stop halfway
}

func TestAScriptHasItsCallersRights(t *testing.T) {
	s := startScriptServer(t, rankd.Options{Password: "main", ReadOnlyPassword: "look", AdminPassword: "admin"})
	s.Send("EVAL return(1) 0")
	expectNextError(t, s.Client, "NOAUTH")
	s.Prepare("AUTH admin", "CONFIG SET busy-reply-threshold 10", "AUTH main", "EVAL return(redis.call('set','key',1)) 0")
	s.Send("EVAL redis.call('flushall') 0", "AUTH look", "EVAL redis.call('del','key') 0", "EVAL redis.call('publish','a','b') 0", "SCRIPT FLUSH")
	expectNextError(t, s.Client, "NOPERM")
	s.Expect("+OK")
	for range 3 {
		expectNextError(t, s.Client, "NOPERM")
	}
	s.Check("EVAL return{redis.call('get','key'),redis.acl_check_cmd('del','key')} 0", `["1" $-1]`)
	s.Send("EVAL while(true)do(type)(1)end 0")
	expectNextError(t, s.Client, "the script was stopped")
}

func TestNoSettingOutlastsItsScript(t *testing.T) {
	s := startScriptServer(t, rankd.Options{})
	first := s.Do("EVAL", "cjson.encode_number_precision(2) math.randomseed(1) return {cjson.encode(math.pi), math.random(2^30)}", "0")
	s.Do("EVAL", "math.randomseed(1)", "0")
	second := s.Do("EVAL", "return {cjson.encode(math.pi), math.random(2^30)}", "0")
	if first.Elems[0].Text != "3.1" || second.Elems[0].Text != "3.1415926535898" || first.Elems[1].Text == second.Elems[1].Text {
		t.Errorf("got %v, and then %v", first, second)
	}
}

func TestOnlyLoadedScriptsStayForGood(t *testing.T) {
	s := startScriptServer(t, rankd.Options{})
	loaded := s.Do("SCRIPT", "LOAD", "return 'loaded'").Text
	for i := range 600 {
		s.Check(fmt.Sprintf("EVAL return(%d) 0", i), fmt.Sprint(":", i))
	}
	s.Check("EVALSHA "+loaded+" 0", `"loaded"`)
	if cached, evicted := s.Figure("number_of_cached_scripts"), s.Figure("evicted_scripts"); cached != 501 || evicted != 100 {
		t.Errorf("%v scripts are cached, and %v evicted", cached, evicted)
	}
}

func TestTimeStandsStillAtTheInstantOfExpiry(t *testing.T) {
	var readings atomic.Int64
	began := time.Now()
	s := startScriptServer(t, rankd.Options{Clock: func() time.Time { return began.Add(time.Duration(readings.Add(1)) * 1001 * time.Microsecond) }})
	s.begin(`local first = redis.call('time')
		redis.call('set', 'key', 1, 'px', 5000)
		redis.call('dbsize')
		local last = redis.call('time')
		return {last[1] - first[1], last[2] - first[2], redis.call('pexpiretime', 'key') - last[1] * 1000 - math.floor(last[2] / 1000)}`,
	).Expect("[:0 :0 :5000]")

	replies := s.Pipeline(resptest.Lines("MULTI", "TIME", "EVAL return(redis.call('time')) 0", "TIME", "EXEC", "TIME")...)
	inside, after := replies[4].Elems, replies[5].String()
	if first := inside[0].String(); inside[1].String() != first || inside[2].String() != first || after == first {
		t.Errorf("TIME gives %v in a transaction, and %s after it", inside, after)
	}
}

func TestBoardsInAScript(t *testing.T) {
	s := startScriptServer(t, rankd.Options{})
	s.begin(`redis.call('RANK.CREATE', 'hot', 'PERIOD', 'day', 'ROLLING', '7d')
		local first, again = redis.call('RANK.ADD', 'hot', 'ann', 5, 'ID', 'a'), redis.call('RANK.ADD', 'hot', 'ann', 5, 'ID', 'a')
		return {first, again, redis.call('ZSCORE', 'hot@7d', 'ann'), redis.call('RANK.LIST'), redis.pcall('ZADD', 'hot@day', 1, 'bob').err ~= nil}`,
	).Expect(`[:1 :0 "5" ["hot"] :1]`)
}

// Scripts move points between keys that they have not declared, in every order, beside transactions
// and long commands on the same keys. Nobody may see points on their way, and nobody may hang.
func TestUndeclaredKeysAreAtomic(t *testing.T) {
	if testing.Short() {
		t.Skip("clients under load")
	}
	const accounts, rounds = 6, 300
	const transfer = "redis.call('zincrby', ARGV[1], -1, 'points') for i = 1, ARGV[3] do end redis.call('zincrby', ARGV[2], 1, 'points')"
	s := startScriptServer(t, rankd.Options{Dir: t.TempDir(), SyncEverySecond: true})
	var keys []string
	for i := range accounts {
		keys = append(keys, fmt.Sprint("account", i))
		fill := resptest.Command{"ZADD", keys[i], "0", "points"}
		for member := range command.LongWork / 2 {
			fill = append(fill, "0", fmt.Sprint(member))
		}
		s.Pipeline(fill)
	}
	total := resptest.Command{"EVAL", "local n = 0 for _, k in ipairs(redis.call('keys', 'account*')) do n = n + redis.call('zscore', k, 'points') end return n", "0"}
	workers := []func(i int) (_ []resptest.Command, want string){
		func(i int) ([]resptest.Command, string) {
			return []resptest.Command{{"EVAL", transfer, "0", keys[i%accounts], keys[i/accounts%accounts], fmt.Sprint(i % 3 * 5000)}}, "$-1"
		},
		func(i int) ([]resptest.Command, string) {
			return resptest.Transaction(resptest.Words("ZINCRBY account0 0 points"), resptest.Command{"EVAL", transfer, "1", keys[i%accounts], keys[5], keys[i%accounts], "0"}, total), ":0]"
		},
		func(int) ([]resptest.Command, string) { return []resptest.Command{total}, ":0" },
		func(i int) ([]resptest.Command, string) {
			union := append(resptest.Command{"ZUNIONSTORE", "sum", fmt.Sprint(accounts)}, keys...)
			if i%2 == 0 {
				return []resptest.Command{union, {"ZSCORE", "sum", "points"}}, `"0"`
			}
			return resptest.Transaction(union, resptest.Words("ZSCORE sum points")), `"0"]`
		},
	}
	var running sync.WaitGroup
	for _, work := range workers {
		conn := s.open().Conn
		running.Go(func() {
			for i := range rounds {
				commands, want := work(i)
				if replies, err := conn.Pipeline(commands...); err != nil || !strings.HasSuffix(replies[len(replies)-1].String(), want) {
					t.Errorf("%.100v gave %v and %v", commands, replies, err)
					return
				}
			}
		})
	}
	running.Wait()
}
