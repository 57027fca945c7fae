package cdp

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"
)

// inputQueue follows the input that has been sent and not yet handled. A paused page drops what is queued for it, so the
// watchdog's pauses and the input take turns.
type inputQueue struct {
	// first and last are the ids of the posted events of the batch that is out. last is 0 once none waits behind another.
	first, last atomic.Int64
	// moved is when the batch was sent, or the page last took an event of it.
	moved atomic.Pointer[time.Time]
	// pausing counts the watchdogs that may pause a page. It is guarded by the browser's lock.
	pausing int
}

func (q *inputQueue) waiting() bool { return q.last.Load() != 0 }

func (q *inputQueue) move() {
	now := time.Now()
	q.moved.Store(&now)
}

// hear takes in a message from the browser.
func (q *inputQueue) hear(message []byte) {
	var answer struct{ ID int64 }
	if last := q.last.Load(); last != 0 && json.Unmarshal(message, &answer) == nil && answer.ID >= q.first.Load() && answer.ID <= last {
		q.move()
		q.last.CompareAndSwap(answer.ID, 0)
	}
}

// sendAll sends input events back to back, and waits only for the last, since they are handled in order.
func sendAll[E any](ctx context.Context, s *session, method string, events []E) error {
	q, ahead := &s.wire.input, events[:len(events)-1]
	first, began := s.wire.reserve(len(ahead)), time.Now()
	err := s.WaitFor(ctx, func() bool {
		// The page that may be paused can be another window, which never answers again.
		if q.pausing > 0 && time.Since(began) < endAfter {
			return false
		}
		if q.move(); len(ahead) > 0 {
			q.first.Store(first)
			q.last.Store(first + int64(len(ahead)) - 1)
		}
		return true
	})
	if err != nil {
		return err
	}
	defer q.last.Store(0)
	for i, e := range ahead {
		s.wire.postAs(first+int64(i), s.id, method, e)
	}
	return s.call(ctx, method, events[len(events)-1], nil)
}
