package mcp

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/baseline"
	"github.com/uidebug/uidebug/internal/team/stall"
)

// receiveBaseline streams one file of a caller's baseline into the store.
func (e *Endpoint) receiveBaseline(w http.ResponseWriter, r *http.Request, _ *client.Client) {
	name := r.PathValue("name")
	i := slices.IndexFunc(baseline.Files, func(f baseline.File) bool { return f.Name == r.PathValue("file") })
	if i < 0 || !baseline.IsUpload(name) {
		http.Error(w, fmt.Sprintf("a baseline has a name such as %s, and the files %s and %s", baseline.NewUpload(), evidence.Findings, evidence.Screens), http.StatusNotFound)
	} else if r.ContentLength < 0 {
		http.Error(w, "the file needs a Content-Length", http.StatusLengthRequired)
	} else if err := baseline.Files[i].Check(r.ContentLength); err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	} else if err := e.Team.Baselines(r.PathValue("project")).Receive(r.Context(), name, baseline.Files[i], stall.Upload(w, r, stall.Limit), r.ContentLength); err != nil {
		storeFailed(w, err)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}
