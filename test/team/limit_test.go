package team

import (
	"path/filepath"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/team/remote"
)

// resumed has one server take up a call that another could not finish in time.
func resumed(t *testing.T, s *service, server, _ node) {
	wait, open := s.gate("resume")
	hasty := s.node([]string{ShortLimit}, "serve", "--tokens", filepath.Join(s.dir, "tokens"))
	patient := s.start(server.agent(t, "shop"), "resumed")
	patient.Call("observe", nil)
	_, ticket := hasty.agent(t, "shop").Begin("act", Args{"session_id": patient.Session, "steps": "click \"First\"\n" + wait + "\nclick \"Second\""})
	server.agent(t, "other").Refuses("act", ticket, "has no run")
	open()
	Match(t, patient.Call("act", ticket), "First", "Second", "!FAILED")
	s.wantSent("resumed", "a b")

	job, _ := remote.New(hasty.url+"/mcp/shop", "shop-token", "test")
	defer job.Close()
	if _, err := job.End(t.Context(), patient.Session, ""); err != nil || patient.Findings(nil).Report == "" {
		t.Errorf("the command line did not wait for the report: %v", err)
	}
}
