package session

// ExamineNow runs the page checks, for their benchmark.
func (s *Session) ExamineNow() {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.examine(s.driving)
}
