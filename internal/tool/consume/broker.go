package consume

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/rankd/rankd/internal/value/board"
)

const (
	// askTimeout bounds franz-go's own retries, so that an outage is reported.
	askTimeout = 10 * time.Second
	// metadataAge is how long kadm may answer from its cache. franz-go takes no less.
	metadataAge = 10 * time.Millisecond
	// fetchBytes bounds what is buffered for each broker, before it is decompressed.
	fetchBytes = 16 << 20
)

// A broker answers questions about one topic, and makes clients that read it.
type broker struct {
	topic       string
	options     []kgo.Opt
	client      *kgo.Client
	admin       *kadm.Client // over that
	hasAnswered bool
}

func newBroker(k Kafka, topic string) (*broker, error) {
	if topic == "" {
		return nil, errors.New("--topic is empty")
	}
	options, err := k.clientOptions()
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(slices.Clip(options), kgo.MetadataMinAge(metadataAge), kgo.RetryTimeout(askTimeout/2))...)
	if err != nil {
		return nil, fmt.Errorf("--brokers: %w", err)
	}
	return &broker{topic: topic, options: options, client: client, admin: kadm.NewClient(client)}, nil
}

func (b *broker) close() { b.client.Close() }

// A brokerError is a failure to ask Kafka, or a refusal.
type brokerError struct {
	error
	mayPass bool
}

// explain lets no fault pass before the first answer, when the flags are the likely cause.
func (b *broker) explain(err error) error {
	refusal, isRefusal := errors.AsType[*kerr.Error](err)
	switch {
	case err == nil:
		return nil
	case isRefusal:
		return &brokerError{fmt.Errorf("the topic %q: %w", b.topic, err), refusal.Retriable}
	}
	return &brokerError{fmt.Errorf("cannot read the topic %q: %w", b.topic, err), b.hasAnswered}
}

// formatID writes a topic's ID as Kafka's own tools do.
func formatID(id [16]byte) string { return base64.RawURLEncoding.EncodeToString(id[:]) }

// A topicState has an element of each list for each partition.
type topicState struct {
	id           string
	starts, ends []int64
	stable       []int64 // where the first open transaction begins, or else the end

	// checksEpochs is false for a broker that gives records an epoch, but cannot be asked where one ends.
	checksEpochs bool
}

func (b *broker) describe(ctx context.Context) (*topicState, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	metadata, err := b.admin.Metadata(ctx, b.topic)
	topic := metadata.Topics[b.topic]
	if err == nil && errors.Is(topic.Err, kerr.UnknownTopicOrPartition) {
		return nil, fmt.Errorf("there is no topic %q: it was deleted, or has yet to be made", b.topic)
	} else if err = cmp.Or(err, topic.Err); err != nil {
		return nil, b.explain(err)
	}
	b.hasAnswered = true
	t, n := &topicState{id: formatID(topic.ID)}, max(len(topic.Partitions), 1)
	if t.checksEpochs, err = b.checksEpochs(ctx); err != nil {
		return nil, err
	}
	if t.starts, err = b.list(ctx, n, b.admin.ListStartOffsets); err != nil {
		return nil, err
	}
	if t.stable, err = b.list(ctx, n, b.admin.ListCommittedOffsets); err != nil {
		return nil, err
	}
	t.ends, err = b.list(ctx, n, b.admin.ListEndOffsets)
	return t, err
}

func (b *broker) checksEpochs(ctx context.Context) (bool, error) {
	ask := kmsg.NewPtrApiVersionsRequest()
	ask.ClientSoftwareName, ask.ClientSoftwareVersion = "rankd", "1" // a broker refuses empty ones
	versions, err := ask.RequestWith(ctx, b.client)
	if err == nil {
		err = kerr.ErrorForCode(versions.ErrorCode)
	}
	if err != nil {
		return false, b.explain(err)
	}
	const firstForConsumers = 2
	return slices.ContainsFunc(versions.ApiKeys, func(k kmsg.ApiVersionsResponseApiKey) bool {
		return k.ApiKey == kmsg.OffsetForLeaderEpoch.Int16() && k.MaxVersion >= firstForConsumers
	}), nil
}

// list returns an offset for every partition, or an error.
func (b *broker) list(ctx context.Context, partitions int, ask func(context.Context, ...string) (kadm.ListedOffsets, error)) ([]int64, error) {
	listed, err := ask(ctx, b.topic)
	if err = cmp.Or(err, listed.Error()); err != nil {
		return nil, b.explain(err)
	}
	offsets := make([]int64, partitions)
	for i := range offsets {
		answer, found := listed.Lookup(b.topic, int32(i))
		if !found || answer.Offset < 0 {
			return nil, b.explain(fmt.Errorf("no broker gave an offset for partition %d", i))
		}
		offsets[i] = answer.Offset
	}
	return offsets, nil
}

// An origin is where a first run starts: a time in Unix milliseconds, or one of these.
type origin int64

const (
	earliest origin = iota
	latest
)

func parseOrigin(text string) (origin, error) {
	switch text {
	case "earliest", "":
		return earliest, nil
	case "latest":
		return latest, nil
	}
	at, err := board.ParseTime([]byte(text))
	if err != nil {
		return 0, fmt.Errorf("--from takes earliest, latest or a time, and %w", err)
	}
	if at > time.Now().UnixMilli() {
		return 0, fmt.Errorf("--from %s is in the future: to read only new messages, give --from latest", text)
	}
	return origin(at), nil
}

func (b *broker) locate(ctx context.Context, from origin, t *topicState) (position, error) {
	switch from {
	case earliest:
		return positionAt(t.id, t.starts), nil
	case latest:
		return positionAt(t.id, t.stable), nil
	}
	offsets, err := b.list(ctx, len(t.starts), func(ctx context.Context, topics ...string) (kadm.ListedOffsets, error) {
		return b.admin.ListOffsetsAfterMilli(ctx, int64(from), topics...)
	})
	return positionAt(t.id, offsets), err
}

// read returns a client that fetches from a position.
func (b *broker) read(from position, t *topicState) (*kgo.Client, error) {
	offsets := map[int32]kgo.Offset{}
	for i, c := range from.cursors {
		if !t.checksEpochs {
			c.epoch = noEpoch
		}
		offsets[int32(i)] = kgo.NewOffset().At(c.offset).WithEpoch(c.epoch)
	}
	return kgo.NewClient(append(slices.Clip(b.options),
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{b.topic: offsets}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // or the position would stop short of a transaction's marker, and of all that it aborts
		kgo.FetchMaxBytes(fetchBytes),
	)...)
}
