package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A server is one end of a migration.
type server struct {
	*redis.Client
	end  string            // "source" or "destination"
	info map[string]string // the fields of INFO, at the start
	keys map[int]int64     // how many each database had then

	movesBoards bool // whether it is a rankd that has DUMP and RESTORE

	// Commands that it has refused, as old servers and managed services do.
	lacksFieldExpiry, lacksMemoryUsage, lacksTime bool
}

func identify(ctx context.Context, end string, client *redis.Client) (*server, error) {
	s := &server{Client: client, end: end, keys: map[int]int64{}}
	var err error
	if s.info, err = s.readInfo(ctx); err != nil {
		return nil, err
	}
	for name, value := range s.info {
		var db, keys int64
		if _, err := fmt.Sscanf(name+":"+value, "db%d:keys=%d", &db, &keys); err == nil {
			s.keys[int(db)] = keys
		}
	}
	if s.info["cluster_enabled"] == "1" {
		return nil, fmt.Errorf("the %s is a node of a cluster, and has only some of its keys: clusters are not supported", end)
	}
	if s.isRankd() {
		described, err := client.Do(ctx, "COMMAND", "INFO", "RESTORE.FROM").Slice()
		if err != nil {
			return nil, s.blame(err)
		}
		s.movesBoards = len(described) == 1 && described[0] != nil
	}
	return s, nil
}

func (s *server) readInfo(ctx context.Context, sections ...string) (map[string]string, error) {
	text, err := s.Info(ctx, sections...).Result()
	if isRefusal(err) {
		return nil, s.blame(fmt.Errorf("INFO is needed, to tell a cluster or a stale replica: %w", err))
	}
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	return fields, s.blame(err)
}

// checkLink refuses a replica that has lost its primary, whose old data would pass verification.
func (s *server) checkLink(ctx context.Context) error {
	info, err := s.readInfo(ctx, "replication")
	if err != nil || info["role"] != "slave" || info["master_link_status"] == "up" {
		return err
	}
	return fmt.Errorf("the %s is a replica that has lost the link to its master %s, so its data may be stale: "+
		"copy from the master or wait for the link, or if the master is gone for good, give the replica REPLICAOF NO ONE",
		s.end, net.JoinHostPort(info["master_host"], info["master_port"]))
}

// now reads the server's clock, or this machine's if the server will not tell.
func (s *server) now(ctx context.Context) (time.Time, error) {
	if !s.lacksTime {
		now, err := s.Time(ctx).Result()
		s.lacksTime = isDisabled(err)
		if !s.lacksTime {
			return now, s.blame(err)
		}
	}
	return time.Now(), nil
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
	if !isRefusal(err) {
		return s.blame(err)
	}
	var aborted error // stands for a refusal that another command explains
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
	keyIsBoard     = "this key is a board"
	noSuchKey      = "no such key"
	noSuchBoard    = "there is no board"
	unknownCommand = "unknown command"
	anyRefusal     = ""
)

// isRefusal tells a server's reply from a failure to get one.
func isRefusal(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok
}

// isDisabled reports whether a command is missing or forbidden, which each service words in its
// own way, and not refused for the moment.
func isDisabled(err error) bool {
	return isRefusal(err) && !errors.Is(err, redis.Nil) && !refusedAs(err, "LOADING", "BUSY", "MASTERDOWN")
}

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
