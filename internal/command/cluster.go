package command

import "strings"

// Clients send these to learn what kind of server they have reached. rankd answers
// as a lone Redis does.
var clusterCommands = []spec{
	{name: "role", arity: 1, run: role,
		summary: "Says that the server is a master with no replicas."},
	{name: "cluster", arity: -2, run: cluster,
		syntax:  "subcommand [argument...]",
		summary: "Answers that cluster support is disabled."},
	{name: "readonly", arity: 1, run: noCluster,
		summary: "Answers that cluster support is disabled."},
	{name: "readwrite", arity: 1, run: noCluster,
		summary: "Answers that cluster support is disabled."},
	{name: "asking", arity: 1, run: noCluster,
		summary: "Answers that cluster support is disabled."},
}

const errNoCluster replyError = "ERR This instance has cluster support disabled"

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
	switch subcommand := (spec{arity: arity}); {
	case !isKnown:
		return errorf("ERR unknown subcommand '%s'. Try CLUSTER HELP.", excerpt(args[1]))
	case !subcommand.accepts(len(args)):
		return wrongArity("cluster|" + name)
	}
	return errNoCluster
}

func noCluster(*Client, [][]byte) error { return errNoCluster }

func role(c *Client, _ [][]byte) error {
	c.reply.Array(3)
	c.reply.BulkString("master")
	c.reply.Int(0)   // the replication offset
	c.reply.Array(0) // the replicas
	return nil
}
