package conformance

import (
	"testing"
)

func TestEachBlockingListPopIsServed(t *testing.T) {
	for command, want := range map[string]string{
		"BLPOP other k 0":            `["k" "a"]`,
		"BRPOP k 0":                  `["k" "c"]`,
		"BLMPOP 0 1 k RIGHT COUNT 2": `["k" ["c" "b"]]`,
		"BLMOVE k to LEFT LEFT 0":    `"a"`,
		"BRPOPLPUSH k k 0":           `"c"`,
	} {
		t.Run(command, func(t *testing.T) {
			r := newWaitingRoom(t)
			waiter := r.block(command)
			r.Prepare("ZADD k 1 no", "DEL k")
			r.Check("RPUSH k a b c", ":3")
			waiter.Expect(want)
		})
	}
}

func TestAWaiterForAnotherTypeIsPassedOverAndKeepsItsPlace(t *testing.T) {
	r := newWaitingRoom(t)
	first, popper := r.block("BZPOPMIN k 0"), r.block("BLPOP k 0")
	second, mover := r.block("BZMPOP 0 1 k MIN"), r.block("BLMOVE k to LEFT LEFT 0")
	late, third := r.block("BRPOP k 0"), r.block("BZPOPMAX k 0")
	r.Prepare("RPUSH k a b")
	popper.Expect(`["k" "a"]`)
	mover.Expect(`"b"`)
	r.Prepare("ZADD k 1 x 2 y 3 z")
	first.Expect(`["k" "x" "1"]`)
	second.Expect(`["k" [["y" "2"]]]`)
	third.Expect(`["k" "z" "3"]`)
	r.Prepare("RPUSH k c")
	late.Expect(`["k" "c"]`)
}

func TestAMoveServesThoseWhoWaitAtItsDestination(t *testing.T) {
	r := newWaitingRoom(t)
	last := r.block("BLMOVE third done LEFT LEFT 0")
	middle := r.block("BRPOPLPUSH second third 0")
	first := r.block("BLMOVE first second LEFT LEFT 0")
	r.Send("RPUSH first job", "LRANGE done 0 -1", "EXISTS first second third")
	r.Expect(":1")
	r.Expect(`["job"]`)
	r.Expect(":0")
	first.Expect(`"job"`)
	middle.Expect(`"job"`)
	last.Expect(`"job"`)
}

func TestAMoveToAnotherTypeLeavesTheElementToTheNext(t *testing.T) {
	r := newWaitingRoom(t)
	mover, viewer, next := r.block("BRPOPLPUSH k text 0"), r.block("BRPOPLPUSH k hot@day 0"), r.block("BLPOP k 0")
	r.Prepare("SET text x", "RANK.CREATE hot", "RPUSH k a")
	mover.Expect("-WRONGTYPE Operation against a key holding the wrong kind of value")
	viewer.Expect("-ERR a view of a board cannot be written to: use RANK.ADD on the board, or RANK.SET and RANK.REM on a period")
	next.Expect(`["k" "a"]`)
}

func TestWaitersSeeOnlyTheEndOfAScript(t *testing.T) {
	r := newWaitingRoom(t)
	mover, popper := r.block("BLMOVE k to LEFT LEFT 0"), r.block("BZPOPMIN z 0")
	r.Check("EVAL redis.call('rpush','k','a')redis.call('lpush','k','b')redis.call('zadd','z',1,'m')return(redis.call('llen','k')) 0", ":2")
	r.Check("LRANGE to 0 -1", `["b"]`)
	mover.Expect(`"b"`)
	popper.Expect(`["z" "m" "1"]`)
}
