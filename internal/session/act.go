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

// act takes a batch of steps, and says what happened.
func (s *Session) act(ctx context.Context, call run.Call) (run.Reply, error) {
	a, by := *call.Act, call.By
	batch, err := steps.Parse(a.Steps, steps.MaxActLines)
	if err != nil && by == run.ByScript {
		return run.Reply{Ending: &run.Ending{Reason: finding.Unverified, Why: s.Secrets.Text(err.Error())}}, err
	} else if err != nil {
		return run.Reply{}, fmt.Errorf("no step was taken: %w", err)
	}
	for _, step := range batch {
		if err := s.mayTake(step, by); err != nil && by != run.ByScript {
			return run.Reply{}, fmt.Errorf("no step was taken: line %d: %w", step.Line, err)
		}
	}
	if call.Again && s.inherited != nil {
		var reply *run.Reply
		if batch, reply = s.finishPending(ctx, by); reply != nil {
			return *reply, nil
		}
	}
	stop, err := s.startRecording(ctx, a.Record)
	if err != nil {
		return run.Reply{}, err
	}
	r := account{since: s.book.Now()}
	for i, step := range batch {
		if by == run.ByCaller && s.Spec.Cancelled(call.Op) {
			r.failed, r.skipped = true, len(batch)-i
			s.skip(batch[i:], by)
			break
		}
		s.steps++
		m := s.newMove(step, by, s.steps)
		if by == run.ByCaller {
			m.op = call.Op
		}
		r.failed = m.take(ctx) != nil || r.failed
		r.moves = append(r.moves, m)
		if !m.ok && (!a.KeepGoing || ctx.Err() != nil || s.watch.lostWhy() != "") {
			r.skipped = len(batch) - i - 1
			s.skip(batch[i+1:], by)
			break
		}
	}
	if by == run.ByScript {
		s.watch.takeNews()
		return run.Reply{Failed: r.failed}, nil
	}
	r.recording = stop()
	return run.Reply{Failed: r.failed, Text: s.tell(ctx, r, budgetOf(a.Budget, by))}, nil
}

// startRecording begins a trace or a profile. The function that it returns saves it, and says where.
func (s *Session) startRecording(ctx context.Context, kind string) (func() string, error) {
	if kind == "" {
		return func() string { return "" }, nil
	}
	extension, known := map[string]string{"trace": "trace.json", "profile": "cpuprofile"}[strings.ToLower(kind)]
	if !known {
		return nil, fmt.Errorf("record is trace or profile, not %q", kind)
	}
	target, err := extra[adapters.Profile](s, "record a "+kind)
	if err != nil {
		return nil, err
	}
	stop, err := target.Record(ctx, strings.ToLower(kind))
	if err != nil {
		return nil, fmt.Errorf("cannot start the %s: %w", kind, err)
	}
	key := fmt.Sprintf("recordings/%03d.%s", s.steps+1, extension)
	return func() string {
		data, err := stop(ctx)
		if err == nil {
			err = s.Folder.Put(key, []byte(redact.EachString(string(data), s.Secrets.Text)))
		}
		if err != nil {
			return fmt.Sprintf("the %s was lost: %v", kind, err)
		}
		s.journal.Add(journal.Entry{File: key})
		return kind + " saved to " + s.Folder.Path(key)
	}, nil
}

// Sizes of a reply, in bytes.
const (
	usualBudget  = 8000
	driverBudget = 6000
	leastBudget  = 500
	mostBudget   = 40000
)

func budgetOf(asked int, by run.Author) int {
	if by == run.ByDriver {
		return driverBudget
	}
	return min(max(cmp.Or(asked, usualBudget), leastBudget), mostBudget)
}
