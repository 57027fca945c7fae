package session

import (
	"context"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// Plan is what a run's driver asks of it. The zero value suits a script, or a caller who drives by hand.
type Plan struct {
	// Driver is the driver's own state.
	Driver any
	// Review is that of the run's review.
	Review any
	// Memo points to the part of that which goes with the run to another host.
	Memo any
	// NeedsModel has the run fail at once if there is no model to ask.
	NeedsModel bool
	// Confined keeps windows on the allowed origins.
	Confined bool
	// Restarts marks a driver that opens the app afresh as it goes, and so needs no checkpoint.
	Restarts bool
	// AwaitsStart has each page that is opened given the time to start, before it is judged.
	AwaitsStart bool
	// Varies marks a driver that calls Vary.
	Varies bool
	// Rechecks marks a run that only checks fixes. It silences nothing, and leaves an attached page as it finds it.
	Rechecks bool

	// Configured is called once the config has been read, and Prepare before the app is opened.
	Configured func()
	Prepare    func(context.Context) error
	// Guard makes the guard of a tab.
	Guard func(*Tab) Guard
	// Entered is called with the first page.
	Entered func(context.Context, *Tab, *adapters.Snapshot)
	// Ahead is told of each step as it begins. Watch is told as it ends, and may add to its entry.
	Ahead func(context.Context, *Move)
	Watch func(context.Context, *Move, error, *journal.Step)
}

// Author is who writes some steps, which decides what they may do and how they are taken.
type Author struct {
	// Patience is how long a step waits for its element to be there and ready.
	Patience time.Duration
	// ExpectLimit, if set, is how long an expect step tries.
	ExpectLimit time.Duration
	// Budget, if set, is the size of every reply.
	Budget int
	// Waits marks one who is waiting for the reply. They may cancel, may go on after the verdict, and are kept waiting for
	// no picture. Before the actions of one who Examines, the screen is checked.
	Waits, Examines bool
	// Decisive marks steps on which the verdict rests, and that cannot be reconsidered.
	Decisive bool
	// Strict marks one for whom a text that they have typed into a field does not show that the app took it.
	Strict bool
	// Answers marks one whose next call may begin with a dialog step.
	Answers bool
	// Confined keeps them on the allowed origins.
	Confined bool
	// NoFlow leaves them out of the run's flow. Unseen ones get no picture, and their findings no source.
	NoFlow, Unseen bool
	// May, if set, says why a step is refused. MayExpect says whether naming a status clears the requests that had it.
	May       func(steps.Step) error
	MayExpect func(status int) bool
}

// The authors who need no driver. Only a script cannot look and try again.
var (
	Caller = &Author{Patience: time.Second, Waits: true, Answers: true}
	Script = &Author{Patience: 5 * time.Second, Examines: true, Decisive: true, Strict: true, Answers: true}
)

// Guard stands between a tab and the app's data.
type Guard interface {
	Rule(adapters.Request) adapters.Ruling
	// Mocked may add to a mock's ruling, by which no server hears of the request.
	Mocked(adapters.Request, adapters.Ruling) adapters.Ruling
	// Loads notes a step that only loads a page, as any visitor would.
	Loads(step int, action, address string)
	// Touches is called before the tab scrolls or resizes the page on its own account.
	Touches(ctx context.Context, action string) error
	// Waiting reports whether the app lacks an answer that the guard is holding back, and Answer gives it. Noticed is told
	// when the app has read one.
	Waiting() bool
	Answer()
	Noticed()
	// Excuses says why a fault is the guard's doing, or returns "". It must not call the tab.
	Excuses(finding.Finding) string
	// Annotate adds what it takes to repeat the first steps of the flow as safely.
	Annotate(r *finding.Recheck, steps int)
	// Leave is called before the page is left, and Left once the browser is as it was at the start.
	Leave()
	Left()
	// Retire is called as the run ends.
	Retire(context.Context)
}

// unguarded lets everything through.
type unguarded struct{}

func (unguarded) Rule(adapters.Request) adapters.Ruling                        { return adapters.Ruling{} }
func (unguarded) Mocked(_ adapters.Request, r adapters.Ruling) adapters.Ruling { return r }
func (unguarded) Loads(int, string, string)                                    {}
func (unguarded) Touches(context.Context, string) error                        { return nil }
func (unguarded) Waiting() bool                                                { return false }
func (unguarded) Answer()                                                      {}
func (unguarded) Noticed()                                                     {}
func (unguarded) Excuses(finding.Finding) string                               { return "" }
func (unguarded) Annotate(*finding.Recheck, int)                               {}
func (unguarded) Leave()                                                       {}
func (unguarded) Left()                                                        {}
func (unguarded) Retire(context.Context)                                       {}
