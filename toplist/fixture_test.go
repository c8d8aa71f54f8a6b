package toplist_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/rankdtest"
	"github.com/rankd/rankd/toplist"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type entries = []toplist.Entry

func entry(member string, score float64) toplist.Entry {
	return toplist.Entry{Member: member, Score: score}
}

// A fixture is a list of three members on an empty server.
type fixture struct {
	*testing.T
	toplist.List
	link *link
}

// onEachServer runs a test against rankd and against Redis. The test is in a
// synctest bubble, whose clock starts at midnight and moves only when all in it
// are asleep. The server is outside, and takes no time to answer.
func onEachServer(t *testing.T, test func(*fixture)) {
	run := func(t *testing.T, addr string) {
		synctest.Test(t, func(t *testing.T) {
			f := &fixture{T: t, Client: connect(t, addr), Key: "top", Size: 3, link: &link{}}
			f.Client.AddHook(f.link)
			test(f)
		})
	}
	t.Run("rankd", func(t *testing.T) { run(t, rankdtest.Start(t).Addr()) })
	t.Run("redis", func(t *testing.T) { run(t, peertest.Redis(t)) })
}

// connect returns a client that leaves all retries to the package.
func connect(t testing.TB, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, MaxRetries: -1, DialerRetries: 1})
	t.Cleanup(func() { client.Close() })
	return client
}

// advance moves the bubble's clock, and lets all that is due finish.
func advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// background runs a loop until the test ends.
func background(t testing.TB, run func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { run(t.Context()) })
	t.Cleanup(running.Wait)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) do(args ...any) {
	f.Helper()
	wantError(f, f.Client.Do(f.Context(), args...).Err(), nil)
}

// update stores one update through a batcher of its own.
func (f *fixture) update(member string, score float64) {
	f.Helper()
	batcher := must(toplist.NewBatcher(f.List, toplist.BatchOptions{}))
	must(batcher.Add(f.Context(), member, score))
	wantError(f, batcher.Close(f.Context()), nil)
}

func (f *fixture) wantList(want ...toplist.Entry) {
	f.Helper()
	var got entries
	for _, z := range must(f.Client.ZRevRangeWithScores(f.Context(), f.Key, 0, -1).Result()) {
		got = append(got, entry(z.Member.(string), z.Score))
	}
	wantEqual(f, "the list", got, want)
}

func wantEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func wantErrorText(t testing.TB, got error, want string) {
	t.Helper()
	if got == nil || !strings.Contains(got.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", got, want)
	}
}

var errDown = &net.OpError{Op: "read", Err: errors.New("the link is down")}

// A link is a go-redis hook that counts transactions and simulates outages.
type link struct {
	down         atomic.Bool
	loseReply    atomic.Bool // of the next transaction
	transactions atomic.Int64
	beforeExec   func() // runs once
}

func (*link) DialHook(next redis.DialHook) redis.DialHook { return next }

func (l *link) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, command redis.Cmder) error {
		if l.down.Load() {
			return errDown
		}
		return next(ctx, command)
	}
}

func (l *link) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		if commands[0].Name() != "multi" { // the greeting of a new connection
			return next(ctx, commands)
		}
		if l.down.Load() {
			return errDown
		}
		if before := l.beforeExec; before != nil {
			l.beforeExec = nil
			before()
		}
		l.transactions.Add(1)
		if err := next(ctx, commands); err != nil || !l.loseReply.Swap(false) {
			return err
		}
		return errDown
	}
}

type table [][]driver.Value

// A database is a database/sql driver that answers every query by calling a function.
type database func(context.Context) (table, error)

func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Driver() driver.Driver                          { return nil }
func (database) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (database) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (database) Close() error                                   { return nil }

func (d database) QueryContext(ctx context.Context, _ string, _ []driver.NamedValue) (driver.Rows, error) {
	rows, err := d(ctx)
	return &rows, err
}

func (*table) Columns() []string { return []string{"member", "score"} }
func (*table) Close() error      { return nil }

func (t *table) Next(row []driver.Value) error {
	if len(*t) == 0 {
		return io.EOF
	}
	copy(row, (*t)[0])
	*t = (*t)[1:]
	return nil
}

// holding returns a database that always has the same rows.
func holding(rows table) database {
	return func(context.Context) (table, error) { return rows, nil }
}

// refiller returns a refiller whose shards are the databases.
func (f *fixture) refiller(opts toplist.RefillOptions, databases ...database) *toplist.Refiller {
	for _, d := range databases {
		db := sql.OpenDB(d)
		f.Cleanup(func() { db.Close() })
		opts.Shards = append(opts.Shards, toplist.Shard{DB: db, Query: "SELECT"})
	}
	return must(toplist.NewRefiller(f.List, opts))
}

func (f *fixture) refill(databases ...database) error {
	return f.refiller(toplist.RefillOptions{}, databases...).Refill(f.Context())
}
