package conformance

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// A grammar gives the forms that each <name> may take. The first has no recursion.
type grammar map[string][]string

var nonterminal = regexp.MustCompile(`<([a-z-]+)>`)

func (g grammar) expand(r *rand.Rand, text string, depth int) string {
	return nonterminal.ReplaceAllStringFunc(text, func(name string) string {
		forms := g[strings.Trim(name, "<>")]
		if forms == nil {
			panic(fmt.Sprint("the grammar lacks ", name))
		}
		form := forms[r.IntN(len(forms))]
		if depth <= 0 && nonterminal.MatchString(form) {
			form = forms[0]
		}
		return g.expand(r, form, depth-1)
	})
}

// luaPrelude has show, which spells out any value but for addresses, in the order of pairs. Every
// loop and function calls tick, so that it ends.
const luaPrelude = `local out, fuel = {}, 300 ` +
	`local function show(v, depth) ` +
	`if type(v) == 'number' then return v ~= v and 'nan' or v == 0 and '0' or string.format('%.17g', v) end ` +
	`if type(v) == 'string' then return '"' .. v:sub(1, 200) .. '"' end ` +
	`if type(v) == 'function' or type(v) == 'table' and depth > 2 then return type(v) end ` +
	`if type(v) ~= 'table' then return tostring(v) end ` +
	`local parts = {#v} for k, e in next, v do parts[#parts + 1] = show(k, depth + 1) .. '=' .. show(e, depth + 1) end ` +
	`return '{' .. table.concat(parts, ' ') .. '}' end ` +
	`local function log(...) for i = 1, select('#', ...) do out[#out + 1] = show((select(i, ...)), 0) end out[#out + 1] = ';' return ... end ` +
	`local function tick() fuel = fuel - 1 if fuel < 0 then error('fuel') end end ` +
	`local function try(f) log(pcall(f)) end `

// luaLanguage mostly keeps to types: x, y and z are numbers, s a string, t and u tables, and f and
// g functions. a and b are anything.
var luaLanguage = grammar{
	"program": {"local x, y, z, s, t, u, a, b = 1, 2, 3, 's', {}, {1, 2, k = 3} local f, g = log, log " +
		strings.Repeat("try(function(...) <block> end) ", 3) + "try(function(...) local x, y, s, t, a = x, y, s, t, a <block> log(x, y, s, a) end) log(x, y, z, s, t, u, a, b) return out"},
	"block": {"<simple>", "<statement>; <statement>", "<statement>; <statement>; <statement>"},
	"simple": {
		"log(x)", "<n> = <number>", "<v> = <any>", "s = (<string>):sub(1, 9)", "t[<key>] = <any>", "u[<key>] = <number>", "log(<any>, <many>)", "t[#t + 1] = <number>",
		"x, y = y, x", "<n>, <n> = <number>, <number>", "a, b = <many>", "a, t[x], x = <any>, <any>, <number>", "x, t[x] = <number>, <any>", "t.k, a, u.k = <any>, <many>",
		"local <n> = <number>", "local a, b = <any>", "local a, b = <any>, <any>, <many>", "local a, b = <many>", "t, u = u, t", "u = <table>", "t[<key>] = nil",
		"table.insert(t, <number>)", "table.insert(u, 1, <number>)", "log(table.remove(<t>))", "<f>(<any>)",
	},
	"statement": {
		"<simple>", "<simple>", "<simple>", "<simple>", "do <block> end",
		"if <condition> then <block> end", "if <condition> then <block> elseif <condition> then <block> else <block> end", "if <condition> then else <block> end",
		"for x = <number>, <number> do <body> end", "for y = 3, 1, -1 do <body> end", "for y = '1', 2 do <body> end",
		"while <condition> do <body> end", "repeat <loop> until <condition>", "while true do if <condition> then break end <body> end", "while <condition> do break end",
		"for a, b in pairs(<table>) do <body> end", "for x, a in ipairs(<t>) do <body> end", "for a in next, <table> do <body> end",
		"<f> = <function>", "local <f> = <function>", "local function <f>(x, ...) tick() <block> return <many> end", "function u.m(a, ...) tick() <block> end",
		"log(pcall(<function>, <number>))", "if <condition> then return <many> end", "if <condition> then error(<any>) end",
	},
	"loop": {"tick()", "tick(); <block>", "tick(); local z = <number>; <f> = function() z = z + 1 return z end <block>"},
	"body": {"tick()", "<loop>", "<loop>; if <condition> then break end <block>", "if <condition> then local y = <number> g = function() return y end break end <loop>"},
	"function": {
		"function(...) return x end", "function(x, ...) tick() x = x or 0 <block> return <many> end", "function(...) tick() y = y + 1 return <any>, ... end",
		"function(a, ...) tick() a = <f>(a) return a end", "function(a) a = math.max(1, y, tonumber(a) or 0) return a end",
	},
	"n": {"x", "y", "z"}, "v": {"a", "b"}, "t": {"t", "u"}, "f": {"f", "g"},
	"key": {"1", "2", "3", "4", "5", "7", "9", "'k'", "'key'", "'other'", "<n>", "<string>", "true", "2.5", "1000", "#t"},
	"number": {
		"<n>", "<n>", "1", "2", "3", "0.5", "10", "(<number> + <number>)", "<number> - <number>", "<number> * <number>", "<number> / 4", "<number> % 3", "(<number>) % <n>",
		"(<number>) ^ 2", "- <n>", "#<t>", "#(<string>)", "('2' + <n>)", "(<condition> and <number> or <number>)", "(tonumber((<any>)) or 5)", "(log(<number>))", "select('#', <many>)",
	},
	"string": {"s", "'a'", "''", "'10'", "<string> .. <string>", "(<n> .. '')", "type((<any>))", "s:sub(2)", "(<string>):upper()"},
	"condition": {
		"<v>", "true", "false", "nil", "<number> < <number>", "<number> >= <number>", "<any> == <any>", "<v> ~= <any>", "<string> <= <string>", "not <v>", "not (<condition>)",
		"(<condition> and <condition>)", "(<condition> or <condition>)", "(<any>)",
	},
	"any": {
		"<v>", "<v>", "nil", "false", "true", "<number>", "<string>", "(<condition>)", "<t>[<key>]", "<t>.k", "(<table>)", "(<many>)",
		"(<any> and <any>)", "(<any> or <any>)", "(<any> and <any> or <any>)", "((<any> or <any>) and <any>)",
	},
	"many": {"...", "<any>", "<f>(<number>)", "unpack(<t>)", "log(<any>, <any>)", "select(2, <any>, <many>)", "(<function>)(<number>, <many>)"},
	"table": {
		"{}", "{<any>, <any>, <any>}", "{<many>}", "{k = <any>, <any>; [<key>] = <any>, <many>}", "{key = 1, other = <any>, k = 2, [3] = <any>}",
		"{" + strings.Repeat("1, nil, ", 25) + "k = <any>, <many>}",
	},
}

// luaLibraries calls the standard functions with arguments that are mostly of the right types.
var luaLibraries = grammar{
	"program": {strings.Repeat("try(function() return <call> end) ", 12) + "return out"},
	"call": {
		"1", "string.find(<text>, <pattern>, <index>)", "string.match(<text>, <pattern>)", "string.gsub(<text>, <pattern>, <with>, <index>)", "string.gsub(<text>, <pattern>, <with>)",
		"(function() local r = {} for a, b in string.gmatch(<text>, <pattern>) do r[#r + 1] = {a, b} end return r end)()", "string.find(<text>, <text>, <index>, true)",
		"string.sub(<text>, <index>, <index>)", "string.byte(<text>, <index>, <index>)", "(<text>):rep(<index>)", "string.<change>(<text>)", "string.char(<index>, 65)",
		"string.format('<directive>|<directive>', <number>, <number>)", "string.format('<directive>', <value>)", "string.format('%<flags>s%q', <text>, <text>)",
		"tonumber('<numeral><numeral><numeral>')", "tonumber('<numeral><numeral>', <base>)", "tostring(<number>)", "<number> .. ''", "<number> % <number>", "<value> + <value>", "<value> .. <value>",
		"math.<exact>(<number>)", "math.<exacts>(<number>, <number>)",
		"string.format('%.13g', math.<rounded>(math.min(9, math.abs(<number>)) + 0.1))", "string.format('%.13g', math.min(9, math.abs(<number>)) ^ math.min(5, <number>))",
		"bit.<bits>(<number>, <number>)", "bit.<bits>(<value>)", "select(<index>, 1, 2, 3)", "unpack(<table>, <index>, <index>)", "table.concat(<table>, <text>)", "table.maxn(<table>)",
		"(function(t) table.insert(t, <index>, 'new') return t, table.remove(t, <index>), t end)(<table>)",
		"(function(t) table.sort(t) return t end)(<table>)",
		"(function(t) for i = 1, 40 do t[i] = {i * <index> % 4, i} end table.sort(t, function(a, b) return a[1] > b[1] end) return t end)({})",
		"cjson.encode(<value>)", "cjson.decode(cjson.encode(<table>))", "cjson.decode([==[<json>]==])", "cjson.decode([==[<json><scrap>]==])", "cjson.decode([==[<scrap><scrap><scrap>]==])",
		"cmsgpack.pack(<value>, <value>)", "cmsgpack.unpack(cmsgpack.pack(<value>, <table>))", "cmsgpack.unpack_limit(cmsgpack.pack(<value>, <value>), <index>, <index>)",
		"struct.pack('<layout><layout><layout>', <number>, <number>, <value>)", "struct.size('<layout><layout><layout>')",
		`struct.unpack('<layout><layout><layout>', '\2\200abc\0\1\2\3\4\5\6\7\8\9\255\254\0 12345678', <index>)`,
		"redis.call('echo', <number>)", "redis.sha1hex(<value>)",
	},
	"text":    {"'abc'", "''", "'a.b c(d(e))'", "'Key:12, key:345'", `'a\0b\200\n"'`, "'aaa-ab]'", "'  x %'", "12.5"},
	"pattern": {"'a'", "'<item>'", "'<item><item>'", "'<item><item><item>'", "'^<item>(<item>)'", "'(<item><item>)<item>$'", "'(<item>)(<item>)<item>'"},
	"item":    {"a", "<class>", "<class>*", "<class>+", "<class>-", "<class>?", "<class>*", "()", "%b()", "%f[%w]", "%1", "(<item>)", "<odd>"},
	"class":   {"a", "b", ".", "%a", "%d", "%s", "%W", "%p", "%u", "%l", "%x", "%c", "%z", "%.", "[a-c]", "[^%s,]", "[]a-]", "[%]%d]", "[^a]"},
	"odd":     {"(", ")", "[", "%", "]", "^", "$", "-", "%b", "%f", "%0"},
	"with":    {"'x'", "'%0%0'", "'<%1>'", "'%2'", "'%%%'", "7", "{a = 1, abc = false, b = {}}", "string.upper", "function() end", "true"},
	"index":   {"1", "2", "3", "0", "-1", "-2", "-9", "20", "2.7", "'2'", "nil"},
	"number": {
		"1", "(-1)", "3", "0.5", "(-2.5)", "0.1", "255", "65536", "(-129)", "123456.789", "1e14", "1e15", "1e-5", "2147483648", "9007199254740993", "1e19", "(-1e19)", "1e300", "5e-324", "math.huge",
		"(<number> / 3)", "(<number> * 7)", "#''",
	},
	"value":     {"<number>", "<number>", "<text>", "<table>", "nil", "true", "'10'", "cjson.null", "string.rep('x', 40)"},
	"table":     {"{}", "{3, 1, 2}", "{'b', 'a'}", "{<value>, <value>}", "{id = <value>, name = <value>, score = <value>}", "{1, nil, <value>}", "{[<number>] = 1, 2}", "{[true] = 1}"},
	"change":    {"upper", "lower", "reverse", "len"},
	"directive": {"%d", "%<flags>d", "%<flags>x", "%<flags>X", "%<flags>o", "%<flags>u", "%<flags>f", "%<flags>e", "%<flags>g", "%<flags>G", "%<flags>c", "%<flags>s", "%%", "%<flags>"},
	"flags":     {"", "5", "-8", "08", "+", " ", "#", ".0", ".3", "10.4", "+012.2", "#.0", "#08", ".14", "-+#.17", "100"},
	"numeral":   {"1", "0", "7", "0x", "f", ".", "e", "E-", "p2", "-", "+", " ", "inf", "_", "99999999999999999999"},
	"base":      {"2", "8", "10", "16", "36", "1"},
	"exact":     {"abs", "ceil", "floor", "sqrt", "modf", "frexp", "deg", "rad"},
	"exacts":    {"min", "max", "fmod", "ldexp"},
	"rounded":   {"exp", "log", "log10"},
	"bits":      {"band", "bor", "bxor", "lshift", "rshift", "arshift", "rol", "ror", "tohex", "tobit", "bnot", "bswap"},
	"json":      {"1", "-0.5e2", "null", "true", `"a\u0041\n"`, `""`, "[ ]", "{}", "[<json>, <json> ]", `{"id":<json>,"name" : <json>,"k":<json>}`, "[ <json>,<json>,<json> ]", "<scrap>"},
	"scrap":     {"[", " ] ", "{", "}", ",", ":", `"`, `"k"`, `\`, `"\ud800"`, `"\u12"`, "0x1f", "-", "+1", "01", "1.", ".5", "nan", "-Inf", "tru", "x"},
	"layout":    {"b", "B", "h", "H", "i", "I3", "i8", "l", "L", "T", "f", "d", "x", "c2", "c0", "s", "> ", "< ", "!4", "!", "i16", "?"},
}
