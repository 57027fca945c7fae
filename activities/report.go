package activities

import (
	"context"
	"time"

	"github.com/uidebug/uidebug/internal/goal"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/team/lease"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

// Report ends the run's record and writes its evidence. A run that this worker does not hold is reported from what was stored.
func (a *Activities) Report(ctx context.Context, closing run.Closing) error {
	if closing.Spec.Team == nil {
		a.Runs.Hold(closing.Spec)
	}
	_, err := once(ctx, a, closing.Spec.Key(), "report", func(s *session.Run) (bool, error) {
		ctx := context.WithoutCancel(ctx)
		if t := a.lease(closing.Spec.Key()); t != nil {
			return true, a.reportForTeam(ctx, t, s, closing)
		}
		err := a.write(ctx, s, closing)
		if err == nil && a.Outbox != nil {
			if err := a.Outbox.Send(ctx, s.Folder); err != nil {
				s.Log("the evidence goes to the team's store with the next run: %v", err)
			}
		}
		return true, err
	})
	return err
}

func (a *Activities) write(ctx context.Context, s *session.Run, closing run.Closing) error {
	ending := s.Finish(closing)
	return report.Write(ctx, s.Spec, ending, func(doc *finding.Document) {
		if s.Spec.Mode == run.Goal {
			goal.Summarize(ctx, s, doc)
		}
		if t := a.lease(s.Spec.Key()); t != nil {
			doc.Summary += t.Notes()
		}
		if a.Outbox != nil {
			doc.Links = map[string]string{}
			for _, key := range []string{evidence.Replay, evidence.Report} {
				doc.Links[key] = a.Outbox.LinkTo(ctx, s.Folder, key)
			}
		}
	})
}

func (a *Activities) reportForTeam(ctx context.Context, t *lease.Lease, s *session.Run, closing run.Closing) error {
	err := t.Await(ctx, t.Restore)
	if err != nil {
		return err
	}
	// A host may have been lost just after it stored the report.
	if s.Folder.Has(evidence.Findings) {
		return t.Settle(ctx, closing.Ending)
	}
	done := t.Reporting()
	t.FetchBaseline(ctx)
	err = a.write(ctx, s, closing)
	if done(); err != nil {
		return err
	}
	doc, err := s.Folder.Sealed()
	if err != nil {
		return err
	}
	metrics.Verdict(doc)
	metrics.RunTime.WithLabelValues(doc.Mode).Observe(max(0, time.Since(t.Spec.Team.Started).Seconds()))
	if closing.Ending.Reason == finding.HostLost {
		metrics.HostLosses.WithLabelValues("ended").Inc()
	}
	t.Log.Info("the run has its verdict", "mode", doc.Mode, "status", doc.Status, "reason", doc.Reason, "findings", len(doc.Findings()))
	return t.Settle(ctx, closing.Ending)
}
