package transfer

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/base/rowfile"
	"github.com/rankd/rankd/internal/value/board"
)

// FeedOptions say how a topic's messages are applied. The tags make the fields into kong flags.
type FeedOptions struct {
	ScoreRule `embed:""`
	Plain     bool `help:"Make a plain sorted set if the key does not exist. --gt, --lt, --xx and --incr say so too."`
	Correct   bool `help:"Count a message in its period even if that is final, as RANK.ADD's CORRECT does."`

	Columns rowfile.Options `embed:"" group:"Flags for messages"`
}

// ErrOffsetsDiffer says that a key does not have the offsets that a batch expects.
var ErrOffsetsDiffer = errors.New("the key's offsets have changed")

// A Feed applies the messages of a topic to a board or a plain sorted set on rankd, together with the
// offsets that follow them. So a batch is safe to send again. It knows no broker, and no form of offsets.
//
// One goroutine may fill batches while another talks to the server.
type Feed struct {
	client  *Client
	target  *target
	topic   string
	options FeedOptions
	reader  *rowfile.MessageReader
}

// OpenFeed checks the options against the key, and changes nothing. From then on the
// client follows a replica set to each new leader.
func OpenFeed(ctx context.Context, client *Client, key, topic string, o FeedOptions) (*Feed, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	client.follows.Store(true)
	t, err := findTarget(ctx, client.Client, key, &ImportOptions{ScoreRule: o.ScoreRule, Plain: o.Plain})
	if err != nil {
		return nil, err
	}
	f := &Feed{client: client, target: t, topic: topic, options: o}
	if err := f.checkTarget(ctx); err != nil {
		return nil, err
	}
	t.inDoubt = false
	if err := t.takeExtras(&o.Columns); err != nil {
		return nil, err
	}
	f.reader, err = rowfile.NewMessageReader(t.reading(o.Columns))
	return f, err
}

func (f *Feed) checkTarget(ctx context.Context) error {
	t, o := f.target, &f.options
	hasRule := o.ScoreRule != ScoreRule{}
	switch {
	case t.kind == results:
		return fmt.Errorf("a topic feeds a whole board, not one period: name %q", t.boardName)
	case t.kind == events && hasRule:
		return fmt.Errorf("%q is a board, and --gt, --lt, --xx and --incr are for plain sorted sets: a board's MODE says how its events count", t.key)
	case t.kind == members && o.Columns.ID != "" && o.Columns.ID != "none":
		return fmt.Errorf("--id is for a board's events, and there is no board %q: a plain sorted set remembers no IDs", t.key)
	case o.Correct && t.kind != events:
		return fmt.Errorf("--correct is for a board, and %q is not one", t.key)
	case o.Correct && o.Columns.Voter != "":
		return errors.New("--correct cannot go with --voter: a vote is never a correction")
	case t.kind == events:
		return blame("--correct", t.server.definition.CheckEvent(&board.Event{IsCorrection: o.Correct}))
	case !t.inDoubt || hasRule:
		return nil
	}
	offsets, err := f.Offsets(ctx)
	if err == nil && offsets == "" {
		return noBoard(t.key)
	}
	return err
}

// offsetsKey names the hash that holds a plain sorted set's offsets.
func (f *Feed) offsetsKey() string { return OffsetsKey(f.target.key) }

// CheckSet returns a warning if the key is meant for a plain sorted set and does not exist, or else "".
func (f *Feed) CheckSet(ctx context.Context) (warning string, _ error) {
	if f.target.kind != members {
		return "", nil
	}
	found, err := f.client.Exists(ctx, f.target.key).Result()
	if err != nil || found > 0 {
		return "", err
	}
	return fmt.Sprintf("the set %q is missing, though its offsets show that messages were consumed, and those will not be read again: "+
		"to start again, stop the consumer, DEL both %[1]q and %q, and run it again", f.target.key, f.offsetsKey()), nil
}

// Offsets returns those that the key has for the topic, or "".
func (f *Feed) Offsets(ctx context.Context) (string, error) {
	command := []any{"RANK.OFFSETS", f.target.key}
	if f.target.kind == members {
		command = []any{"HGETALL", f.offsetsKey()}
	}
	reply, err := f.client.Do(ctx, command...).Result()
	if err != nil {
		return "", fmt.Errorf("reading the offsets in %q: %w", command[1], err)
	}
	return field[string](reply, f.topic), nil
}

// A FeedBatch is the rows of some messages. The zero value is empty.
type FeedBatch struct {
	rows batch
	args []any // what follows the offsets in its command
	// messages has the number of each entry's message.
	messages []int
}

// FeedRows is the most messages that a batch takes.
const FeedRows = commandRows

// IsFull reports whether the batch should be sent before it takes more.
func (b *FeedBatch) IsFull() bool { return b.rows.rows >= FeedRows || b.rows.isFull() }

// Add reads a message into a batch, or returns why it is bad. A [Remark] will call it by number.
// Without a time of its own it has at, in Unix milliseconds, if that is positive.
func (f *Feed) Add(b *FeedBatch, number int, message []byte, at int64) error {
	read, err := f.reader.Read(message)
	if err != nil {
		return err
	}
	r := row{Row: *read}
	r.Line = number
	if r.Time == 0 {
		r.Time = max(at, 0)
	}
	if err := f.target.checkValues(&r); err != nil {
		return err
	}
	if r.Time != 0 && f.target.kind == events {
		var digits [20]byte
		if _, err := board.ParseTime(strconv.AppendInt(digits[:0], r.Time, 10)); err != nil {
			return err
		}
	}
	b.rows.add(&r)
	return nil
}

// CheckKeys returns an error if a flag names a key that no message so far has had.
func (f *Feed) CheckKeys() error { return f.reader.CheckKeys() }

// Finish readies a batch for Apply, after its last message.
func (f *Feed) Finish(b *FeedBatch) {
	if f.target.kind == members {
		b.args = f.options.appendWords(make([]any, 0, 2*b.rows.rows+3))
		for r := range b.rows.all {
			b.args, b.messages = append(b.args, protocol.AppendDouble(nil, r.Score), r.Member), append(b.messages, r.Line)
		}
		return
	}
	steps := f.target.encode(&b.rows)
	if len(steps) > 0 {
		b.args = make([]any, 0, len(steps)*len(steps[0].args)+1)
	}
	if f.options.Correct {
		b.args = append(b.args, "CORRECT")
	}
	// An entry is a command, with a count and a verb in place of its name and its key.
	for _, s := range steps {
		name, _ := s.args[0].(string)
		s.args[0], s.args[1] = len(s.args)-1, strings.TrimPrefix(name, "RANK.")
		b.args, b.messages = append(b.args, s.args...), append(b.messages, s.first)
	}
}

// A Remark is the server's word on a message that did not simply count.
type Remark struct {
	Number      int
	Fate, Cause string // as RANK.CONSUME gives them
}

// Apply counts a batch and moves the offsets from expected to next, or does neither. After an
// error that [IsOutage], it may have done both.
func (f *Feed) Apply(ctx context.Context, b *FeedBatch, expected, next string) ([]Remark, error) {
	command := []any{"RANK.CONSUME", f.target.key}
	if f.target.kind == members {
		command = []any{"RANK.ZCONSUME", f.target.key, f.offsetsKey()}
	}
	reply, err := f.client.Do(ctx, append(append(command, f.topic, expected, next), b.args...)...).Slice()
	switch {
	case redis.HasErrorPrefix(err, "OFFSETS"):
		return nil, ErrOffsetsDiffer
	case redis.HasErrorPrefix(err, "unknown command"):
		return nil, fmt.Errorf("the server has no %s: it is not rankd, or is an older one", command[0])
	case err != nil:
		return nil, err
	}
	remarks := make([]Remark, len(reply))
	for i, item := range reply {
		var parts [3]any
		copy(parts[:], listOf(item))
		entry, ok := parts[0].(int64)
		if !ok || uint64(entry) >= uint64(len(b.messages)) {
			return nil, fmt.Errorf("the reply to %s has %v, which names no entry", command[0], item)
		}
		remarks[i].Number = b.messages[entry]
		remarks[i].Fate, _ = parts[1].(string)
		remarks[i].Cause, _ = parts[2].(string)
	}
	return remarks, nil
}
