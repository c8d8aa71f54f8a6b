package persist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Loader takes what a folder holds. The bytes that it is given are valid only
// during the call.
type Loader interface {
	// LoadSection takes the chunks of one section of the snapshot. It is called
	// from as many goroutines as there are cores. It may call progress as it starts
	// on each chunk, so that [Options.Logger] can report on a long load.
	LoadSection(chunks [][]byte, progress func()) error
	// Replay takes one record. It is called after the sections, in order.
	Replay(record []byte) error
}

// Contents are what reading a folder found.
type Contents struct {
	Snapshot *Summary // nil if there is none
	Records  int64    // replayed from the log
	LogSize  int64    // in bytes, from the snapshot on
	Torn     int64    // bytes of an unfinished write that follow the log
	// Damage lists what is wrong, and what was dropped for it. See [Inspect].
	Damage []*DamageError
}

// A recovery reads a folder, and changes nothing.
type recovery struct {
	*folder
	Contents
	loader Loader
	// salvaging goes on past damage, where otherwise it is an error.
	salvaging bool

	log         manifest
	stream      io.ReaderAt // the log, by position
	hasManifest bool
	hasGaps     bool    // whether a segment is missing, or is not what it should be
	strays      []int64 // segment files that are not part of the log
	end         int64   // of the last sound frame
	synced      int64   // what that frame, or the watermark, knew to be durable
	watermark   int64

	mu         sync.Mutex // for Damage and reportedAt, while sections load
	reportedAt time.Time
}

// tolerate returns nil in place of damage, if the recovery is salvaging.
func (r *recovery) tolerate(err error) error {
	damage, isDamage := errors.AsType[*DamageError](err)
	if !isDamage || !r.salvaging {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Damage = append(r.Damage, damage)
	return nil
}

// progress logs how far a long recovery has come, every few seconds.
func (r *recovery) progress(what string, done, total int64) {
	const interval = 2 * time.Second
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.reportedAt) >= interval {
		r.reportedAt = time.Now()
		r.logger.Info(what, "percent", 100*done/max(total, 1))
	}
}

func (r *recovery) run() (err error) {
	r.reportedAt = time.Now()
	if err := r.readManifest(); err != nil {
		return err
	}
	if err := r.readSnapshot(); err != nil {
		return err
	}
	if r.watermark, err = r.readWatermark(); err != nil {
		return err
	}
	r.stream = segmentReader{r.folder, &r.log}
	if len(r.log.bounds) == 0 { // a new folder, or a snapshot by itself
		r.log.history = cmp.Or(r.log.history, newHistory())
		r.log.bounds, r.synced = []int64{r.end}, r.end
		if r.end < r.watermark {
			return r.tolerate(damaged(r.path(watermarkName), "it tells of %d bytes of synced writes, but there is no log (to start from a backup, put it in an empty folder)", r.watermark-r.end))
		}
		return nil
	}
	if err := r.checkSegments(); err != nil {
		return err
	}
	return r.readLog()
}

func (r *recovery) readManifest() error {
	onDisk, err := r.segmentsOnDisk()
	if err != nil {
		return err
	}
	var histories []uint64 // of the segments whose labels are sound
	var labelled string    // one of those
	for _, start := range onDisk {
		if history, err := r.historyOf(start); err != nil {
			return err
		} else if history != 0 {
			histories, labelled = append(histories, history), segmentName(start)
		}
	}

	path := r.path(manifestName)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && len(onDisk) == 0:
		return nil
	case errors.Is(err, os.ErrNotExist):
		err = damaged(path, "it is missing")
	case err == nil:
		r.log, err = decodeManifest(path, data)
		if err == nil && len(histories) > 0 && !slices.Contains(histories, r.log.history) {
			err = damaged(path, "either it or %s is from another folder", labelled)
		}
	}
	if err != nil {
		if err := r.tolerate(err); err != nil {
			return err
		}
		return r.guessManifest(onDisk, cmp.Or(histories...))
	}
	r.hasManifest = true
	r.strays = slices.DeleteFunc(onDisk, func(start int64) bool { return r.log.start() <= start && start < r.log.end() })
	return nil
}

// guessManifest lists the segments that there are. If their history is not known,
// the snapshot has to supply it.
func (r *recovery) guessManifest(starts []int64, history uint64) error {
	r.log = manifest{history: history}
	if len(starts) == 0 {
		return nil
	}
	last := starts[len(starts)-1]
	info, err := os.Stat(r.path(segmentName(last)))
	if err != nil {
		return err
	}
	r.log.bounds = append(slices.Clone(starts), last+segmentSizeFor(info.Size()-labelSize))
	return nil
}

func (r *recovery) readSnapshot() error {
	path := r.path(SnapshotName)
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if len(r.log.bounds) == 0 || r.log.start() == 0 {
			return nil
		}
		r.end = r.log.start()
		return r.tolerate(damaged(path, "it is missing, and with it all that was written before the log begins"))
	}
	err := viewSnapshot(path, r.loadSnapshot)
	damage, isDamage := errors.AsType[*DamageError](err)
	if !isDamage || !r.salvaging {
		return err
	}

	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	c := salvageSnapshot(file)
	switch {
	case c.count < 0:
		damage.Problem += fmt.Sprintf("; %d chunks are sound, of an unknown number", len(c.chunks))
	default:
		damage.Problem += fmt.Sprintf("; %d of its %d chunks are sound", len(c.chunks), c.count)
	}
	r.Damage = append(r.Damage, damage)
	if c.history != 0 {
		return r.loadSnapshot(c)
	}
	if len(r.log.bounds) > 0 {
		r.end = r.log.start()
	}
	return nil
}

func (r *recovery) loadSnapshot(c *contents) error {
	path := r.path(SnapshotName)
	r.log.history = cmp.Or(r.log.history, c.history)
	if len(r.log.bounds) > 0 && (c.history != r.log.history || c.Position < r.log.start() || c.Position > r.log.end()) {
		damage := damaged(path, "it does not belong with the manifest and log beside it (to start from a backup, put it in an empty folder)")
		if err := r.tolerate(damage); err != nil {
			return err
		}
		damage.Problem += "; the whole log is dropped"
		r.log = manifest{}
	}
	r.Snapshot, r.end = &c.Summary, c.Position

	// The largest first, so that the cores finish together.
	sections := c.sections()
	slices.SortStableFunc(sections, func(a, b [][]byte) int { return len(b) - len(a) })
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var done atomic.Int64
	progress := func() { r.progress("loading the snapshot", done.Add(1), int64(len(c.chunks))) }
	for _, section := range sections {
		workers.Go(func() error {
			if err := r.loader.LoadSection(section, progress); err != nil {
				return r.tolerate(damaged(path, "%v", err))
			}
			return nil
		})
	}
	return workers.Wait()
}
