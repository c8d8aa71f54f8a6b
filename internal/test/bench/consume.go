package main

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/test/kafkatest"
)

// consumeShare times rankd import and rankd consume on the same events, one for each member of the
// large set, and gives the second's rate as a share of the first's.
func consumeShare(ctx context.Context, r *rig) (sample, error) {
	const partitions = 8
	kafka, err := kafkatest.New(partitions)
	if err != nil {
		return sample{}, err
	}
	defer kafka.Close()
	s, err := r.serve(ctx, vacant.kept(synced), writing)
	if err != nil {
		return sample{}, err
	}
	timeRun := func(args ...string) (sample, error) {
		create := strings.Fields("RANK.CREATE " + largeKey + " PERIOD all PERIOD day PERIOD week PERIOD month")
		if err := s.send(ctx, 2, func(i int) []string { return [][]string{{"FLUSHALL", "SYNC"}, create}[i] }); err != nil {
			return sample{}, err
		}
		if err := s.awaitRest(ctx); err != nil {
			return sample{}, err
		}
		return s.fill(ctx, r.members, exec.CommandContext(ctx, r.command[0], append(args, "--url", s.url())...), timeOf)
	}
	return inScratch(func(dir string) (sample, error) {
		path, now := filepath.Join(dir, "events.jsonl"), time.Now().UnixMilli()
		var events []string
		err := writeLarge(path, "", r.members, func(w io.Writer, member string, score int) {
			events = append(events, fmt.Sprintf(`{"member":%q,"score":%d,"time":%d}`, member, score, now))
			fmt.Fprintln(w, events[len(events)-1])
		})
		if err != nil {
			return sample{}, err
		}
		if err := kafka.Produce(ctx, len(events), func(i int) string { return events[i] }); err != nil {
			return sample{}, err
		}
		imported, err := timeRun("import", largeKey, path)
		if err != nil {
			return sample{}, err
		}
		consumed, err := timeRun("consume", "--exit-at-end", "--brokers", kafka.ListenAddrs()[0], "--topic", kafkatest.Topic, largeKey)
		return sample{value: imported.value / consumed.value}, err
	})
}
