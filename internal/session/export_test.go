package session

import "github.com/uidebug/uidebug/adapters"

// ExamineNow runs the page checks, for their benchmark.
func (s *Session) ExamineNow() {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.examine(s.driving)
}

// Wrap puts another target in the place of the session's own.
func (s *Session) Wrap(wrap func(adapters.Target) adapters.Target) { s.target = wrap(s.target) }
