package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A server is one end of a migration.
type server struct {
	*redis.Client
	end  string            // "source" or "destination"
	info map[string]string // the fields of INFO, at the start
	keys map[int]int64     // how many each database had then

	lacksFieldExpiry bool // it has refused HPTTL as unknown
}

func identify(ctx context.Context, end string, client *redis.Client) (*server, error) {
	s := &server{Client: client, end: end, info: map[string]string{}, keys: map[int]int64{}}
	info, err := client.Info(ctx).Result()
	if err != nil {
		return nil, s.blame(err)
	}
	for line := range strings.Lines(info) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		s.info[name] = value
		var db, keys int64
		if _, err := fmt.Sscanf(line, "db%d:keys=%d", &db, &keys); err == nil {
			s.keys[int(db)] = keys
		}
	}
	if s.info["cluster_enabled"] == "1" {
		return nil, fmt.Errorf("the %s is a node of a cluster, and has only some of its keys: clusters are not supported", end)
	}
	return s, nil
}

// checkPair refuses to write to a replica, or to copy a database onto itself.
func checkPair(from, to *server) error {
	share := func(field string) bool { return from.info[field] != "" && from.info[field] == to.info[field] }
	switch sameDB := from.db() == to.db(); {
	case sameDB && share("run_id"):
		return errors.New("the source and the destination are the same database of the same server")
	case to.info["role"] == "slave":
		return errors.New("the destination is a replica: give its primary")
	case sameDB && share("master_replid"):
		return errors.New("the source is a replica of the destination, so they are the same database")
	}
	return nil
}

func (s *server) db() int { return s.Options().DB }

func (s *server) isRankd() bool { return s.info["server_name"] == "rankd" }

func (s *server) otherDatabases() map[int]int64 {
	others := maps.Clone(s.keys)
	delete(others, s.db())
	return others
}

// blame says which end an error, if any, came from.
func (s *server) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the %s: %w", s.end, err)
}

// send runs a pipeline or a transaction, and returns the first failure of a
// command that is not expected. A null is no failure.
func (s *server) send(ctx context.Context, pipe redis.Pipeliner, expected ...string) error {
	commands, err := pipe.Exec(ctx)
	if _, isReply := errors.AsType[redis.Error](err); !isReply {
		return s.blame(err)
	}
	var aborted error // stands for a refusal that another command spells out
	for _, command := range commands {
		switch err := command.Err(); {
		case err == nil || errors.Is(err, redis.Nil) || refusedAs(err, expected...):
		case refusedAs(err, "EXECABORT"):
			aborted = err
		default:
			return s.blame(fmt.Errorf("%s: %w", strings.ToUpper(command.Name()), err))
		}
	}
	return s.blame(aborted)
}

// How the refusals begin that a migration expects.
const (
	wrongType      = "WRONGTYPE"
	noSuchKey      = "no such key"
	noSuchBoard    = "there is no board"
	unknownCommand = "unknown command"
)

func refusedAs(err error, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if redis.HasErrorPrefix(err, prefix) {
			return true
		}
	}
	return false
}

// boards picks out the names that are boards, which TYPE calls sorted sets.
func (s *server) boards(ctx context.Context, names []string) (map[string]bool, error) {
	if !s.isRankd() {
		return nil, nil
	}
	pipe := s.Pipeline()
	infos := map[string]*redis.Cmd{}
	for _, name := range names {
		if infos[name] == nil && !strings.Contains(name, "@") {
			infos[name] = pipe.Do(ctx, "RANK.INFO", name)
		}
	}
	if err := s.send(ctx, pipe, wrongType, noSuchBoard); err != nil {
		return nil, err
	}
	boards := map[string]bool{}
	for name, info := range infos {
		boards[name] = info.Err() == nil
	}
	return boards, nil
}
