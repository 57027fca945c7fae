package audit

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/session"
)

// Resets reports whether an audit begins with the command of audit.reset.
func Resets(r *session.Run) bool {
	return r.Plan.Guard != nil && mayWrite(r) && r.Settings.Audit.Reset != "" && r.Spec.Loss == nil
}

func reset(ctx context.Context, r *session.Run) error {
	if !Resets(r) {
		return nil
	}
	group, err := process.NewGroup("")
	if err != nil {
		return err
	}
	// A server that the command has started again must outlive it.
	r.AtClose(group.Close)
	command := process.Shell(r.Settings.Audit.Reset)
	if command.Dir = r.Spec.Project; r.Spec.Team != nil {
		command.Dir = filepath.Dir(r.Spec.Project)
	}
	started, err := group.Start(command, func(line string) { r.Log("audit.reset: %s", line) })
	if err != nil {
		return err
	}
	select {
	case <-started.Exited:
	case <-ctx.Done():
		return fmt.Errorf("audit.reset had not ended: %s", started.LastWords())
	}
	if !started.ProcessState.Success() {
		return fmt.Errorf("%w; nothing was tried", started.Failure("audit.reset"))
	}
	return nil
}
