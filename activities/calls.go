package activities

import (
	"context"

	"github.com/uidebug/uidebug/internal/goal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// Observe reads the UI, or a log.
func (a *Activities) Observe(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.serve(ctx, call, func(r *session.Run, by *session.Author) run.Reply { return r.Observe(by, *call.Observe) })
}

// Act takes steps, or the driver's report on them.
func (a *Activities) Act(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.serve(ctx, call, func(r *session.Run, by *session.Author) run.Reply {
		if call.Act != nil {
			return r.Act(by, call)
		}
		if driver, ok := r.Plan.Driver.(*goal.Driver); ok && call.By == run.ByDriver {
			return driver.Conclude(call.Conclude)
		}
		return run.Reply{Failed: true, Text: run.AsksNothing}
	})
}

// Look takes a picture of the target, or asks the vision model about one.
func (a *Activities) Look(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.serve(ctx, call, func(r *session.Run, by *session.Author) run.Reply { return r.Picture(by, *call.Look) })
}

// Inspect says how an element stands.
func (a *Activities) Inspect(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.serve(ctx, call, func(r *session.Run, by *session.Author) run.Reply { return r.Inspect(by, *call.Inspect) })
}

// serve answers a call once, as its author may have it answered.
func (a *Activities) serve(ctx context.Context, call run.Call, answer func(*session.Run, *session.Author) run.Reply) (run.Reply, error) {
	return once(ctx, a, call.Session, "call-"+call.Op, func(r *session.Run) (run.Reply, error) {
		switch call.By {
		case run.ByScript:
			return answer(r, session.Script), nil
		case run.ByDriver:
			// The driver's replies go to the store, which keeps the history small.
			driver := r.Plan.Driver.(*goal.Driver)
			reply := answer(r, driver.Author())
			return run.Reply{Failed: reply.Failed, Ending: reply.Ending, Steps: reply.Steps}, driver.Record(call, reply)
		}
		return answer(r, session.Caller), nil
	})
}
