// Package kafkatest gives a test or a benchmark a topic on franz-go's kfake, which is not a real Kafka.
package kafkatest

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Topic is the one that a cluster starts with.
const Topic = "points"

// A Cluster is brokers on loopback, and a producer.
type Cluster struct {
	*kfake.Cluster
	Partitions int32
}

// New starts a cluster, which the caller must close.
func New(partitions int32, options ...kfake.Opt) (*Cluster, error) {
	cluster, err := kfake.NewCluster(append(options, kfake.SeedTopics(partitions, Topic))...)
	return &Cluster{cluster, partitions}, err
}

// Start is New for a cluster that ends with the test.
func Start(t testing.TB, partitions int32, options ...kfake.Opt) *Cluster {
	t.Helper()
	c, err := New(partitions, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// Client returns one that produces to the partition that each record names.
func (c *Cluster) Client(options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(options, kgo.SeedBrokers(c.ListenAddrs()...), kgo.DefaultProduceTopic(Topic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
}

// Produce deals out n messages to the partitions in turn.
func (c *Cluster) Produce(ctx context.Context, n int, message func(i int) string, options ...kgo.Opt) error {
	client, err := c.Client(options...)
	if err != nil {
		return err
	}
	defer client.Close()
	var outcome kgo.FirstErrPromise
	for i := range n {
		client.Produce(ctx, &kgo.Record{Partition: int32(i) % c.Partitions, Value: []byte(message(i))}, outcome.Promise())
	}
	return errors.Join(client.Flush(ctx), outcome.Err())
}

// Numbered returns messages that each give 1 to a member of their own, from m<first> on. So one
// that is lost cannot make up for one that counts twice.
func Numbered(first int) func(i int) string {
	return func(i int) string { return fmt.Sprintf(`{"member":"m%d","score":1}`, first+i) }
}
