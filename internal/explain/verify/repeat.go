package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
)

// This file is how often a fault must stay away before that is a pass.

const (
	// usualReplays catches a fault that shows every second or third time. One that may be a matter of chance gets
	// chanceReplays, which a fault that shows one time in three outlasts less than once in a hundred.
	usualReplays  = 3
	chanceReplays = 12
	// usualTime bounds the replays of a fault that has given no sign of chance.
	usualTime = 6 * time.Second
)

// repeat takes a repro that has passed again. changes is what the app serves differently from when the fault was found.
func (r *replay) repeat(ctx context.Context, passed *finding.Result, changes []string, edited bool) (*finding.Result, *replay) {
	f, began, count := r.original, time.Now(), 1
	chance := f.Recheck.Missed > 0 || r.chance
	// A write is not sent again without need, and someone's own page cannot be started afresh.
	once := r.Attached() || r.wrote && !chance
	for last := r; !once && (count < usualReplays && (count < 2 || time.Since(began) < usualTime) || chance && count < chanceReplays); count++ {
		served := r.Monitor.Served()
		last = newReplay(r.Tab, r.run, f)
		if result := last.within(ctx); last.showed {
			result.Reasons = append(result.Reasons, fmt.Sprintf("it comes and goes: this was replay %d", count+1))
			return result, last
		} else if result.Verdict != finding.VerifiedPass && chance {
			return finding.Unproven("it may come and go, and replay %d could not be judged: %s", count+1, result.Reasons[0]), last
		} else if result.Verdict == finding.VerifiedFail {
			result.Reasons = append(result.Reasons, fmt.Sprintf("this was replay %d", count+1))
			return result, last
		} else if result.Verdict != finding.VerifiedPass {
			// The first replay may have used up what the repro needs, such as a link that works once.
			passed.Reasons = append(passed.Reasons, fmt.Sprintf("replay %d could not be judged: %s", count+1, result.Reasons[0]))
			break
		}
		// What differs from one replay to the next is no sign of an edit.
		varying := r.Monitor.Changes(served, len(served))
		changes = slices.DeleteFunc(changes, func(name string) bool { return slices.Contains(varying, name) })
		chance = chance || len(changes) == 0
	}
	switch {
	case len(changes) > 0:
		passed.Reasons = append(passed.Reasons, "the app has changed: "+changes[0])
	case edited:
		passed.Reasons = append(passed.Reasons, f.Source.File+" has been edited")
	default:
		passed.Reasons = append(passed.Reasons, "what the app serves differs on every load, so an edit cannot be told")
	}
	if count > usualReplays {
		passed.Reasons = append(passed.Reasons, fmt.Sprintf("it stayed away on %d replays", count))
	}
	return passed, r
}
