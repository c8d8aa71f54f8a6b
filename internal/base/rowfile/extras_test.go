package rowfile

import (
	"strings"
	"testing"
)

func TestExtraColumnsNeedTheirFlags(t *testing.T) {
	const table = "member,score,voter,tiebreak,detail,group\nann,1,bob,x,run/1,red\n"
	run(t, []fileCase{
		{"none", table, Options{}, rows("ann=1")},
		{"one", table, Options{Detail: "detail"}, rows("ann=1 detail:run/1")},
		{"misspelt", table, Options{In: []string{"team=teem"}}, rows(`fatal f:1: there is no "teem" for --in among...`)},
		{"a column that has another role's name", "member,score,time\nann,1,7\n", Options{Events: true, Tiebreak: "time"}, rows("ann=1 tiebreak:7")},
		{"JSON detail", `{"member":"ann","score":1,"d":{"lap":2}}`, Options{Detail: "d"}, rows(`ann=1 detail:{"lap":2}`)},
	})
}

func TestGroups(t *testing.T) {
	in := Options{In: []string{"country=Land", "guild=clan"}}
	stream := in
	stream.Stream = true
	const lateKey = `{"member":"ann","score":1,"land":"NZ"}` + "\n" + `{"member":"bob","score":2,"land":null,"clan":7.0}` + "\n"
	run(t, []fileCase{
		{"table", "clan,member,score,land\n007,ann,1,NA\n,bob,2,\\N\nNULL,cy,3\n", in, rows("ann=1 in:[NA 007]", "bob=2 in:[ ]", "cy=3 in:[ ]")},
		{"no header", "ann,NZ,1\nbob,,2\n", Options{In: []string{"country=2"}}, rows("ann=1 in:[NZ]", "bob=2 in:[]")},
		{"rounded", "member,score,land,clan\nann,1,NZ,7.65612E+16\n", in, rows(`bad f:2: the group "7.65612E+16" looks like...`)},
		{"a key that comes late", lateKey, in, rows("ann=1 in:[NZ ]", "bob=2 in:[ 7.0]")},
		{"a stream cannot wait for one", lateKey, stream, rows(`bad f:1: there is no "clan" for --in...`, "bob=2 in:[ 7.0]")},
		{"a key that never comes", `[{"member":"ann","score":1,"land":"NZ"}]`, in, rows("ann=1 in:[NZ ]", `fatal f: no object has the key "clan" for --in`)},
		{"a list", `{"member":"ann","score":1,"land":"NZ","clan":["a"]}`, in, rows(`bad f:1: the group "[\"a\"]" is neither...`)},
	})
}

func TestTiebreaks(t *testing.T) {
	o := Options{Tiebreak: "moves"}
	const header = "member,score,moves\n"
	run(t, []fileCase{
		{"present or not", header + "a,1,0\nb,1,\nc,1,N/A\nd,1,few\n", o, rows("a=1 tiebreak:0", "b=1", "c=1", `bad f:5: the tiebreak "few" is not a number`)},
		{"whole beside thousandths", header + "a,81.250,3\n", o, rows("a=81.25 tiebreak:3")},
		{"thousandths beside whole", header + "a,3,81.250\n", o, rows("a=3 tiebreak:81.25")},
		{"the scores' mark", "member;score;moves\na;1,5;1.200\n", o, rows("a=1.5 tiebreak:1200")},
		{"in doubt", header + "a,1,1.200\nb,1,950\n", o, rows("a=1 tiebreak:1.2", "b=1 tiebreak:950", "fatal f:2: every fraction has three digits and other tiebreaks...")},
		{"a score removes the doubt", header + "a,1,1.200\nb,1,950\nc,1.5,\n", o, rows("a=1 tiebreak:1.2", "b=1 tiebreak:950", "c=1.5")},
		{"a score contradicts the guess", header + "a,1,1.200\nb,\"1,5\",\n", o, rows("a=1 tiebreak:1.2", "b=1.5", `fatal f:2: the tiebreak "1.200" is ambiguous...`)},
		{"JSON", `{"member":"a","score":"1,5","moves":1.200}`, o, rows("a=1.5 tiebreak:1.2")},
	})
}

func TestVotes(t *testing.T) {
	named, numbered := Options{Member: "post", Voter: "user"}, Options{Voter: "2"}
	want := rows("p1=0 voter:007", "p2=0 voter:user")
	run(t, []fileCase{
		{"header", "Likes\nUser;Post;Score\n007;p1;many\nuser;post;score\nuser;p2\n", named, want},
		{"no header", "p1,007\np2,bob\n", numbered, rows("p1=0 voter:007", "p2=0 voter:bob")},
		{"numbers under a header", "post,user_id\np1,007\n", Options{Member: "1", Voter: "2"}, want[:1]},
		{"JSON Lines", `{"post":"p1","user":"007"}` + "\n" + `{"post":"p2","user":"user"}`, named, want},
		{"JSON array", `{"likes":[{"post":"p1","user":"007"},{"post":"p2","user":"user"}]}`, named, want},
		{"no voter", "post,user\np1,\np1,\\N\n", named, rows("bad f:2: the voter is missing", "bad f:3: the voter is missing")},
		{"rounded", "post,user\np1,7.65612E+16\n", named, rows(`bad f:2: the voter "7.65612E+16" looks like...`)},
		{"misspelt", "post,who\np1,ann\n", named, rows(`fatal f:1: there is no "user" for --voter...`)},
	})
}

func TestBadFlagsForExtraColumns(t *testing.T) {
	for want, o := range map[string]Options{
		"give a dimension and its column": {In: []string{"country"}},
		"twice":                           {In: []string{"a=1", "a=2"}},
		"at most 8":                       {In: make([]string, 9)},
		"--in 0":                          {In: []string{"a=0"}},
		"a vote has no score":             {Voter: "v", Score: "s"},
	} {
		if _, err := NewReader("f", nil, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
