package team

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/sdk/client"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/engine"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/secrets/seal"
)

var update = flag.Bool("update", false, "rewrite the saved history")

func (s *service) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatal(err)
	}
}

// history returns a run's history as Temporal has it, and as the store's secret key opens it.
func (s *service) history(id string) (stored, opened *history.History) {
	data, err := exec.Command("temporal", "workflow", "show", "--address", "127.0.0.1:"+s.temporalPort, "-o", "json", "-w", "uidebug-team/shop/"+id[len(id)-10:]).Output()
	s.must(err)
	stored, err = client.HistoryFromJSON(bytes.NewReader(data), client.HistoryJSONOptions{})
	s.must(err)
	key, err := seal.Derive(StoreSecret)
	s.must(err)
	opened = proto.CloneOf(stored)
	s.must(proxy.VisitPayloads(s.t.Context(), opened, proxy.VisitPayloadsOptions{
		SkipSearchAttributes: true,
		Visitor: func(_ *proxy.VisitPayloadsContext, payloads []*common.Payload) ([]*common.Payload, error) {
			return engine.Codec{Key: key}.Decode(payloads)
		},
	}))
	return stored, opened
}

// wantSealed checks that a part of an open run's address can be read neither in Temporal nor in the run's checkpoint.
func (s *service) wantSealed(id, part string) {
	stored, opened := s.history(id)
	Match(s.t, stored.String(), "!"+regexp.QuoteMeta(part))
	Match(s.t, opened.String(), regexp.QuoteMeta(part))
	var checkpoint []byte
	Eventually(s.t, "the checkpoint is stored", func() bool {
		// MinIO keeps a small object in this file.
		checkpoint, _ = os.ReadFile(filepath.Join(s.minio.Dir, "data/uidebug/uidebug/shop/checkpoints", id+".json", "xl.meta"))
		return len(checkpoint) > 0
	})
	Match(s.t, string(checkpoint), "!"+regexp.QuoteMeta(part))
}

// saveHistory adds a run's history to those that cmd/uidebug replays.
func (s *service) saveHistory(name, id string) {
	_, opened := s.history(id)
	data, err := protojson.Marshal(opened)
	s.must(err)
	data = regexp.MustCompile(`"(identity|name)":\s*"[^"]*[@:][^"]*"`).ReplaceAll(data, []byte(`"$1":"worker"`))
	s.must(atomicfile.Write(filepath.Join(Root(), "cmd/uidebug/testdata/histories", name+".json"), data, 0o644))
}
