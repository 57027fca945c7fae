package team

import (
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/uidebug/uidebug/internal/atomicfile"
	. "github.com/uidebug/uidebug/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the saved history")

// saveHistory adds a run's history to those that cmd/uidebug replays.
func (s *service) saveHistory(name, id string) {
	data, err := exec.Command("temporal", "workflow", "show", "--address", "127.0.0.1:"+s.temporalPort, "-o", "json", "-w", "uidebug-team/shop/"+id[len(id)-10:]).Output()
	if err == nil {
		data = regexp.MustCompile(`"(identity|name)":\s*"[^"]*[@:][^"]*"`).ReplaceAll(data, []byte(`"$1":"worker"`))
		err = atomicfile.Write(filepath.Join(Root(), "cmd/uidebug/testdata/histories", name+".json"), regexp.MustCompile(`\n\s*`).ReplaceAll(data, nil), 0o644)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}
