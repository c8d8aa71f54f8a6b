package demo

import (
	"math/rand/v2"
	"time"
)

const divisions = 3

// arena ranks a game's players in their countries, their guilds and a weekly league.
type arena struct {
	crowd
	country, guild map[string]string // by player; some have no guild
}

func newArena(random *rand.Rand, start time.Time) arena {
	a := arena{newCrowd(random, start, handles(random, 180)), map[string]string{}, map[string]string{}}
	guilds := guildNames(random)
	for _, player := range a.contenders {
		a.country[player.name] = countries[random.IntN(len(countries))]
		if random.IntN(5) > 0 {
			a.guild[player.name] = guilds[random.IntN(len(guilds))]
		}
	}
	return a
}

// Only the running week forms cohorts, so the history promotes no one. Divisions go by talent
// instead, and an event for each player fills the cohorts even as a week begins.
func (a arena) declare() []command {
	commands := []command{{
		"RANK.CREATE", arenaKey, "PERIOD", "week", "PERIOD", "day", "PERIOD", "quarter", "GROUP", "country", "GROUP", "guild",
		"LEAGUE", "week", "COHORT", 20, "DIVISIONS", divisions, "PROMOTE", 4, "DEMOTE", 4,
	}}
	for _, i := range a.random.Perm(len(a.contenders)) {
		player := a.contenders[i].name
		commands = append(commands,
			command{"RANK.DIVISION", arenaKey, player, divisions - divisions*i/len(a.contenders)},
			a.score(player, a.start, 1))
	}
	return commands
}

func (a arena) event(at time.Time, batch int) []command {
	return []command{a.score(a.pick(at).name, at, batch)}
}

func (a arena) score(player string, at time.Time, batch int) command {
	c := command{"RANK.ADD", arenaKey, player, batch + a.random.IntN(4*batch), "AT", at.UnixMilli(), "IN", "country", a.country[player]}
	if guild, ok := a.guild[player]; ok {
		c = append(c, "IN", "guild", guild)
	}
	return c
}
