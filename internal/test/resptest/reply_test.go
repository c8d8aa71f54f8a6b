package resptest

import (
	"bufio"
	"strings"
	"testing"
)

func read(wire string) (Reply, error) { return ReadReply(bufio.NewReader(strings.NewReader(wire))) }

func TestReplyKeepsEveryByte(t *testing.T) {
	for wire, printed := range map[string]string{
		"+OK\r\n":                       `+OK`,
		"-ERR no such key\r\n":          `-ERR no such key`,
		"-ERR ends in a space \r\n":     `-"ERR ends in a space "`,
		":-7\r\n":                       `:-7`,
		"$0\r\n\r\n":                    `""`,
		"$3\r\n\r\n\xff\r\n":            `"\r\n\xff"`,
		"$-1\r\n":                       `$-1`,
		"*-1\r\n":                       `*-1`,
		"_\r\n":                         `_`,
		"*0\r\n":                        `[]`,
		"*2\r\n-ERR a b\r\n,1e+19\r\n":  `[-"ERR a b" ,1e+19]`,
		"%1\r\n$1\r\nk\r\n~1\r\n#t\r\n": `%["k" ~[#t]]`,
		">1\r\n=6\r\ntxt:hi\r\n":        `>[="txt:hi"]`,
	} {
		reply, err := read(wire)
		if err != nil || reply.String() != printed || string(reply.Raw()) != wire {
			t.Errorf("%q read as %v (%q, error %v), want %s", wire, reply, reply.Raw(), err, printed)
		}
	}
}

func TestReadReplyRefusesLooseEncodings(t *testing.T) {
	for _, wire := range []string{
		"", "\n", "+OK\n", "?\r\n", "_x\r\n", "$01\r\na\r\n", "$+1\r\na\r\n", "$-2\r\n", "~-1\r\n",
		"$1\r\nab\r\n", "$2\r\na", "*2\r\n:1\r\n", "%1\r\n:1\r\n",
	} {
		if reply, err := read(wire); err == nil {
			t.Errorf("%q read as %v, want an error", wire, reply)
		}
	}
}
