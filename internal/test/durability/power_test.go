package durability

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/persist"
)

func newRecorder() *recorder {
	return &recorder{now: moment{image: imageOf(nil), when: "a new folder"}}
}

func eachSyncMode(t *testing.T, test func(t *testing.T, lazy bool)) {
	for name, lazy := range map[string]bool{"always": false, "everysec": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, lazy)
		})
	}
}

// record plays some steps from a moment, and returns every moment on the way.
func (h *history) record(t *testing.T, from moment, lazy bool, steps int) []moment {
	t.Helper()
	r := &recorder{now: from}
	if err := h.play(t, r, lazy, steps); err != nil {
		t.Fatalf("%s: %v", from.when, err)
	}
	return r.moments
}

// crashAtEach tries a crash and two power failures at each moment.
func (h *history) crashAtEach(t *testing.T, r *rand.Rand, moments []moment) {
	t.Helper()
	for _, m := range moments {
		h.verify(t, m)
		h.verify(t, m.afterPowerFailure(keepNone))
		h.verify(t, m.afterPowerFailure(keepSome(r)))
	}
}

func TestPowerFailureAtEveryOperation(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	eachSyncMode(t, func(t *testing.T, lazy bool) {
		eachSeed(t, func(t *testing.T, r *rand.Rand) {
			h := newHistory(t)
			moments := h.record(t, newRecorder().now, lazy, historySteps)
			for _, wanted := range []string{"rename snapshot.db", "write log-0000000000020000", "remove log-"} {
				if !slices.ContainsFunc(moments, func(m moment) bool { return strings.Contains(m.when, wanted) }) {
					t.Fatalf("the history never comes to %q", wanted)
				}
			}
			h.crashAtEach(t, r, moments)
		})
	})
}

// A server recovers from a crash or a power failure, and the power fails during
// that or the next writes. What the first failure dropped must stay dropped, and
// what was only in the system's cache must be on the disk before it is served.
func TestPowerFailureDuringRecovery(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	eachSyncMode(t, func(t *testing.T, lazy bool) {
		eachSeed(t, func(t *testing.T, r *rand.Rand) {
			h := newHistory(t)
			moments := slices.DeleteFunc(h.record(t, newRecorder().now, lazy, historySteps), func(m moment) bool {
				return m.files(keepAll).Equal(m.files(keepNone))
			})
			for range 12 {
				first := moments[r.IntN(len(moments))]
				for _, from := range []moment{first, first.afterPowerFailure(keepSome(r))} {
					for _, m := range h.record(t, from, lazy, 1) {
						h.verify(t, m.afterPowerFailure(keepSome(r)))
					}
				}
			}
		})
	})
}

// A crash can leave a manifest that is only in the system's cache, and the next
// server must not write to its segments on the strength of that.
func TestPowerFailureLongAfterACrash(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	h := newHistory(t)
	for _, crash := range h.record(t, newRecorder().now, false, historySteps) {
		if slices.ContainsFunc(crash.edits, func(e edit) bool { return e.to == manifestName }) {
			for _, m := range h.record(t, crash, false, 6) {
				h.verify(t, m.afterPowerFailure(keepNone))
			}
		}
	}
}

func TestPowerFailureAfterRestoringABackup(t *testing.T) {
	if testing.Short() {
		t.Skip("restarts a server hundreds of times")
	}
	eachSeed(t, func(t *testing.T, r *rand.Rand) {
		const saved = 11
		h := newHistory(t)
		moments := h.record(t, newRecorder().now, false, saved+1)
		backup := Files{persist.SnapshotName: moments[len(moments)-1].files(keepAll)[persist.SnapshotName]}
		restored := moment{imageOf(backup), "a backup", saved, saved, saved}
		h.crashAtEach(t, r, h.record(t, restored, false, saved+1))
	})
}

func TestSyncEverySecondSyncsUnasked(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real second")
	}
	t.Parallel()
	r, synced := newRecorder(), make(chan struct{}, 1)
	s := start(t, rankd.Options{Dir: t.TempDir(), SyncEverySecond: true, FS: hookedFS(func(op operation, do func() error) error {
		err := r.hook(op, do)
		if op.verb == syncing && len(synced) == 0 && r.present().holds("needle") {
			synced <- struct{}{}
		}
		return err
	})})
	s.Check("SADD haystack needle", ":1")
	receive(t, synced)
	s.dump().Expect(t, start(t, rankd.Options{Dir: r.present().files(keepNone).Write(t, t.TempDir())}).Addr())
}

// holds reports whether some text has reached the disk.
func (m image) holds(text string) bool {
	for _, data := range m.files(keepNone) {
		if strings.Contains(string(data), text) {
			return true
		}
	}
	return false
}
