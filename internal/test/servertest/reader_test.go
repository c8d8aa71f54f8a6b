package servertest

import (
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestReaderReadsMetadataButCannotSetIt(t *testing.T) {
	server, err := rankd.Start(rankd.Options{Password: "all", ReadOnlyPassword: "look"})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	c := resptest.Open(t, server.Addr(), resptest.RESP2)
	c.Prepare("AUTH all", "RANK.CREATE hot", "RANK.ADD hot a 1", "RANK.META hot a title", "AUTH look")
	c.Check("RANK.META hot a", `"title"`)
	c.Check("RANK.META hot a other", "-NOPERM the read-only password gives no permissions to run the 'rank.meta' command")
}
