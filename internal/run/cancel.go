package run

import (
	"os"
	"path/filepath"
)

// AsksNothing is the reply to a call that has only an Op, if no earlier call's reply is known by that.
const AsksNothing = "the call asks for nothing"

// A call is cancelled by a file in its run's scratch folder. On a laptop the call runs inside the workflow's own task,
// which no signal gets past, and its caller may be another process.

func (s Spec) cancelPath(op string) string {
	return filepath.Join(s.Scratch, "cancel-"+filepath.Base(op))
}

// Cancel asks that a call take no more steps. It must be called on the machine that holds the run.
func (s Spec) Cancel(op string) error { return os.WriteFile(s.cancelPath(op), nil, 0o600) }

// Cancelled reports whether that has been asked.
func (s Spec) Cancelled(op string) bool {
	if op == "" {
		return false
	}
	_, err := os.Stat(s.cancelPath(op))
	return err == nil
}
