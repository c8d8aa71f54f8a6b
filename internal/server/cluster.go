package server

import (
	"strings"

	"github.com/rankd/rankd/internal/command"
)

// Clients send these to learn what kind of server they have reached. rankd answers
// as a lone Redis does.
var clusterCommands = []command.Spec{
	{Name: "cluster", Arity: -2, Run: onClient(cluster),
		Syntax:  "subcommand [argument...]",
		Summary: "Answers that cluster support is disabled."},
	{Name: "readonly", Arity: 1, Run: onClient(noCluster),
		Summary: "Answers that cluster support is disabled."},
	{Name: "readwrite", Arity: 1, Run: onClient(noCluster),
		Summary: "Answers that cluster support is disabled."},
	{Name: "asking", Arity: 1, Run: onClient(noCluster),
		Summary: "Answers that cluster support is disabled."},
}

const errNoCluster command.Error = "ERR This instance has cluster support disabled"

// clusterArities are of the subcommands of CLUSTER, which Redis checks before it
// refuses them. They are not rows, since none of them does anything.
var clusterArities = map[string]int{
	"addslots": -3, "addslotsrange": -4, "bumpepoch": 2, "count-failure-reports": 3,
	"countkeysinslot": 3, "delslots": -3, "delslotsrange": -4, "failover": -2,
	"flushslots": 2, "forget": 3, "getkeysinslot": 4, "help": 2,
	"info": 2, "keyslot": 3, "links": 2, "meet": -4,
	"migration": -4, "myid": 2, "myshardid": 2, "nodes": 2,
	"replicas": 3, "replicate": 3, "reset": -2, "saveconfig": 2,
	"set-config-epoch": 3, "setslot": -4, "shards": 2, "slaves": 3,
	"slot-stats": -4, "slots": 2, "syncslots": -3,
}

func cluster(_ *Client, args [][]byte) error {
	name := strings.ToLower(string(args[1]))
	arity, isKnown := clusterArities[name]
	switch subcommand := (command.Spec{Arity: arity}); {
	case !isKnown:
		return command.Errorf("ERR unknown subcommand '%s'. Try CLUSTER HELP.", command.Excerpt(args[1]))
	case !subcommand.Accepts(len(args)):
		return command.WrongArity("cluster|" + name)
	}
	return errNoCluster
}

func noCluster(*Client, [][]byte) error { return errNoCluster }
