package web

import (
	"github.com/rankd/rankd/internal/commit/replica"
	"github.com/rankd/rankd/internal/server"
)

// A replicaSet is a set as one of its nodes sees it.
type replicaSet struct {
	Addr       string        `json:"addr"`
	IsLeader   bool          `json:"isLeader"`
	Leader     *string       `json:"leader"`
	Problem    *string       `json:"problem"`
	LastChange *leaderChange `json:"lastChange"`
	Nodes      []node        `json:"nodes"`
}

type leaderChange struct {
	Time int64   `json:"time"`
	From *string `json:"from"`
	To   string  `json:"to"`
}

// A node has nulls for what only the leader knows.
type node struct {
	Addr      string  `json:"addr"`
	Role      string  `json:"role"`
	Answering *bool   `json:"answering"`
	Lag       *uint64 `json:"lag"`
}

func describeReplicaSet(rankd *server.Server) *replicaSet {
	if rankd.Replica() == nil {
		return nil
	}
	status := rankd.Replica().Status()
	set := &replicaSet{Addr: status.Addr, IsLeader: status.Term != nil, Leader: unlessEmpty(status.Leader)}
	if status.Refusal != nil {
		set.Problem = new(status.Refusal.Error())
	}
	if change := rankd.LastLeaderChange(); change != nil {
		set.LastChange = &leaderChange{change.At.UnixMilli(), unlessEmpty(change.From), change.To}
	}
	for _, m := range status.Members {
		n := node{Addr: m.Addr, Role: "follower"}
		switch {
		case m.Suffrage == replica.Learner:
			n.Role = "learner"
		case m.Addr == status.Leader:
			n.Role = "leader"
		}
		if set.IsLeader {
			n.Answering, n.Lag = new(m.IsResponsive || m.ID == status.ID), &m.Lag
		}
		set.Nodes = append(set.Nodes, n)
	}
	return set
}

func unlessEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
