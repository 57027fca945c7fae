// Package audittest drives an audit for a test that has no workflow.
package audittest

import (
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// Whole works an audit to its end, as the run's workflow does.
func Whole(r *session.Run) run.Ending {
	for {
		if ending := audit.Batch(r, 5*time.Minute); ending != nil {
			return *ending
		}
	}
}
