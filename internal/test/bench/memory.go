package main

import (
	"context"
	"strconv"
	"time"

	"github.com/rankd/rankd/internal/test/peer"
)

// idlePause lets a server finish rehashing and give back freed pages.
const idlePause = 2 * time.Second

func (s *server) idleBytes(ctx context.Context) (int, error) {
	if err := peer.Pause(ctx, idlePause); err != nil {
		return 0, err
	}
	return residentBytes(s.PID())
}

// weighed is d on a server whose resident memory is noted while it is empty.
func weighed(d dataset) dataset {
	return dataset{name: "weighed " + d.name, load: func(ctx context.Context, s *server, members int) (err error) {
		if s.emptyBytes, err = s.idleBytes(ctx); err != nil {
			return err
		}
		return d.load(ctx, s, members)
	}}
}

// bytesPer shares the memory of a weighed dataset among n items.
func (s *server) bytesPer(ctx context.Context, n int) (sample, error) {
	resident, err := s.idleBytes(ctx)
	return sample{value: float64(resident-s.emptyBytes) / float64(n)}, err
}

func memoryLoaded(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, weighed(large), reading)
	if err != nil {
		return sample{}, err
	}
	return s.bytesPer(ctx, r.members)
}

func memoryUpdated(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, weighed(large), writing)
	if err != nil {
		return sample{}, err
	}
	updates := incrementRandom
	updates.commands = 5_000_000
	if _, err := updates.run(ctx, r, s); err != nil {
		return sample{}, err
	}
	return s.bytesPer(ctx, r.members)
}

// nothing is the dataset of an empty server.
var nothing = dataset{name: "nothing", load: func(context.Context, *server, int) error { return nil }}

// memoryPerConnection opens as many as every contender allows by default, so it
// must not use the server's own client.
func memoryPerConnection(ctx context.Context, r *rig) (sample, error) {
	s, err := r.serve(ctx, weighed(nothing), writing)
	if err != nil {
		return sample{}, err
	}
	p, err := dial(s.Addr(), min(r.scaled(10_000), 10_000))
	if err != nil {
		return sample{}, err
	}
	defer p.close()
	increment := encode(1, 1, func(int) []string { return []string{"ZINCRBY", largeKey, "1", member(0)} })[0]
	for _, conn := range p {
		if err := conn.ask(increment); err != nil {
			return sample{}, err
		}
	}
	return s.bytesPer(ctx, len(p))
}

const likesPerPost = 5

func postKey(post int) string { return "blog:like:" + strconv.Itoa(post) }

// likes is many small keys of numeric user ids, with as many members in all as
// a large set. The command named count gives a key's size. Members are added
// one at a time and a key at a time: growing all the keys in step costs the
// peers half as much again, which would flatter rankd.
func likes(name, count string, like func(key, user, millis string) []string) dataset {
	return dataset{name: name, load: func(ctx context.Context, s *server, members int) error {
		posts := members / likesPerPost
		rng := seeded(dataSeed)
		now := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
		err := s.send(ctx, posts*likesPerPost, func(i int) []string {
			now += rng.Int64N(1000)
			user := rng.IntN(fullSize/likesPerPost)*likesPerPost + i%likesPerPost // distinct within a post
			return like(postKey(i/likesPerPost), strconv.Itoa(user), strconv.FormatInt(now, 10))
		})
		if err != nil {
			return err
		}
		if err := s.expect(ctx, posts, "DBSIZE"); err != nil {
			return err
		}
		return s.expect(ctx, likesPerPost, count, postKey(posts-1))
	}}
}

var (
	timedLikes = likes("timed likes", "ZCARD", func(key, user, millis string) []string {
		return []string{"ZADD", key, millis, user}
	})
	plainLikes = likes("plain likes", "SCARD", func(key, user, _ string) []string {
		return []string{"SADD", key, user}
	})
)

func memoryPerPost(d dataset) measure {
	return func(ctx context.Context, r *rig) (sample, error) {
		s, err := r.serve(ctx, weighed(d), reading)
		if err != nil {
			return sample{}, err
		}
		return s.bytesPer(ctx, r.members/likesPerPost)
	}
}
