package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// This file is how scripts and their maps are got.

const (
	// maxFetched bounds a script or a map. Reading a map takes about ten times its size in memory.
	maxFetched = 32 << 20
	keptMaps   = 64 << 20
	// maxSearched bounds the scripts whose sources are read in search of something.
	maxSearched = 150
)

var mapComment = regexp.MustCompile(`^[#@] sourceMappingURL=([^\s*"']+)\s*(\*/)?\s*(//# sourceURL=.*\s*)*$`)

// mapReference returns the address of the map that a script or a sheet ends by naming, or "".
func mapReference(text string) string {
	at := strings.LastIndex(text, " sourceMappingURL=")
	if at < 1 {
		return ""
	}
	// A regular expression would take long over a map that is written out in place.
	if rest := text[at+len(" sourceMappingURL="):]; strings.HasPrefix(rest, "data:") {
		reference, after, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		if reference = strings.TrimSpace(strings.TrimSuffix(reference, "*/")); len(after) < 2000 && !strings.Contains(reference, `\`) {
			return reference
		}
		return ""
	}
	return append(mapComment.FindStringSubmatch(text[at-1:]), "", "")[1]
}

// text returns a script or a page: from the browser if it still has it, and else from the server.
func (r *Resolver) text(ctx context.Context, address string) (string, error) {
	if r.App != nil {
		if text, ok := r.App.Text(ctx, address); ok {
			return text, nil
		}
	}
	data, err := r.fetch(ctx, address)
	return string(data), err
}

func (r *Resolver) fetch(ctx context.Context, address string) ([]byte, error) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		if text, ok := r.files.read(r.Project, u.Path); ok {
			return []byte(text), nil
		}
		return nil, fmt.Errorf("%s is not in the project", path.Base(u.Path))
	}
	if !strings.HasPrefix(address, "http") || !r.Owns(address) {
		return nil, errors.New("it is not on the app's own origins")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	client := *cmp.Or(r.Client, http.DefaultClient)
	client.CheckRedirect = func(next *http.Request, before []*http.Request) error {
		if !r.Owns(next.URL.String()) || len(before) > 5 {
			return http.ErrUseLastResponse
		}
		return nil
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s could not be fetched", nameOf(address))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %d", nameOf(address), response.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxFetched+1))
	if len(data) > maxFetched {
		return nil, fmt.Errorf("%s is over %d MB", nameOf(address), maxFetched>>20)
	}
	return data, err
}

// mapOf reads the map that the script or sheet at address refers to. It returns nil if there is no reference.
func (r *Resolver) mapOf(ctx context.Context, address, reference string) (*sourceMap, error) {
	if reference == "" {
		return nil, nil
	}
	m := &sourceMap{address: address, base: address}
	var data []byte
	var err error
	if header, payload, _ := strings.Cut(reference, ","); !strings.HasPrefix(header, "data:") {
		m.base = resolve(address, reference)
		if recent := r.recent[m.base]; time.Since(recent.at) < listingAge {
			return recent.sourceMap, recent.err
		}
		data, err = r.fetch(ctx, m.base)
	} else if strings.HasSuffix(header, ";base64") {
		data, err = base64.StdEncoding.DecodeString(payload)
	} else {
		payload, err = url.PathUnescape(payload)
		data = []byte(payload)
	}
	if err != nil {
		return nil, fmt.Errorf("the source map of %s cannot be read: %w", nameOf(address), err)
	}
	key := sha256.Sum256(append([]byte(address), data...))
	if r.maps[key] == nil {
		m.read(data)
		r.keep(key, m)
	}
	if m.base != address {
		r.recent[m.base] = fetchedMap{r.maps[key], time.Now()}
	}
	return r.maps[key], r.maps[key].err
}

// fetchedMap spares the findings of one step from each asking for the same map.
type fetchedMap struct {
	*sourceMap
	at time.Time
}

func (r *Resolver) keep(key [32]byte, m *sourceMap) {
	size := m.size
	for _, known := range r.maps {
		size += known.size
	}
	if r.maps == nil || size > keptMaps {
		r.maps, r.recent = map[[32]byte]*sourceMap{}, map[string]fetchedMap{}
	}
	r.maps[key] = m
}

// script returns a script's text and the reference to its map. Of the code that React ran on the server there is no text,
// and Next.js serves the map.
func (r *Resolver) script(ctx context.Context, address string) (text, reference string, err error) {
	if onServer := adapters.OnReactServer(address); onServer != "" && r.App != nil {
		for _, script := range r.App.Scripts() {
			if root, _, found := strings.Cut(script, "/_next/"); found && r.Owns(script) {
				return "", root + "/__nextjs_source-map?filename=" + url.QueryEscape(onServer), nil
			}
		}
	}
	text, err = r.text(ctx, address)
	return text, mapReference(text), err
}
