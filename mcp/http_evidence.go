package mcp

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/store"
)

// serveEvidence streams a run's file, or the range of it that a video player or a resumed copy asks for.
func serveEvidence(w http.ResponseWriter, r *http.Request, project *client.Client) {
	key := r.PathValue("key")
	switch file, err := project.File(r.Context(), r.PathValue("id"), key); {
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, "this project has no such run, or the run no such file", http.StatusNotFound)
	case errors.Is(err, context.Canceled):
	case err != nil:
		storeFailed(w, err)
	default:
		defer file.Close()
		header, kind := w.Header(), evidence.MediaType(key)
		header.Set("Content-Type", kind)
		header.Set("ETag", strconv.Quote(file.Version))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "private, no-store")
		header.Set("Referrer-Policy", "no-referrer")
		// A report holds a page's text, so it gets an origin of its own, from which nothing of the project can be read.
		// A browser's player fetches its video anew, which from such an origin would be refused.
		if !strings.HasPrefix(kind, "video/") {
			header.Set("Content-Security-Policy", "sandbox allow-scripts; frame-ancestors 'none'")
		}
		// Each of several ranges would be a request to the store.
		if strings.Contains(r.Header.Get("Range"), ",") {
			r.Header.Del("Range")
		}
		http.ServeContent(w, r, "", time.Time{}, file)
	}
}

// storeFailed answers with a status that says whether to ask again.
func storeFailed(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	if store.Lasting(err) {
		status = http.StatusFailedDependency
	}
	http.Error(w, err.Error(), status)
}
