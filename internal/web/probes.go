package web

import (
	"io"
	"net/http"
)

// Probes answer anyone, so they give no reasons.
const (
	healthPath = "/healthz"
	leaderPath = "/leader"
)

// tellHealth has only a full disk to tell of, as one that fails outright stops the server.
func (s *Server) tellHealth(w http.ResponseWriter, _ *http.Request) {
	status, _ := s.rankd.Persistence()
	answerProbe(w, !status.IsFull, "unhealthy")
}

func (s *Server) tellLeader(w http.ResponseWriter, _ *http.Request) {
	answerProbe(w, s.rankd.IsLeader(), "not the leader")
}

func answerProbe(w http.ResponseWriter, isOK bool, otherwise string) {
	if !isOK {
		http.Error(w, otherwise, http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n") // fails only if the client has gone
}
