package server

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/base/payload"
	"github.com/rankd/rankd/internal/commit"
	"github.com/rankd/rankd/internal/server/auth"
	"github.com/rankd/rankd/internal/state"
	"github.com/rankd/rankd/internal/test/resptest"
)

func expectError(t *testing.T, c *resptest.Client, phrase string, args ...string) {
	t.Helper()
	if reply := c.Do(args...); reply.Type != resptest.Error || !strings.Contains(reply.Text, phrase) {
		t.Fatalf("%.40q: got %.200v, want an error with %q", args, reply.String(), phrase)
	}
}

func expectOK(t *testing.T, c *resptest.Client, args ...string) {
	t.Helper()
	if reply := c.Do(args...); reply.Text != "OK" {
		t.Fatalf("%.40q: got %v", args, reply)
	}
}

// fillBoard makes one with history, IDs, votes and groups, whose names take about so many bytes.
func fillBoard(c *resptest.Client, clocks *testClocks, name string, size int) {
	c.Prepare("RANK.CREATE " + name + " PERIOD all PERIOD day KEEP 3 ROLLING 2d TRENDING 1h GROUP country DEDUP 7d TZ Asia/Kathmandu")
	c.Prepare("RANK.ADD "+name+" ann 5 ID first IN country NZ", "RANK.VOTE "+name+" bob zoe ON", "RANK.BAN "+name+" eve")
	clocks.pass(24 * time.Hour)
	var events []resptest.Command
	for i := range size / 200 {
		events = append(events, resptest.Command{"RANK.ADD", name, fmt.Sprintf("%0200d", i), "1"})
	}
	c.Pipeline(append(events, resptest.Words("RANK.ADD "+name+" ann 2"))...)
}

func fetchPieces(t *testing.T, c *resptest.Client) (pieces []string) {
	t.Helper()
	for reply := c.Do("DUMP.NEXT"); !reply.Nil; reply = c.Do("DUMP.NEXT") {
		if reply.Type == resptest.Error {
			t.Fatal(reply)
		}
		pieces = append(pieces, reply.Text)
	}
	return pieces
}

func TestRestoredBoardsSurviveARestartAndReachAFollower(t *testing.T) {
	if testing.Short() {
		t.Skip("a large board")
	}
	clocks, records, dir := newClocks(), new(tape), t.TempDir()
	_, source := connect(t, clocks.options(t.TempDir()))
	source.Prepare("RANK.CREATE empty")
	fillBoard(source, clocks, "small", 0)
	fillBoard(source, clocks, "large", 1<<20)
	s, c := connect(t, wrapLog(clocks.options(dir), records.wrap))
	s.State.MaxRecord.Store(3 * state.PieceSize / 2)

	expectOK(t, c, "RESTORE", "empty", "0", source.Do("DUMP", "empty").Text)
	expectOK(t, c, "RESTORE", "small", "999999999", source.Do("DUMP", "small").Text)
	expectError(t, c, "too large", "RESTORE", "large", "0", source.Do("DUMP", "large").Text)
	source.Check("DUMP.KEY large", ":1")
	source.Prepare("COPY large frozen", "RANK.ADD large late 1", "RENAME frozen large")
	for _, piece := range fetchPieces(t, source) {
		c.Do("RPUSH", "pieces", piece)
	}
	c.Prepare("COPY pieces short", "RPOP short")
	expectError(t, c, "last piece is missing", "RESTORE.FROM", "large", "short", "0")
	c.Prepare("RESTORE.FROM large pieces 0")
	c.Check("EXISTS pieces short", ":1")

	// Both go on alike: the ID is remembered, and periods roll over in the zone.
	for _, client := range []*resptest.Client{source, c} {
		client.Prepare("RANK.ADD large ann 5 ID first", "RANK.VOTE small bob zoe OFF")
		client.Check("ZSCORE large ann", `"7"`)
	}
	clocks.pass(30 * time.Hour)
	s.Tick()
	for _, name := range []string{"empty", "small", "large"} {
		line := fmt.Sprint("DUMP.DIGEST ", name, " ", clocks.now().UnixMilli())
		c.Check(line, source.Do(resptest.Words(line)...).String())
	}

	f, want := newFollower(t, clocks), s.State.Digest()
	f.catchUp(t, records)
	if got := f.State.Digest(); got != want {
		t.Errorf("the follower has %v, and the leader %v", got, want)
	}
	expectError(t, f.client, "READONLY", "RESTORE", "x", "0", f.client.Do("DUMP", "small").Text)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if s, _ = connect(t, clocks.options(dir)); s.State.Digest() != want {
		t.Error("the state differs after a restart")
	}
}

func TestRestoreKeepsTheRulesOfBoards(t *testing.T) {
	clocks := newClocks()
	s, c := connect(t, clocks.options(""))
	fillBoard(c, clocks, "hot", 0)
	c.Prepare("SET plain@x 1", "SET text 1")
	board, view := c.Do("DUMP", "hot").Text, c.Do("DUMP", "hot@all").Text
	forged := func(chunk string) string { return string(new(payload.Writer).Append(nil, []byte(chunk), payload.Last)) }
	chunk := board[len("rankd")+2 : len(board)-8]
	s.Tick() // or the one in the background would record the time meanwhile
	before := s.State.Digest()

	expectError(t, c, "BUSYKEY", "RESTORE", "hot", "0", board)
	expectError(t, c, "this key is a board", "RESTORE", "hot", "0", view, "REPLACE")
	expectError(t, c, "a view of a board", "RESTORE", "hot@all", "0", view, "REPLACE")
	expectError(t, c, "cannot contain '@'", "RESTORE", "a@b", "0", board)
	expectError(t, c, "would hide the key", "RESTORE", "plain", "0", board)
	expectError(t, c, "invalid expire time", "RESTORE", "new", "9223372036854775807", board)
	expectError(t, c, "damaged", "RESTORE", "hot", "0", strings.Replace(board, "ann", "amy", 1), "REPLACE")
	expectError(t, c, "Bad data format", "RESTORE", "hot", "0", forged(chunk[:len(chunk)-3]), "REPLACE")
	expectError(t, c, "Bad data format", "RESTORE", "hot", "0", forged(chunk+"\x00"), "REPLACE")
	expectError(t, c, "Bad data format", "RESTORE", "new", "0", forged("\x02\x02\x01a\x01a"))
	expectError(t, c, "longer than 512 MiB", "RESTORE", "new", "0", forged("\x04\x80\x80\x80\x80\x04\x00\x80\x80\x80\x80\x04"))
	expectError(t, c, "time zone", "RESTORE", "new", "0", forged(strings.Replace(chunk, "Kathmandu", "Atlantis0", 1)))
	expectError(t, c, "WRONGTYPE", "RESTORE.FROM", "new", "text", "0")
	expectError(t, c, "no such key", "RESTORE.FROM", "new", "missing", "0")
	expectError(t, c, "are the same", "RESTORE.FROM", "text", "text", "0", "REPLACE")
	expectError(t, c, "nothing frozen", "DUMP.NEXT")
	expectError(t, c, "a day ahead", "DUMP.DIGEST", "hot", "99999999999999")
	if s.State.Digest() != before {
		t.Error("a refusal has changed the state")
	}

	expectOK(t, c, "RESTORE", "text", "0", board, "REPLACE")
	expectOK(t, c, "RESTORE", "hot", "0", board, "REPLACE")
	expectOK(t, c, "RESTORE", "flat", "0", view)
	c.Check("ZSCORE flat ann", `"7"`)
	expectError(t, c, "not a board", "RANK.INFO", "flat")

	_, behind := connect(t, newClocks().options(""))
	expectError(t, behind, "ahead of this server's", "RESTORE", "hot", "0", board)
}

func TestDumpsAndRestoresNeedTheirPasswords(t *testing.T) {
	_, c := connect(t, Options{Credentials: auth.Sources{Password: "main", ReadOnlyPassword: "read", AdminPassword: "admin"}})
	for _, password := range []string{"read", "main"} {
		c.Prepare("AUTH "+password, "DUMP key", "DUMP.KEY key")
		for _, line := range []string{"DUMP.ALL", "RESTORE key 0 x", "RESTORE.FROM key list 0"} {
			expectError(t, c, "NOPERM", resptest.Words(line)...)
		}
	}
	c.Prepare("AUTH admin", "DUMP.ALL", "RESET", "AUTH read")
	expectError(t, c, "nothing frozen", "DUMP.NEXT")
}

func TestABackupHasOnlyWhatIsCommitted(t *testing.T) {
	log := new(doomedLog)
	s, writer := connect(t, wrapLog(Options{Dir: t.TempDir()}, func(local commit.Log) commit.Log {
		log.Log = local
		return log
	}))
	writer.Prepare("SET key 1")
	log.isDoomed.Store(true)
	writer.Send("SET key 2")
	expectSilence(t, "the writer", writer)
	c := resptest.Open(t, s.Addr(), resptest.RESP2)
	c.Send("DUMP.ALL", "DUMP.NEXT", "DUMP.NEXT")
	expectSilence(t, "the backup", c)
}

func TestABackupIsFrozenAndHoldsNothingUp(t *testing.T) {
	clocks := newClocks()
	s, writer := connect(t, clocks.options(t.TempDir()))
	fillBoard(writer, clocks, "hot", 300<<10)
	writer.Prepare("ZADD top 1 ann", "RPUSH queue a", "SET gone 1")
	c, want := resptest.Open(t, s.Addr(), resptest.RESP2), s.State.Digest()
	c.Prepare("DUMP.ALL", "DUMP.KEY top", "DUMP.ALL") // each in place of the last
	expectError(t, writer, "already in progress", "DUMP.ALL")
	writer.Do("BGSAVE") // unless the day that has passed has started one
	writer.Prepare("ZADD top 2 bob", "RANK.ADD hot ann 1", "RPUSH queue b", "SAVE", "RANK.VOTE hot bob amy ON", "DEL gone", "FLUSHALL")

	loaded := state.New()
	loader := loaded.NewLoader()
	var reader payload.Reader
	var section [][]byte
	for _, piece := range fetchPieces(t, c) {
		chunk, flags, err := reader.Next([]byte(piece))
		if section = append(section, chunk); err == nil && flags == 0 {
			section, err = nil, loader.LoadSection(section, func() {})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	loader.EndSnapshot()
	if loaded.Digest() != want {
		t.Error("the backup is not the state at its start")
	}
	writer.Prepare("DUMP.ALL")
}

func TestAnIdleCursorLetsGo(t *testing.T) {
	released := make(chan struct{})
	c := newCursor(func(write func([]byte) error) error { return write(nil) }, func() { close(released) })
	c.idle.Reset(0)
	<-released
	if _, err := c.next(func([]byte) {}); err == nil {
		t.Error("it still has pieces")
	}
	c.close()
}
