package run

import (
	"fmt"
	"time"

	"github.com/uidebug/uidebug/internal/team/queue"
)

// The messages of a run on a team's workers.
const (
	// ActivityReserve takes a slot. ActivityKeep then lasts for as long as the worker holds the run.
	ActivityReserve = "Reserve"
	ActivityKeep    = "Keep"
	ActivityPresent = "Present"
	ActivitySalvage = "Salvage"
	// UpdateHolding is a worker's question whether a run is still its own.
	UpdateHolding = "holding"
)

// Team is the part of a spec that only a run of a team's endpoint has.
type Team struct {
	// Project names the config that each worker has, and the folder in the store.
	Project string     `json:"project"`
	Need    queue.Need `json:"need"`
	// Movable is set if another host could go on with the run.
	Movable bool `json:"movable,omitempty"`
	// Lane is the lane that its caller named. Baseline is a lane, or an upload, whose files the worker fetches.
	Lane     string `json:"lane,omitempty"`
	Baseline string `json:"baseline,omitempty"`
	// Tenure counts the hosts that have been given the run.
	Tenure  int       `json:"tenure,omitempty"`
	Started time.Time `json:"started"`
}

// Key is what a worker holds the run by. It differs for each tenure, so work that was meant for an earlier one, and
// that a frozen worker gets to late, finds nothing to act on.
func (s Spec) Key() string {
	if s.Team == nil {
		return s.ID
	}
	return fmt.Sprint(s.ID, "/", s.Team.Tenure)
}

// Outline is what a server must know of a run to show its findings so far.
type Outline struct {
	ID     string `json:"id"`
	Mode   Mode   `json:"mode"`
	Target string `json:"target"`
	As     string `json:"as,omitempty"`
}

// Progress is a host's heartbeat. It is recorded before each action is sent, so it outlives both the host and an
// outage of the store.
type Progress struct {
	// Begun is the number of the last step that may have reached the app.
	Begun int `json:"begun"`
	// Evicted is set by a host that has let go of the run, since another needed the slot or the host is stopping.
	Evicted bool `json:"evicted,omitempty"`
}

// Loss is how a run stood when its host was lost.
type Loss struct {
	// Steps counts those of the calls that had been answered.
	Steps int `json:"steps"`
	Begun int `json:"begun"`
	// Pending is the call that had not been, if it was to take steps.
	Pending *Call `json:"pending,omitempty"`
}
