package evidence

import (
	"cmp"
	"path"
	"strings"
)

// uriPrefix begins the name of a run's file that is the same on every machine.
const uriPrefix = "uidebug://runs/"

// URI names one of a run's files.
func URI(id, key string) string { return uriPrefix + id + "/" + key }

// ParseURI undoes URI.
func ParseURI(uri string) (id, key string, ok bool) {
	rest, ok := strings.CutPrefix(uri, uriPrefix)
	id, key, _ = strings.Cut(rest, "/")
	return id, key, ok
}

// Portable replaces the paths of the run's files in text with their URIs.
func (f Folder) Portable(id, text string) string {
	return strings.ReplaceAll(text, f.Path(".")+"/", URI(id, ""))
}

var mediaTypes = map[string]string{
	".json": "application/json", ".html": "text/html", ".md": "text/markdown", ".log": "text/plain", ".steps": "text/plain",
	".mp4": "video/mp4", ".jpg": "image/jpeg", ".png": "image/png",
}

// MediaType is the type of the file under a key. What the app itself saved is never given one that a browser would run.
func MediaType(key string) string {
	const unknown = "application/octet-stream"
	if path.Base(path.Dir(key)) == Downloads && path.Ext(key) == ".html" {
		return "text/plain"
	}
	return cmp.Or(mediaTypes[path.Ext(key)], unknown)
}

// Where a team's project keeps things in the store, and its worker in its spool.
const (
	SessionsDir    = "sessions"
	ArchiveDir     = "verifiable"
	CheckpointsDir = "checkpoints"
)
