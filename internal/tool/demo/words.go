package demo

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

var tagNames = []string{
	"databases", "go", "performance", "算法", "linux", "networking", "rust", "数据库", "testing", "compilers",
	"security", "typography", "开源", "games", "hardware", "maps", "audio", "前端", "mathematics", "retro",
}

var countries = []string{"BR", "CN", "DE", "IN", "JP", "NG", "NZ", "US"}

// guildNames returns a dozen different names of guilds.
func guildNames(random *rand.Rand) []string {
	return shuffled(random, combine([]string{"night_%s", "iron_%s", "wandering_%s"}, []string{"wolves", "owls", "otters", "kettles"}))
}

// titles returns a few hundred different titles of posts.
func titles(random *rand.Rand) []string {
	return shuffled(random,
		combine([]string{
			"A gentle introduction to %s", "What a year of %s taught us", "The hidden cost of %s", "In defence of %s",
			"A field guide to %s", "Five myths about %s", "Why we gave up on %s", "How to test %s",
			"The short history of %s", "Making sense of %s", "Life without %s", "A second look at %s",
		}, []string{
			"B-trees", "time zones", "bloom filters", "feature flags", "monorepos", "garbage collection",
			"write-ahead logs", "rate limits", "floating point", "code review", "vector clocks", "Unicode",
			"pixel art", "mechanical keyboards", "static sites", "cron jobs", "sourdough", "night trains",
		}),
		combine(
			[]string{"从零实现%s", "图解%s", "%s踩坑记", "十分钟看懂%s", "再谈%s", "%s的前世今生"},
			[]string{"排行榜", "跳表", "一致性哈希", "消息队列", "分布式锁", "内存分配器", "倒排索引", "时间轮"},
		))
}

// handles returns n different handles of players, of at most 304.
func handles(random *rand.Rand, n int) []string {
	return shuffled(random,
		combine([]string{
			"turbo_%s", "sleepy_%s", "neon_%s", "pixel_%s", "cosmic_%s", "rusty_%s", "quiet_%s", "lucky_%s",
			"frosty_%s", "tiny_%s", "retro_%s", "velvet_%s", "%s42", "%s_prime", "not_a_%s", "%s.exe",
		}, []string{
			"badger", "comet", "falcon", "gecko", "heron", "lynx", "mango", "moth",
			"noodle", "pebble", "quokka", "raven", "teapot", "walrus", "wombat", "yak",
		}),
		combine(
			[]string{"追风的%s", "熬夜的%s", "闪电%s", "快乐%s", "隐身%s", "无敌小%s"},
			[]string{"熊猫", "汤圆", "橘猫", "企鹅", "土豆", "海豚", "饺子", "松鼠"},
		))[:n]
}

// combine puts each word in each pattern.
func combine(patterns, words []string) []string {
	var all []string
	for _, pattern := range patterns {
		for _, word := range words {
			all = append(all, fmt.Sprintf(pattern, word))
		}
	}
	return all
}

func shuffled(random *rand.Rand, lists ...[]string) []string {
	all := slices.Concat(lists...)
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}
