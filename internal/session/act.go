package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

func (t *Tab) act(ctx context.Context, call run.Call, by *Author) (run.Reply, error) {
	a := *call.Act
	batch, err := steps.Parse(a.Steps, steps.MaxActLines)
	if err != nil && by.Decisive {
		return run.Reply{Ending: &run.Ending{Reason: finding.Unverified, Why: t.Secrets.Text(err.Error())}}, err
	} else if err != nil {
		return run.Reply{}, fmt.Errorf("no step was taken: %w", err)
	}
	for _, step := range batch {
		if err := t.mayTake(step, by); err != nil && !by.Decisive {
			return run.Reply{}, fmt.Errorf("no step was taken: line %d: %w", step.Line, err)
		}
	}
	if call.Again && t.inherited != nil {
		var reply *run.Reply
		if batch, reply = t.finishPending(ctx, by); reply != nil {
			return *reply, nil
		}
	}
	stop, err := t.startRecording(ctx, a.Record)
	if err != nil {
		return run.Reply{}, err
	}
	r := account{since: t.Book.Now()}
	for i, step := range batch {
		if by.Waits && t.Spec.Cancelled(call.Op) {
			r.failed, r.skipped = true, len(batch)-i
			t.skip(batch[i:], by.Decisive)
			break
		}
		m := t.NewMove(step, by)
		if m.Later = batch[i+1:]; by.Waits {
			m.op = call.Op
		}
		r.failed = m.Take(ctx) != nil || r.failed
		r.moves = append(r.moves, m)
		if !m.ok && (!a.KeepGoing || ctx.Err() != nil || t.Monitor.Ending() != nil) {
			r.skipped = len(batch) - i - 1
			t.skip(batch[i+1:], by.Decisive)
			break
		}
	}
	if by.Decisive {
		t.Monitor.TakeNews()
		return run.Reply{Failed: r.failed}, nil
	}
	r.recording = stop()
	return run.Reply{Failed: r.failed, Text: t.tell(ctx, r, budgetOf(a.Budget, by))}, nil
}

// startRecording begins a trace or a profile. The function that it returns saves it, and says where.
func (t *Tab) startRecording(ctx context.Context, kind string) (func() string, error) {
	if kind == "" {
		return func() string { return "" }, nil
	}
	extension, known := map[string]string{"trace": "trace.json", "profile": "cpuprofile"}[strings.ToLower(kind)]
	if !known {
		return nil, fmt.Errorf("record is trace or profile, not %q", kind)
	}
	target, err := extra[adapters.Profile](t, "record a "+kind)
	if err != nil {
		return nil, err
	}
	stop, err := target.Record(ctx, strings.ToLower(kind))
	if err != nil {
		return nil, fmt.Errorf("cannot start the %s: %w", kind, err)
	}
	key := fmt.Sprintf("recordings/%03d.%s", t.Steps()+1, extension)
	return func() string {
		data, err := stop(ctx)
		if err == nil {
			err = t.Folder.Put(key, []byte(redact.EachString(string(data), t.Secrets.Text)))
		}
		if err != nil {
			return fmt.Sprintf("the %s was lost: %v", kind, err)
		}
		t.Journal.Add(journal.Entry{File: key})
		return kind + " saved to " + t.Folder.Path(key)
	}, nil
}

// Sizes of a reply, in bytes.
const (
	usualBudget = 8000
	leastBudget = 500
	mostBudget  = 40000
)

func budgetOf(asked int, by *Author) int {
	return min(max(cmp.Or(by.Budget, asked, usualBudget), leastBudget), mostBudget)
}
