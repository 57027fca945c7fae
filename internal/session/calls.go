package session

import (
	"cmp"
	"context"

	"github.com/uidebug/uidebug/internal/run"
)

// Call serves one call on the main tab. Calls are served one at a time. Once the run has ended only those of an author who
// waits are, and go unrecorded.
func (r *Run) Call(by *Author, serve func(context.Context, *Tab) (run.Reply, error)) run.Reply {
	r.waiting.Add(1)
	r.turn.Lock()
	r.waiting.Add(-1)
	defer r.turn.Unlock()
	ctx, t := r.driving, r.main
	if r.finished && by.Waits {
		ctx = r.holding
	}
	if ctx.Err() != nil || t == nil || t.Target == nil {
		return run.Reply{Failed: true, Text: "the run has ended"}
	}
	defer t.examineWhenIdle()
	reply, err := serve(ctx, t)
	if err != nil {
		reply.Failed, reply.Text = true, r.Secrets.Text(err.Error())
	}
	if reply.Text, reply.Steps = r.Secrets.Known(reply.Text), r.Steps(); r.forTeam() {
		reply.Text, reply.Image = r.Folder.Portable(r.Spec.ID, reply.Text), r.Folder.Portable(r.Spec.ID, reply.Image)
	}
	reply.Ending = cmp.Or(t.Monitor.Ending(), reply.Ending)
	return reply
}

// Observe reads the UI, or a log.
func (r *Run) Observe(by *Author, o run.Observe) run.Reply {
	return r.Call(by, func(ctx context.Context, t *Tab) (reply run.Reply, err error) {
		reply.Text, err = t.observe(ctx, o, by)
		return reply, err
	})
}

// Act takes a batch of steps, and says what happened.
func (r *Run) Act(by *Author, call run.Call) run.Reply {
	return r.Call(by, func(ctx context.Context, t *Tab) (run.Reply, error) { return t.act(ctx, call, by) })
}

// Picture takes a picture, or asks the vision model about one.
func (r *Run) Picture(by *Author, l run.Look) run.Reply {
	return r.Call(by, func(ctx context.Context, t *Tab) (run.Reply, error) { return t.Look(ctx, l) })
}

// Inspect says how an element stands.
func (r *Run) Inspect(by *Author, i run.Inspect) run.Reply {
	return r.Call(by, func(ctx context.Context, t *Tab) (reply run.Reply, err error) {
		reply.Text, err = t.inspect(ctx, i)
		return reply, err
	})
}
