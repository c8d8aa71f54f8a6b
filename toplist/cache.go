package toplist

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// ErrNotFetched is the error of a cache's snapshot until its first refresh ends.
var ErrNotFetched = errors.New("not fetched yet")

// CacheOptions configure a [Cache]. The zero value is ready to use.
type CacheOptions struct {
	// Size is how many entries to hold, up to List.Size. The default is 100, or
	// List.Size if that is less.
	Size int
	// Every is the interval of [Cache.Run]. The default is a minute.
	Every time.Duration
	// Meta makes the cache hold the metadata of a board's members too. Size must
	// then be at most 10,000.
	Meta bool
}

// A Cache holds the head of a list in memory. It is safe for concurrent use.
//
// The list may also be a view of a rankd board, such as "hot@day" or
// "hot@week/country:NZ".
//
// Its entries never expire, and only a good refresh replaces them. An empty view
// of a board is good. A missing board is not, and nor is a missing list: no refill
// leaves one, so it means that the server has lost its data.
type Cache struct {
	list List
	opts CacheOptions

	refreshing sync.Mutex // keeps a slow reply from replacing a newer one
	current    atomic.Pointer[Snapshot]
}

// A Snapshot is what a cache held at one moment. It never changes. All readers
// share it, and none may modify it or its entries.
type Snapshot struct {
	// Entries are from the last good refresh, best first: in the board's order, or
	// for a plain list that of ZREVRANGE.
	Entries []Entry
	// Meta has the metadata of each of those members that has any, as of the same
	// instant. It is empty without CacheOptions.Meta.
	Meta map[string]string
	// Fetched is when that refresh began. It is zero if there has been none.
	Fetched time.Time
	// Err is why the latest refresh failed, or nil if it was good.
	Err error
}

// Age returns the time since the entries were fetched. If they never were, it is
// the longest Duration, which exceeds any limit.
func (s *Snapshot) Age() time.Duration {
	if s.Fetched.IsZero() {
		return math.MaxInt64
	}
	return time.Since(s.Fetched)
}

// NewCache returns an empty cache, for [Cache.Run] or [Cache.Refresh] to fill.
func NewCache(list List, opts CacheOptions) (*Cache, error) {
	if err := cmp.Or(
		list.validate(),
		setDefault("CacheOptions.Size", &opts.Size, min(100, list.Size)),
		setDefault("CacheOptions.Every", &opts.Every, time.Minute),
	); err != nil {
		return nil, err
	}
	if opts.Size > list.Size {
		return nil, fmt.Errorf("toplist: CacheOptions.Size is %d, and must not exceed the List.Size of %d", opts.Size, list.Size)
	}
	if opts.Meta && opts.Size > maxPage {
		return nil, fmt.Errorf("toplist: CacheOptions.Size is %d, and with Meta must not exceed %d", opts.Size, maxPage)
	}
	c := &Cache{list: list, opts: opts}
	c.current.Store(&Snapshot{Err: list.wrap("read", ErrNotFetched)})
	return c, nil
}

// Load returns the current snapshot, which is never nil. It takes no lock and
// allocates nothing.
func (c *Cache) Load() *Snapshot { return c.current.Load() }

// Run refreshes the cache at once, and then at each whole multiple of Every,
// counted in UTC, until ctx ends. Nodes whose clocks agree thus read together.
func (c *Cache) Run(ctx context.Context) {
	for {
		_ = c.Refresh(ctx) // the snapshot has the error
		if sleep(ctx, untilTick(c.opts.Every)) != nil {
			return
		}
	}
}

// Refresh reads the list now. If that fails, or finds none ([ErrEmpty]), the cache
// keeps its entries, and the error is in its snapshot too.
func (c *Cache) Refresh(ctx context.Context) error {
	c.refreshing.Lock()
	defer c.refreshing.Unlock()

	began := time.Now()
	entries, meta, err := c.list.head(ctx, c.opts.Size, c.opts.Meta)
	if err != nil {
		stale := *c.Load()
		stale.Err = c.list.wrap("read", err)
		c.current.Store(&stale)
		return stale.Err
	}
	c.current.Store(&Snapshot{Entries: entries, Meta: meta, Fetched: began})
	return nil
}
