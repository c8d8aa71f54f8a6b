package command

import (
	"bytes"
	"math/bits"

	"github.com/rankd/rankd/protocol"
	"github.com/rankd/rankd/zset"
)

// warm loads into the processor's cache what a window of commands will touch,
// one key at a time. It is only a hint, so it need not foresee what the commands
// do to each other, nor keep its locks until they run.
func (c *Client) warm(batch []protocol.Command, specs []*spec) {
	var todo uint64
	for i, s := range specs {
		if s != nil && s.probe != nil {
			todo |= 1 << i
		}
	}
	// Commands on keys of their own share no misses; stop looking after a few.
	for loners := 0; todo&(todo-1) != 0 && loners < 3; {
		first := batch[bits.TrailingZeros64(todo)]
		var sameKey uint64
		for rest := todo; rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros64(rest); bytes.Equal(batch[i][1], first[1]) {
				sameKey |= 1 << i
			}
		}
		if todo &^= sameKey; sameKey&(sameKey-1) == 0 {
			loners++
			continue
		}
		c.Tx.Lock(first[1:2])
		c.warmValue(c.Tx.Get(first[1]), batch, specs, sameKey)
	}
}

func (c *Client) warmValue(value any, batch []protocol.Command, specs []*spec, which uint64) {
	z, _ := value.(*sortedSet)
	s, _ := value.(*plainSet)
	if (z == nil || !z.WorthWarming()) && (s == nil || s.Len() < longWork) {
		return
	}
	var probes [window]zset.Probe
	n := 0
	for ; which != 0; which &= which - 1 {
		i := bits.TrailingZeros64(which)
		p := &probes[n]
		p.Member, p.Score, p.Intent = specs[i].probe(batch[i])
		n++
	}
	if z != nil {
		z.Warm(probes[:n])
		return
	}
	var members [window][]byte
	for i := range n {
		members[i] = probes[i].Member
	}
	s.Warm(members[:n])
}

// A prober gives the fields of a [zset.Probe] for a command.
type prober func(args [][]byte) (member []byte, score float64, intent zset.Intent)

func probeLookup(args [][]byte) ([]byte, float64, zset.Intent) { return args[2], 0, zset.ToScore }
func probeRank(args [][]byte) ([]byte, float64, zset.Intent)   { return args[2], 0, zset.ToRank }

// probeWrite looks at the last score and member, whatever options precede them.
func probeWrite(intent zset.Intent) prober {
	return func(args [][]byte) ([]byte, float64, zset.Intent) {
		score, _ := protocol.ParseDouble(args[len(args)-2])
		return args[len(args)-1], score, intent
	}
}
