package consume

import (
	"fmt"
	"log"

	"github.com/rankd/rankd/internal/tool/transfer"
)

// A Tally is what became of the messages of one run. Each is in one count.
type Tally struct {
	Applied   int
	Ignored   int // as duplicates, for a banned name, or by --xx, --gt or --lt
	Corrected int // into a final period
	Late      int // for a final period, though other views took them
	Final     int // too late for every view
	Bad       int
}

func (t Tally) String() string {
	return fmt.Sprintf("applied %d, ignored %d, corrected %d, late %d, final %d, bad %d", t.Applied, t.Ignored, t.Corrected, t.Late, t.Final, t.Bad)
}

// add counts a batch that the server has applied. A replay may have millions of late
// messages, so those get one line for the batch.
func (t *Tally) add(b *batch, remarks []transfer.Remark, report *log.Logger) {
	t.Applied += len(b.good) - len(remarks)
	t.Bad += b.bad
	var missed []address
	for _, r := range remarks {
		switch where := b.good[r.Number]; r.Fate {
		case "ignored":
			t.Ignored++
		case "corrected":
			t.Corrected++
		case "late":
			t.Late, missed = t.Late+1, append(missed, where)
		case "final":
			t.Final, missed = t.Final+1, append(missed, where)
		default:
			t.Bad++
			report.Printf("%v: %s", where, r.Cause)
		}
	}
	if len(missed) > 0 {
		report.Printf("%v: its period is sealed, final or past KEEP (messages like it in this batch: %d)", missed[0], len(missed))
	}
}
