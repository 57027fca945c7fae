package rules_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/rules"
)

// round is one repeat, in milliseconds: until its headers, on to the end of its body, on until that is told, and from its
// headers to the next request.
type round struct{ headers, body, told, next int }

// isLoop plays rounds to a Loop, and stops early if a wait for it would give up after the tenth.
func isLoop(rounds []round, waited bool) bool {
	type event struct {
		at time.Time
		adapters.Exchange
	}
	ms := func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
	var events []event
	at := time.Unix(1e9, 0)
	for _, r := range rounds {
		events = append(events,
			event{at, adapters.Exchange{Started: at}},
			event{at.Add(ms(r.headers)), adapters.Exchange{Started: at, Status: 200, Duration: ms(r.headers)}},
			event{at.Add(ms(r.headers + r.body + r.told)), adapters.Exchange{Started: at, Status: 200, Done: true, Duration: ms(r.headers + r.body)}})
		at = at.Add(ms(r.headers + r.next))
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	var l rules.Loop
	for i, e := range events {
		if waited && i > 30 && !l.MayBeOne(e.at) {
			return false
		}
		if l.See(e.Exchange, e.at) {
			return true
		}
	}
	return false
}

func TestALoopIsKnownByMostOfItsRounds(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	upTo := func(n int) int { return 1 + random.IntN(n) }
	oneIn := func(n, i, ms int) int { return map[int]int{0: ms}[i%n] }
	for name, c := range map[string]struct {
		loop bool
		each func(i int) round
	}{
		"a loop":                          {true, func(int) round { return round{upTo(30), 0, upTo(3), upTo(5)} }},
		"a loop whose ends are told late": {true, func(int) round { return round{upTo(150), upTo(20), upTo(300), upTo(30)} }},
		"a loop with slow answers":        {true, func(i int) round { return round{upTo(150) + oneIn(4, i, 900), 0, 1, upTo(30)} }},
		"a loop that draws for long":      {true, func(int) round { return round{upTo(30), 0, 200, 200} }},
		"a poll after a rest":             {false, func(int) round { return round{upTo(200), 0, upTo(30), 100 + upTo(50)} }},
		"a poll that overlaps":            {false, func(int) round { return round{200, 0, upTo(30), -130} }},
		"a long poll":                     {false, func(i int) round { return round{upTo(100) + oneIn(2, i, 700), 0, 1, 1} }},
		"a long poll with early headers":  {false, func(int) round { return round{upTo(10), 700, 1, 701} }},
		"a long poll with bursts":         {false, func(i int) round { return round{upTo(100) + oneIn(12, i, 5000), 0, 1, 1} }},
		"a few in a row at each click":    {false, func(i int) round { return round{upTo(50), 0, 1, 1 + oneIn(8, i, 800)} }},
	} {
		for range 200 {
			rounds, first := make([]round, 200), upTo(24)
			for i := range rounds {
				rounds[i] = c.each(first + i)
			}
			if isLoop(rounds, c.loop) != c.loop {
				t.Errorf("%s is misjudged: %v", name, rounds[:30])
				break
			}
		}
	}
}
