package boardtest

import "testing"

func TestNoPlainKeyReplacesABoard(t *testing.T) {
	f := startLiked(t)
	f.Prepare("ZADD z 1 x", "SADD s x", "SET text x", "HSET h x y", "SELECT 1", "ZADD b 1 x")
	f.checkRefused("COPY b b DB 0 REPLACE", "is a board")
	f.Check("MOVE b 0", ":0")
	f.Prepare("SELECT 0")
	for _, line := range []string{
		"RENAME z b", "RENAME s b", "RENAME text b", "RENAME h b", "COPY z b REPLACE", "DELEX b",
		"SET b x", "SET b x PXAT 1", "SETEX b 9 x", "PSETEX b 9 x", "MSET text y b x", "MSETEX 1 b x PXAT 1",
		"ZUNIONSTORE b 1 z", "ZINTERSTORE b 1 none", "ZDIFFSTORE b 1 z", "ZRANGESTORE b z 0 -1",
		"SUNIONSTORE b s", "SINTERSTORE b none", "SDIFFSTORE b s",
		"ZPOPMIN b 9", "ZMPOP 1 b MIN", "BZPOPMAX b 1", "ZREMRANGEBYRANK b 0 -1", "ZREMRANGEBYSCORE b -inf +inf",
	} {
		f.checkRefused(line, "is a board")
	}
	for _, line := range []string{"GETDEL b", "GETSET b x", "GETEX b PXAT 1", "DELEX b IFNE x", "SMOVE s b x", "INCR b", "APPEND b x"} {
		f.checkRefused(line)
	}
	f.Check("RENAMENX z b", ":0")
	f.Check("EXISTS z s text h", ":4")
	f.Check("GET text", `"x"`)
	f.restart(0)
	f.checkLiked("b")
}

func TestABoardMayReplaceABoard(t *testing.T) {
	for _, line := range []string{"RENAME b c", "COPY b c REPLACE"} {
		f := startLiked(t)
		f.Prepare("RANK.CREATE c", line)
		f.checkLiked("c")
	}
}

func TestEmptyIDIsRefused(t *testing.T) {
	f := startAt(t, wednesday, "RANK.CREATE b")
	for _, c := range [][]string{{"RANK.ADD", "b", "ann", "1", "ID", ""}, {"RANK.VOTE", "b", "ann", "fan", "ID", ""}} {
		if got := f.Do(c...); got.Text != "ERR ID is empty: give each event an ID of its own, or leave ID out" {
			t.Errorf("%q: got %v", c, got)
		}
	}
	f.Check("ZCARD b", ":0")
}

func TestABoardCanShrinkOverMaxMemory(t *testing.T) {
	const create = "RANK.CREATE b PERIOD day KEEP 9 PERIOD week ROLLING 2d"
	f := startAt(t, wednesday, create, "ZINCRBY b 1 ann", "CONFIG SET maxmemory 1")
	for _, line := range []string{
		"RANK.CREATE other", "RANK.ALTER b PERIOD month", "RANK.ALTER b PERIOD day KEEP 10",
		"RANK.ALTER b DEDUP 8d", "RANK.ALTER b DROP 2d ROLLING 3d", "RANK.ADD b ann 1",
	} {
		f.checkRefused(line, "OOM")
	}
	f.Check(create, "+OK")
	f.Check("RANK.ALTER b PERIOD day KEEP 5 DEDUP 1d LATE 1h", "+OK")
	f.Check("RANK.BAN b ann", ":1")

	f.Prepare("MULTI", create, "RANK.ALTER b DROP week", "RANK.BAN b bob")
	f.Check("EXEC", "[+OK +OK :1]")
	f.Prepare("MULTI", "RANK.ALTER b PERIOD week")
	if got := f.Do("EXEC"); len(got.Elems) != 1 || got.Elems[0].Text[:3] != "OOM" {
		t.Errorf("a transaction that adds a view got %v", got)
	}
	f.checkRefused("ZCARD b@week", "no view")
}
