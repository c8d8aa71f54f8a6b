package transfer

import (
	"fmt"
	"slices"
	"strings"
)

// A Status is a node's reply to REPLICAS STATUS.
type Status struct {
	Addr, Set, Leader string
	Problem           string // why it serves no data
	Contact           string // a member of the set that it waits to rejoin
	IsLeader          bool
	Term              int64
	Members           []Member
	// Unreached is why other nodes are of no help, if none was found to lead.
	Unreached error
}

// A Member is a node of a set. Only the leader knows IsAnswering and Lag.
type Member struct {
	Addr, ID, Suffrage string
	IsAnswering        bool
	Lag                int64 // in entries
}

func (s *Status) addrs() (addrs []string) {
	for _, m := range s.Members {
		addrs = append(addrs, m.Addr)
	}
	return addrs
}

// describeLosses takes the addresses of nodes that are in no set, and returns nil if none is a voter's.
func (s *Status) describeLosses(outsiders []string) error {
	var voters int
	var lost []string
	for _, m := range s.Members {
		if m.Suffrage == "learner" {
			continue
		}
		voters++
		if slices.Contains(outsiders, m.Addr) {
			lost = append(lost, m.Addr)
		}
	}
	if lost == nil {
		return nil
	}
	outlook := "they rejoin once the others have elected a leader"
	if 2*len(lost) >= voters {
		outlook = "unless their folders come back, no leader can be elected: see rankd replicas recover"
	}
	return fmt.Errorf("these members are now empty nodes, and cannot vote: %s\n%s", strings.Join(lost, ", "), outlook)
}

func parseStatus(reply any) *Status {
	s := &Status{
		Addr: field[string](reply, "addr"), Set: field[string](reply, "set"), Leader: field[string](reply, "leader"), Contact: field[string](reply, "contact"),
		Problem: field[string](reply, "problem"), IsLeader: field[string](reply, "role") == "leader", Term: field[int64](reply, "term"),
	}
	for _, m := range field[[]any](reply, "members") {
		s.Members = append(s.Members, Member{
			Addr: field[string](m, "addr"), ID: field[string](m, "id"), Suffrage: field[string](m, "suffrage"),
			IsAnswering: field[int64](m, "answering") == 1, Lag: field[int64](m, "lag"),
		})
	}
	return s
}

// field returns a value of a RESP2 map, or zero.
func field[T any](reply any, name string) (value T) {
	pairs, _ := reply.([]any)
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] == name {
			value, _ = pairs[i+1].(T)
		}
	}
	return value
}
