package replicatest

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestOptionsThatASetCannotKeepItsPromiseWith(t *testing.T) {
	for phrase, change := range map[string]func(*rankd.Options){
		"--ephemeral":       func(o *rankd.Options) { o.Dir = "" },
		"everysec":          func(o *rankd.Options) { o.SyncEverySecond = true },
		"needs --advertise": func(o *rankd.Options) { o.Advertise = "" },
		"give --peers":      func(o *rankd.Options) { o.Peers = nil },
		"portless":          func(o *rankd.Options) { o.Peers = []string{"portless"} },
	} {
		options := newNodes(t, 1)[0].Options
		change(&options)
		_, err := rankd.Start(options)
		expectError(t, err, phrase)
	}
}

func TestANodeServesNoDataBeforeInit(t *testing.T) {
	client := start(newNodes(t, 1)...)[0].client()
	for _, line := range []string{"GET key", "SET key 1", "SENTINEL GET-MASTER-ADDR-BY-NAME rankd"} {
		expectRefusal(t, client, line, "rankd replicas init")
	}
}

func TestAPeerWithAnotherPassword(t *testing.T) {
	inParallel(t)
	nodes := newNodes(t, 2)
	nodes[0].Password, nodes[1].Password = "sesame", "barley"
	start(nodes...)
	expectError(t, nodes[0].InitReplicas(), `as a peer: it answers "WRONGPASS`)

	nodes[1].stop()
	nodes[1].Password = "sesame"
	start(nodes[1])
	form(t, nodes)
}

func TestOnlyTheStrongestPasswordActsAsAPeerOrAnOperator(t *testing.T) {
	inParallel(t)
	nodes := newNodes(t, 2)
	for _, n := range nodes {
		n.Password, n.ReadOnlyPassword, n.AdminPassword = "main", "reader", "admin"
	}
	leader := form(t, start(nodes...))[0]
	client := resptest.Open(t, leader.Addr(), resptest.RESP2)
	expectRefusal(t, client, "PEER HELLO", "NOAUTH")
	for _, password := range []string{"reader", "main"} {
		client.Prepare("AUTH "+password, "REPLICAS STATUS", "SENTINEL MASTERS")
		for _, line := range []string{"PEER HELLO", "PEER LAST x", "REPLICAS TRANSFER", "REPLICAS REMOVE " + nodes[1].Addr()} {
			expectRefusal(t, client, line, "NOPERM")
		}
	}
}

func TestABadFrameEndsOnlyItsConnection(t *testing.T) {
	inParallel(t)
	leader := form(t, start(newNodes(t, 2)...))[0]
	for phrase, frame := range map[string]string{"malformed": "nonsense", "too large": strings.Repeat("x", 1<<20+1)} {
		peer := leader.client()
		expectRefusal(t, peer, "PEER LAST x", "PEER HELLO must come first")
		peer.Prepare("PEER HELLO")
		expectRefusal(t, peer, "PEER LAST "+frame, phrase)
		expectClosed(t, peer)
	}
	leader.client().Check("INCR key", ":1")
}

func TestInitRunsOnce(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 3)...))
	nodes[0].client().Prepare("SET key 1")
	for _, n := range nodes {
		expectError(t, n.InitReplicas(), "a member of a replica set already")
	}
	nodes[0].client().Check("INCR key", ":2")
}

func TestInitsAtOnceMakeOneSet(t *testing.T) {
	inParallel(t)
	nodes := start(newNodes(t, 3)...)
	errs := make([]error, len(nodes))
	var inits sync.WaitGroup
	for i, n := range nodes {
		inits.Go(func() { errs[i] = n.InitReplicas() })
	}
	inits.Wait()
	if successes := strings.Count(fmt.Sprint(errs), "<nil>"); successes != 1 {
		t.Fatalf("the outcomes are %q", errs)
	}
	awaitLeader(t, nodes...)[0].client().Prepare("SET key 1")
	for _, n := range nodes {
		await(t, n.client(), "GET key", `"1"`)
	}
}

// fill gives a node that is not running a key, as a single server.
func fill(n *node, value string) {
	single, err := rankd.Start(n.alone())
	must(n.t, err)
	resptest.Open(n.t, single.Addr(), resptest.RESP2).Prepare("SET key " + value)
	must(n.t, single.Close())
}

func TestANodeWithOtherDataKeepsIt(t *testing.T) {
	inParallel(t)
	nodes := newNodes(t, 2)
	fill(nodes[1], "own")
	start(nodes...)
	expectError(t, nodes[0].InitReplicas(), nodes[1].Addr()+" has data of its own")

	leader := form(t, start(newNodes(t, 1)...))[0].client()
	expectRefusal(t, leader, "REPLICAS ADD "+nodes[1].Addr(), "has data of its own")

	nodes[1].stop()
	single, err := rankd.Start(nodes[1].alone())
	must(t, err)
	defer single.Close()
	resptest.Open(t, single.Addr(), resptest.RESP2).Check("GET key", `"own"`)
}

func TestANodeOfAnotherSetStaysInIt(t *testing.T) {
	inParallel(t)
	ours, theirs := form(t, start(newNodes(t, 1)...))[0], form(t, start(newNodes(t, 1)...))[0]
	theirs.client().Prepare("SET key theirs")
	expectRefusal(t, ours.client(), "REPLICAS ADD "+theirs.Addr(), "a member of another set")
	theirs.client().Check("GETSET key still", `"theirs"`)
}

func TestARemovalMustLeaveAMajority(t *testing.T) {
	inParallel(t)
	only := form(t, start(newNodes(t, 1)...))[0]
	expectRefusal(t, only.client(), "REPLICAS REMOVE "+only.Addr(), "it is the last voter")
	only.client().Check("INCR key", ":1")

	nodes := form(t, start(newNodes(t, 3)...))
	leader := nodes[0].client()
	expectRefusal(t, leader, "REPLICAS REMOVE 127.0.0.1:1", "is not a member")
	nodes[2].stop()
	expectRefusal(t, leader, "REPLICAS REMOVE "+nodes[1].Addr(), "no majority") // before the leader has missed it
	leader.Check("INCR key", ":1")
}

func TestAddSaysWhatIsAtAnAddress(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 2)...))
	leader, outsider := nodes[0].client(), start(newNodes(t, 1)...)[0]
	expectRefusal(t, leader, fmt.Sprint("REPLICAS ADD localhost:", nodes[1].Port), "a member already, as "+nodes[1].Advertise)
	expectRefusal(t, leader, fmt.Sprint("REPLICAS ADD localhost:", outsider.Port), "advertises "+outsider.Advertise)
	expectRefusal(t, leader, "REPLICAS ADD "+outsider.HTTPAddr(), `as a peer: it answers "HTTP/1.1 400`)
}

func TestAMembersFolderNeedsPeers(t *testing.T) {
	inParallel(t)
	member := form(t, start(newNodes(t, 1)...))[0]
	member.stop()
	_, err := rankd.Start(member.alone())
	expectError(t, err, "start it with --peers")
}
