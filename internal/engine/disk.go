package engine

import (
	"runtime"
	"sync"
	"time"

	"github.com/rankd/rankd/internal/base/codec"
	"github.com/rankd/rankd/internal/base/cpucache"
	"github.com/rankd/rankd/internal/keyspace"
	"github.com/rankd/rankd/persist"
)

// An Interpreter knows what the engine's files mean.
type Interpreter interface {
	// DecodeValue reads what a [keyspace.Value] has encoded.
	DecodeValue(*codec.Decoder) (keyspace.Value, error)
	// Replayer returns a function that runs the commands of a record in tx.
	Replayer(tx *keyspace.Tx) func(record []byte) error
}

// A Folder says where and how an engine keeps its files.
type Folder struct {
	Dir         string
	Interpreter Interpreter
	// LazySync and FS are as in [persist.Options].
	LazySync bool
	FS       persist.FS
}

type disk struct {
	store *persist.Store
	snapshots
}

// syncInterval bounds what a power failure can take under LazySync. Otherwise it
// serves the records that no client waits for.
const syncInterval = time.Second

// Open starts an engine with the data in a folder, and keeps it there.
func Open(options Options, folder Folder) (*Engine, error) {
	e := newEngine(options)
	l := e.newLoader(folder)
	store, err := persist.Open(folder.Dir, e.persistOptions(folder), l)
	if err != nil {
		return nil, err
	}
	l.endSnapshot()
	e.disk = &disk{store: store}
	e.disk.resume(store.Recovered, e.Now())
	e.store.StartLogging(store.Log)
	e.logger.Info("loaded", "dir", folder.Dir, "keys", e.NewTx().Census().Total(),
		"records", store.Recovered.Records, "took", time.Since(e.Started).Round(time.Millisecond))

	e.startChores()
	e.Every(syncInterval, store.Tend)
	e.background.Go(func() {
		select {
		case <-store.Failed():
			e.Stop()
		case <-e.stop:
		}
	})
	return e, nil
}

func (e *Engine) persistOptions(folder Folder) persist.Options {
	return persist.Options{LazySync: folder.LazySync, FS: folder.FS, Logger: e.logger}
}

// A loader fills the keyspace. Its clock stands at 0, so nothing expires on the
// way: the log says what did, and when.
type loader struct {
	store       *keyspace.Store
	interpreter Interpreter
	replay      func(record []byte) error
	// endSnapshot must be called before the store is used. It counts the snapshot's keys.
	endSnapshot func() int
}

func beforeEveryDeadline() int64 { return 0 }

func (e *Engine) newLoader(folder Folder) *loader {
	tx := e.store.NewTx(beforeEveryDeadline)
	return &loader{e.store, folder.Interpreter, folder.Interpreter.Replayer(tx), sync.OnceValue(func() int {
		e.store.EndLoading()
		return tx.Census().Total()
	})}
}

func (l *loader) LoadSection(chunks [][]byte, progress func()) error {
	d := codec.NewDecoder(chunks...)
	d.OnChunk = func(chunk []byte) {
		runtime.Gosched() // so that a collection under way can end, which on one core saves a twentieth
		cpucache.LoadAll(chunk)
		progress()
	}
	return l.store.Load(d, l.interpreter.DecodeValue)
}

func (l *loader) Replay(record []byte) error {
	l.endSnapshot()
	return l.replay(record)
}

// Settle waits until what tx has done or seen may be told to a client. An error
// means that it may not.
func (e *Engine) Settle(tx *keyspace.Tx) error {
	if e.disk == nil {
		return nil
	}
	return e.disk.store.Log.Wait(tx.Observed())
}
