package session_test

import (
	"net/http"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
)

func TestADownloadPastTheLimitIsRefusedAndSaid(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<a href=/big/told>Told</a> <a href=/big/endless>Endless</a>`})
	cancelled := make(chan struct{}, 2)
	d.site.Mux.HandleFunc("/big/{name}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", "attachment; filename="+r.PathValue("name")+".bin")
		if r.PathValue("name") == "told" {
			w.Header().Set("Content-Length", "1000000000000")
		}
		for piece := make([]byte, 1<<20); r.Context().Err() == nil; {
			_, _ = w.Write(piece)
		}
		cancelled <- struct{}{}
	})
	for _, name := range []string{"Told", "Endless"} {
		fixture.Match(t, d.act(`click "`+name+`"`+"\nwait download \".bin\" within 1m").Text, `FAILED.*\.bin" was refused, as it is over the limit of 256 MB`)
		<-cancelled
	}
	r := record(t, d)
	if len(r.Files) > 0 || len(r.Notes) != 2 || len(r.Findings) > 0 || !r.Steps[2].Slip {
		t.Errorf("it recorded %+v", r)
	}
}
