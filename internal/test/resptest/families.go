package resptest

// A Family is a table of related command forms.
type Family []form

type form struct {
	weight  int // how often it is drawn, against all other forms on offer
	produce production
	intact  bool // never garbled
}

// often declares a form by its weight and its syntax; see [compile].
func often(weight int, syntax string) form {
	return form{weight: weight, produce: compile(syntax)}
}

// intact declares a form that, garbled, could have an unspecified or endless
// reply.
func intact(weight int, syntax string) form {
	return form{weight: weight, produce: compile(syntax), intact: true}
}

// SortedSets are the sorted-set commands that go by rank, score or member.
var SortedSets = Family{
	often(20, "ZADD <zset> [NX | XX] [CH] (<score> <member>)..."),
	often(10, "ZADD <zset> [XX] (GT | LT) [CH] (<score> <member>)..."),
	often(6, "ZADD <zset> [NX | XX] [GT | LT] [CH] INCR <score> <member>"),
	often(12, "ZINCRBY <zset> <score> <member>"),
	often(6, "ZREM <zset> <member>..."),
	often(2, "ZREMRANGEBYRANK <zset> <rank> <rank>"),
	often(2, "ZREMRANGEBYSCORE <zset> <min-max>"),
	often(3, "(ZPOPMIN | ZPOPMAX) <zset> [<count>]"),
	often(2, "ZMPOP <zsets> (MIN | MAX) [COUNT <count>]"),

	often(2, "ZCARD <zset>"),
	often(4, "ZSCORE <zset> <member>"),
	often(2, "ZMSCORE <zset> <member>..."),
	often(8, "(ZRANK | ZREVRANK) <zset> <member> [WITHSCORE]"),
	often(4, "ZCOUNT <zset> <min-max>"),
	often(5, "ZRANGE <zset> <rank> <rank> [REV] [WITHSCORES]"),
	often(3, "ZREVRANGE <zset> <rank> <rank> [WITHSCORES]"),
	often(5, "ZRANGE <zset> (<min-max> BYSCORE | <max-min> BYSCORE REV) [LIMIT <offset> <limit>] [WITHSCORES]"),
	often(5, "(ZRANGEBYSCORE <zset> <min-max> | ZREVRANGEBYSCORE <zset> <max-min>) [WITHSCORES] [LIMIT <offset> <limit>]"),
	often(2, "ZRANGESTORE <zset> <zset> <rank> <rank> [REV]"),
	often(2, "ZRANGESTORE <zset> <zset> (<min-max> BYSCORE | <max-min> REV BYSCORE) [LIMIT <offset> <limit>]"),
}

// Merges combine sorted sets and plain sets into sorted sets.
var Merges = Family{
	often(6, "(ZUNION | ZINTER) <sources> [WEIGHTS <weights>] [AGGREGATE (SUM | MIN | MAX | COUNT)] [WITHSCORES]"),
	often(6, "(ZUNIONSTORE | ZINTERSTORE) <zset> <sources> [AGGREGATE (SUM | MIN | MAX | COUNT)] [WEIGHTS <weights>]"),
	often(2, "ZDIFF <sources> [WITHSCORES]"),
	often(1, "ZDIFFSTORE <zset> <sources>"),
	often(2, "ZINTERCARD <sources> [LIMIT <count>]"),
}

// Lexical ranges are specified only where all scores are equal, so they have
// keys of their own, which no other family writes to.
var Lexical = Family{
	intact(5, "ZADD <lexset> (0 <member>)..."),
	often(1, "ZREMRANGEBYLEX <lexset> <first-last>"),
	often(2, "ZLEXCOUNT <lexset> <first-last>"),
	often(3, "(ZRANGEBYLEX <lexset> <first-last> | ZREVRANGEBYLEX <lexset> <last-first>) [LIMIT <offset> <limit>]"),
	often(3, "ZRANGE <lexset> (<first-last> BYLEX | <last-first> BYLEX REV) [LIMIT <offset> <limit>]"),
	often(1, "ZRANGESTORE <zset> <lexset> (<first-last> BYLEX | <last-first> BYLEX REV) [LIMIT <offset> <limit>]"),
}

// Sets are the plain-set commands.
var Sets = Family{
	often(12, "SADD <set> <member>..."),
	often(4, "SREM <set> <member>..."),
	often(3, "SMOVE <set> <set> <member>"),
	often(3, "(SUNIONSTORE | SINTERSTORE | SDIFFSTORE) <set> <set>..."),
	often(2, "(SCARD | SMEMBERS) <set>"),
	often(2, "SISMEMBER <set> <member>"),
	often(2, "SMISMEMBER <set> <member>..."),
	often(3, "(SUNION | SINTER | SDIFF) <set>..."),
	often(1, "SINTERCARD <sets> [LIMIT <count>]"),
}

// Strings are the string commands, less those with relative deadlines.
var Strings = Family{
	often(8, "SET <string> <value> [NX | XX | IFEQ <value> | IFNE <value>] [GET] [EXAT <unix-seconds> | PXAT <unix-millis> | KEEPTTL]"),
	often(1, "SET <string> <value> (IFDEQ | IFDNE) <digest>"),
	often(2, "(SETNX | GETSET | APPEND) <string> <value>"),
	often(2, "(MSET | MSETNX) (<string> <value>)..."),
	// Redis goes on counting the keys of an MSETEX whose deadline has passed.
	intact(1, "MSETEX (1 <string> <value> | 2 <string> <value> <string> <value>) [NX | XX] [EXAT 4102444800 | PXAT 4102444800123 | KEEPTTL]"),
	often(1, "SETRANGE <string> <offset> <value>"),
	often(1, "GETDEL <string>"),
	often(2, "GETEX <string> [EXAT <unix-seconds> | PXAT <unix-millis> | PERSIST]"),
	often(1, "DELEX <string> [(IFEQ | IFNE) <value> | (IFDEQ | IFDNE) <digest>]"),
	often(3, "(INCR | DECR) <string>"),
	often(3, "(INCRBY | DECRBY) <string> <integer>"),
	often(3, "INCRBYFLOAT <string> <float>"),
	often(4, "INCREX <string> ([BYINT <integer>] [LBOUND <integer>] [UBOUND <integer>] | BYFLOAT <float> [LBOUND <float>] [UBOUND <float>])"+
		" [SATURATE] [(EXAT <unix-seconds> | PXAT <unix-millis>) [ENX] | PERSIST]"),

	often(4, "(GET | STRLEN | DIGEST) <string>"),
	often(1, "MGET <key>..."),
	often(2, "(GETRANGE | SUBSTR) <string> <rank> <rank>"),
	often(2, "LCS <string> <string> [LEN | IDX [MINMATCHLEN <count>] [WITHMATCHLEN]]"),
}

// Hashes are the hash commands.
var Hashes = Family{
	often(10, "(HSET | HMSET) <hash> (<member> <value>)..."),
	often(2, "HSETNX <hash> <member> <value>"),
	often(3, "HINCRBY <hash> <member> <integer>"),
	often(3, "HINCRBYFLOAT <hash> <member> <float>"),
	often(3, "HDEL <hash> <member>..."),
	often(2, "HGETDEL <hash> FIELDS <fields>"),
	often(4, "(HGET | HEXISTS | HSTRLEN) <hash> <member>"),
	often(2, "HMGET <hash> <member>..."),
	often(3, "(HLEN | HGETALL | HKEYS | HVALS) <hash>"),
}

// Lists are the list commands that do not wait.
var Lists = Family{
	often(12, "(LPUSH | RPUSH | LPUSHX | RPUSHX) <list> (<member> | <value>)..."),
	often(3, "LINSERT <list> (BEFORE | AFTER) <member> <value>"),
	often(3, "LSET <list> <rank> (<member> | <value>)"),
	often(3, "LREM <list> <signed-count> <member>"),
	often(1, "LTRIM <list> <rank> <rank>"),
	often(4, "(LPOP | RPOP) <list> [<count>]"),
	often(2, "LMPOP <lists> (LEFT | RIGHT) [COUNT <count>]"),
	often(4, "(LMOVE <list> <list> (LEFT | RIGHT) (LEFT | RIGHT) | RPOPLPUSH <list> <list>)"),

	often(3, "(LLEN <list> | LINDEX <list> <rank>)"),
	often(4, "LRANGE <list> <rank> <rank>"),
	often(4, "LPOS <list> <member> [RANK <signed-count>] [COUNT <count>] [MAXLEN <count>]"),
}

// Leases give strings deadlines that depend on the server's clock.
var Leases = Family{
	often(2, "(SETEX <string> <lifetime> | PSETEX <string> <lifetime>) <value>"),
	often(6, "(SET <string> <value> | MSETEX 1 <string> <value> | GETEX <string> | INCREX <string>) (EX | PX) <lifetime>"),
	often(1, "MSETEX 2 <string> <value> <string> <value> EXAT <unix-seconds>"),
}

// Keys are the commands that work on keys of any type. Deadlines are absolute,
// and long past or far off, so that no reply depends on the server's clock.
var Keys = Family{
	often(1, "(DEL | UNLINK) <key> [<key>]"),
	often(2, "(EXISTS | TOUCH) <key>..."),
	often(2, "(TYPE | PERSIST | EXPIRETIME | PEXPIRETIME) <key>"),
	often(2, "(RENAME | RENAMENX) (<zset> <zset> | <set> <set> | <string> <string> | <hash> <hash> | <list> <list>)"),
	often(3, "COPY (<zset> <zset> | <set> <set> | <string> <string> | <hash> <hash> | <list> <list>) [DB <db>] [REPLACE]"),
	often(1, "MOVE <key> <db>"),
	often(2, "EXPIREAT <key> <unix-seconds> [NX | XX | GT | LT | XX LT]"),
	often(2, "PEXPIREAT <key> <unix-millis> [NX | XX | GT | LT | XX GT]"),
	often(1, "KEYS <pattern>"),
	often(1, "DBSIZE"),
}

// Databases moves the connection between databases.
var Databases = Family{
	intact(1, "SELECT <db>"),
}

// Blocking pops wait for a key to fill, except inside a transaction.
var Blocking = Family{
	often(6, "(BZPOPMIN | BZPOPMAX) <zset>... (0 | 1)"),
	often(4, "BZMPOP (0 | 1) <zsets> (MIN | MAX) [COUNT <count>]"),
	often(4, "(BLPOP | BRPOP) <list>... (0 | 1)"),
	often(2, "BLMPOP (0 | 1) <lists> (LEFT | RIGHT) [COUNT <count>]"),
	often(3, "(BLMOVE <list> <list> (LEFT | RIGHT) (LEFT | RIGHT) | BRPOPLPUSH <list> <list>) (0 | 1)"),
}

// Watches make the next transaction depend on some keys.
var Watches = Family{
	often(1, "WATCH <key>..."),
}

// Sampling commands let the server choose. SPOP changes state by its choice.
var Sampling = Family{
	intact(3, "SPOP <set> [<count>]"),
	intact(3, "SRANDMEMBER <set> [<signed-count>]"),
	intact(4, "ZRANDMEMBER <zset> [<signed-count> [WITHSCORES]]"),
	intact(3, "HRANDFIELD <hash> [<signed-count> [WITHVALUES]]"),
	intact(1, "RANDOMKEY"),
}

// Scans each begin an iteration, whose cursors and order are the server's own.
var Scans = Family{
	intact(1, "SCAN 0 [MATCH <pattern>] [COUNT <page>] [TYPE (zset | set | string | hash | list)]"),
	intact(2, "(SSCAN <set> | ZSCAN <zset>) 0 [MATCH <pattern>] COUNT <page>"),
	intact(1, "HSCAN <hash> 0 [NOVALUES] [MATCH <pattern>] COUNT <page>"),
}

// Boards are the writes to boards with groups and a league, which Redis lacks. Their
// effects depend on the server's clock.
var Boards = Family{
	intact(3, "RANK.CREATE points PERIOD day KEEP 3 PERIOD all ROLLING 2d TRENDING 6h GROUP guild"+
		" LEAGUE day COHORT 3 DIVISIONS 3 PROMOTE 1 DEMOTE 1 LATE 1h"),
	intact(3, "RANK.CREATE laps PERIOD day KEEP 3 PERIOD all ROLLING 2d GROUP guild LEAGUE day COHORT 2 DIVISIONS 2 PROMOTE 1 MODE best ORDER asc"),
	intact(3, "RANK.ALTER <board> (GROUP country | CYCLE pair 2d FROM 2027-01-04 KEEP 2 | PERIOD quarter | DROP (country | pair | quarter) | REWIND)"),
	often(24, "RANK.ADD points <member> <score> [IN <dimension> <group>] [META <member>] [CORRECT]"),
	often(12, "RANK.ADD laps <member> <score> [IN <dimension> <group>] [DETAIL <member>]"),
	often(14, "RANK.VOTE points <member> <member> [ON | OFF | TOGGLE] [IN <dimension> <group>]"),
	often(4, "RANK.SET <share> [GT|LT] [INORDER] (<member> <score>)..."),
	often(2, "RANK.REPLACE <share> <zset> [<zset>]"),
	often(3, "RANK.REM (<share> | <board>) <member>"),
	often(4, "RANK.CONSUME <board> topic (- | 1 | 2) (1 | 2) [CORRECT] (3 ADD <member> <score> | 3 VOTE <member> <member>)..."),
	often(2, "RANK.ZCONSUME <zset> <hash> topic (- | 1) (- | 1) [XX] [GT | INCR] (<score> <member>)..."),
	often(4, "RANK.MOVE <board> <member> <dimension> <group>"),
	often(2, "RANK.DIVISION <board> <member> (1 | 2 | 3)"),
	often(3, "RANK.HIDE <board> <member> (ON | OFF | OFF)"),
	often(3, "RANK.BAN <board> <member> (ON | OFF | OFF | OFF) [VOTER]"),
	often(4, "RANK.MERGE <board> <member> <member>"),
	often(3, "RANK.SEAL <period> [ID <member>]"),
	often(2, "RANK.FORGET <board> <member> [VOTER]"),
	often(1, "ZUNIONSTORE <zset> 2 <share> (points@2d/guild | points@day-2..day/guild:owls)"),
	intact(1, "COPY points spare REPLACE"),
}

// Deterministic lists the families that never block and whose replies and
// effects, the order of unordered collections apart, follow from the data.
var Deterministic = []Family{SortedSets, Merges, Lexical, Sets, Strings, Hashes, Lists, Keys, Databases}
