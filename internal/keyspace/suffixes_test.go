package keyspace

import (
	"fmt"
	"testing"
)

func TestNamesakeScansOnlyOnAHit(t *testing.T) {
	const n = 20_000
	address := func(i int) []byte { return fmt.Appendf(nil, "user%d@%d.example", i/2, i%2) }
	tx := lockedTx(t, new(Store))
	for i := range n {
		tx.Put(address(i), valueOf(0), Never)
	}
	tx = lockedTx(t, reload(t, tx))

	scans := 0
	for i := range n {
		if name := fmt.Appendf(nil, "board%d", i); tx.find(name).table().suffixed.mayHave(name) {
			scans++
		}
	}
	if scans > 2 { // hashes may collide
		t.Errorf("%d names that no key has would cost a scan", scans)
	}
	for i := range n {
		tx.Delete(address(i))
		if got := tx.Namesake(LockName(address(i))); (got != nil) != (i%2 == 0) {
			t.Fatalf("after removing %s, its namesake is %q", address(i), got)
		}
	}
	for st := range tx.store.each(allStripes) {
		if c := st.tables[0].suffixed; len(c.byHash) > 0 || c.peak > 8 {
			t.Fatalf("%d counts are left, with room for %d", len(c.byHash), c.peak)
		}
	}
}
