package remote

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestReadingGoesOnWhereTheServerWasLost(t *testing.T) {
	t.Parallel()
	const text = "the first half, and the second"
	var refusals atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		switch name := path.Base(r.URL.Path); {
		case name == "none":
			http.NotFound(w, r)
		case name == "refused":
			refusals.Add(1)
			http.Error(w, "the bucket refused us", http.StatusFailedDependency)
		case r.Header.Get("Range") == "":
			w.Header().Set("Content-Length", "30")
			_, _ = io.WriteString(w, text[:15])
		default:
			if name == "replaced" {
				w.Header().Set("ETag", `"2"`)
			}
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
		}
	}))
	defer server.Close()
	project, _ := New(server.URL+"/mcp/shop", "", "")
	read := func(key string) (string, error) {
		file, err := project.OpenEvidence(t.Context(), "run", key)
		if err != nil {
			return "", err
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		return string(data), err
	}
	if got, err := read("whole"); got != text || err != nil {
		t.Errorf("it read %q, %v", got, err)
	}
	if got, err := read("replaced"); err == nil {
		t.Errorf("it joined two versions into %q", got)
	}
	if _, err := read("none"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := read("refused"); err == nil || !strings.Contains(err.Error(), "refused us") || refusals.Load() != 1 {
		t.Errorf("after %d refusals: %v", refusals.Load(), err)
	}
}
