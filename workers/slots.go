package workers

import (
	"context"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/worker"

	"github.com/uidebug/uidebug/internal/team/lease"
)

// whileRoom has a queue polled for one run at a time, and only while the host has a slot for it. The runs that wait
// thus stay in Temporal, in order, for whichever worker is free first.
func whileRoom(host *lease.Host) worker.WorkerTuner {
	unused, _ := worker.NewFixedSizeSlotSupplier(2)
	tuner, _ := worker.NewCompositeTuner(worker.CompositeTunerOptions{
		ActivitySlotSupplier: &room{host: host}, WorkflowSlotSupplier: unused, LocalActivitySlotSupplier: unused,
		NexusSlotSupplier: unused, SessionActivitySlotSupplier: unused,
	})
	return tuner
}

type room struct {
	host    *lease.Host
	polling atomic.Bool
}

func (r *room) ReserveSlot(ctx context.Context, info worker.SlotReservationInfo) (*worker.SlotPermit, error) {
	for {
		if permit := r.TryReserveSlot(info); permit != nil {
			return permit, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (r *room) TryReserveSlot(worker.SlotReservationInfo) *worker.SlotPermit {
	if r.host.HasRoom() && r.polling.CompareAndSwap(false, true) {
		return &worker.SlotPermit{}
	}
	return nil
}

func (*room) MarkSlotUsed(worker.SlotMarkUsedInfo) {}
func (r *room) ReleaseSlot(worker.SlotReleaseInfo) { r.polling.Store(false) }
func (*room) MaxSlots() int                        { return 1 }
