package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// A transfer prepares servers and files, and returns the arguments of the rankd
// command to measure, and the server that must then hold the large set.
type transfer func(ctx context.Context, r *rig, dir string) (args []string, holder *server, err error)

func peakRow(name string, t transfer) row {
	return row{
		id: "transfer", title: "Peak resident memory of rankd " + name + ", 1M members",
		unit: inBytes, target: forScale(shareOfLeast), measure: t.peak, rankdOnly: true,
	}
}

func levelRow(name string, t transfer) row {
	return row{
		id: "transfer-growth", title: "Peak resident memory of rankd " + name + ", 10M members against 1M",
		unit: asFactor, target: atMost(1.5, ownFigure), measure: growth(t.peak, valueOf), rankdOnly: true, onRequest: true,
	}
}

var (
	vacant = dataset{name: "vacant", load: func(context.Context, *server, int) error { return nil }}

	importing transfer = func(ctx context.Context, r *rig, dir string) ([]string, *server, error) {
		s, err := r.serve(ctx, vacant.kept(synced), writing)
		if err != nil {
			return nil, nil, err
		}
		path := filepath.Join(dir, "rows.csv")
		err = writeLarge(path, "member,score\n", r.members, func(w io.Writer, member string, score int) {
			fmt.Fprintf(w, "%s,%d\n", member, score)
		})
		return []string{"import", "--url", s.url(), largeKey, path}, s, err
	}

	exporting transfer = func(ctx context.Context, r *rig, dir string) ([]string, *server, error) {
		s, err := r.serve(ctx, large, reading)
		if err != nil {
			return nil, nil, err
		}
		return []string{"export", "--url", s.url(), "--output", filepath.Join(dir, "rows.csv"), largeKey}, s, nil
	}

	// migrating copies from one database to another, since a rig runs one server at a time.
	migrating transfer = func(ctx context.Context, r *rig, _ string) ([]string, *server, error) {
		s, err := r.serve(ctx, large, writing)
		if err != nil {
			return nil, nil, err
		}
		err = s.client.Move(ctx, largeKey, 1).Err()
		return []string{"migrate", "--from", s.url() + "/1", "--to", s.url() + "/0"}, s, err
	}
)

func (s *server) url() string { return "redis://" + s.Addr() }

// writeLarge writes a file with the members and scores of the large dataset.
func writeLarge(path, header string, members int, write func(w io.Writer, member string, score int)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer flushDisks()
	w, rng := bufio.NewWriter(file), seeded(dataSeed)
	fmt.Fprint(w, header)
	for _, id := range rng.Perm(members) {
		write(w, member(id), rng.IntN(members))
	}
	return errors.Join(w.Flush(), file.Close())
}

func (t transfer) time(ctx context.Context, r *rig) (sample, error) {
	return t.run(ctx, r, timeOf)
}

func (t transfer) peak(ctx context.Context, r *rig) (sample, error) {
	return t.run(ctx, r, peakOf)
}

func (t transfer) run(ctx context.Context, r *rig, meter func(*exec.Cmd) (float64, error)) (sample, error) {
	return inScratch(func(dir string) (sample, error) {
		args, holder, err := t(ctx, r, dir)
		if err != nil {
			return sample{}, err
		}
		return holder.fill(ctx, r.members, exec.CommandContext(ctx, r.command[0], args...), meter)
	})
}

// pipeTime loads the same rows as importing, a ZADD for each.
func pipeTime(ctx context.Context, r *rig) (sample, error) {
	cli, err := peer.Find(peer.Redis, "redis-cli")
	if err != nil {
		return sample{}, err
	}
	s, err := r.serve(ctx, vacant, writing)
	if err != nil {
		return sample{}, err
	}
	return inScratch(func(dir string) (sample, error) {
		path := filepath.Join(dir, "rows.resp")
		var next batch
		err := writeLarge(path, "", r.members, func(w io.Writer, member string, score int) {
			next = batch{wire: next.wire[:0]}
			next.add([]string{"ZADD", largeKey, strconv.Itoa(score), member})
			_, _ = w.Write(next.wire) // Flush tells
		})
		if err != nil {
			return sample{}, err
		}
		commands, err := os.Open(path)
		if err != nil {
			return sample{}, err
		}
		defer commands.Close()
		host, port, _ := net.SplitHostPort(s.Addr())
		cmd := exec.CommandContext(ctx, cli, "-h", host, "-p", port, "--pipe")
		cmd.Stdin = commands
		return s.fill(ctx, r.members, cmd, timeOf)
	})
}

func inScratch(work func(dir string) (sample, error)) (sample, error) {
	dir, err := os.MkdirTemp("", "rankd-transfer-")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(dir)
	return work(dir)
}

// fill meters a program, after which the server must hold the whole large set.
func (s *server) fill(ctx context.Context, members int, cmd *exec.Cmd, meter func(*exec.Cmd) (float64, error)) (sample, error) {
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	value, err := meter(cmd)
	if err != nil {
		return sample{}, fmt.Errorf("%v: %w\n%s", cmd, err, &output)
	}
	return sample{value: value}, s.expect(ctx, members, "ZCARD", largeKey)
}

func timeOf(cmd *exec.Cmd) (float64, error) {
	start := time.Now()
	err := cmd.Run()
	return time.Since(start).Seconds(), err
}

// peakOf samples a program's memory. The peak in its rusage would not do, since
// that starts from this process's.
func peakOf(cmd *exec.Cmd) (float64, error) {
	const interval = 5 * time.Millisecond
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for peak := 0; ; {
		select {
		case err := <-ended:
			return float64(peak), err
		case <-time.After(interval):
			resident, _ := residentBytes(cmd.Process.Pid) // which fails once it has ended
			peak = max(peak, resident)
		}
	}
}
