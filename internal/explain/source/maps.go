package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

const (
	// maxFetched bounds a script or a map. Reading a map takes about ten times its size in memory.
	maxFetched = 32 << 20
	keptMaps   = 64 << 20
	// maxSearched bounds the scripts whose sources are read in search of something.
	maxSearched = 150
)

// sourceMap is a map that has been read, or why it could not be.
type sourceMap struct {
	data []byte
	// address is that of the script or sheet that it maps, and base what its sources are relative to.
	address, base string
	listed        struct {
		Sources, SourcesContent []string
		SourceRoot, Mappings    string
		IgnoreList              []int
		OlderIgnoreList         []int `json:"x_google_ignoreList"`
	}
	consumer *sourcemap.Consumer
	err      error
}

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
	var err error
	if header, payload, _ := strings.Cut(reference, ","); !strings.HasPrefix(header, "data:") {
		m.base = resolve(address, reference)
		m.data, err = r.fetch(ctx, m.base)
	} else if strings.HasSuffix(header, ";base64") {
		m.data, err = base64.StdEncoding.DecodeString(payload)
	} else {
		payload, err = url.PathUnescape(payload)
		m.data = []byte(payload)
	}
	if err != nil {
		return nil, fmt.Errorf("the source map of %s cannot be read: %w", nameOf(address), err)
	}
	key := sha256.Sum256(append([]byte(address), m.data...))
	if known := r.maps[key]; known != nil {
		return known, known.err
	}
	if m.data = []byte(strings.TrimPrefix(string(m.data), ")]}'")); json.Unmarshal(m.data, &m.listed) != nil {
		m.err = m.broken()
	}
	r.keep(key, m)
	return m, m.err
}

func (r *Resolver) keep(key [32]byte, m *sourceMap) {
	size := len(m.data)
	for _, known := range r.maps {
		size += len(known.data)
	}
	if r.maps == nil || size > keptMaps {
		r.maps = map[[32]byte]*sourceMap{}
	}
	r.maps[key] = m
}

func (m *sourceMap) broken() error {
	return fmt.Errorf("the source map of %s is broken", nameOf(m.address))
}

// lookUp maps a position. Both it and the result count from 1.
func (m *sourceMap) lookUp(line, column int) (f file, toLine, toColumn int, err error) {
	// The reader trusts the indexes in a map.
	defer func() {
		if recover() != nil {
			err = m.broken()
		}
	}()
	if m.consumer == nil {
		if m.consumer, err = sourcemap.Parse("", m.data); err != nil {
			return f, 0, 0, m.broken()
		}
	}
	name, _, toLine, toColumn, ok := m.consumer.Source(line, column-1)
	if !ok || name == "" || toLine < 1 || m.skips(line) {
		return f, 0, 0, fmt.Errorf("the source map of %s does not cover line %d", nameOf(m.address), line)
	}
	f = file{m.nameOf(name), m.consumer.SourceContent(name)}
	if i := slices.Index(m.listed.Sources, name); thirdParty.MatchString(f.name) || m.ignores(i) {
		return f, 0, 0, errThirdParty
	}
	if f.text != "" && toLine > strings.Count(f.text, "\n")+1 {
		return f, 0, 0, m.broken()
	}
	return f, toLine, toColumn + 1, nil
}

// skips reports whether a line has no mapping. For such a line the reader gives the last of an earlier one.
func (m *sourceMap) skips(line int) bool {
	for segments := range strings.SplitSeq(m.listed.Mappings, ";") {
		if line--; line == 0 {
			return segments == "" && m.listed.Mappings != ""
		}
	}
	return m.listed.Mappings != ""
}

func (m *sourceMap) ignores(index int) bool {
	return slices.Contains(m.listed.IgnoreList, index) || slices.Contains(m.listed.OlderIgnoreList, index)
}

// nameOf makes one of the map's sources relative to the app's root.
func (m *sourceMap) nameOf(source string) string {
	// A dev server's plugin may name the file by its place on the disk, of which the module's address is the end.
	if module := nameOf(m.address); strings.HasSuffix(strings.ReplaceAll(source, `\`, "/"), "/"+module) && !strings.Contains(source, "://") {
		return module
	}
	return nameOf(resolve(m.base, source))
}

// sources lists the app's own files that the map has the text of.
func (m *sourceMap) sources() (all []file) {
	for i, text := range m.listed.SourcesContent[:min(len(m.listed.SourcesContent), len(m.listed.Sources))] {
		name := m.listed.Sources[i]
		if m.listed.SourceRoot != "" && !strings.Contains(name, "://") {
			name = strings.TrimSuffix(m.listed.SourceRoot, "/") + "/" + name
		}
		if name = m.nameOf(name); text != "" && !thirdParty.MatchString(name) && !m.ignores(i) {
			all = append(all, file{name, text})
		}
	}
	return all
}

// originals lists the sources of the scripts that the page has run. With a name, it stops at that file.
func (r *Resolver) originals(ctx context.Context, wanted string) (all []file) {
	scripts := slices.DeleteFunc(r.App.Scripts(), r.isForeign)
	// The module of that name comes first, and of its hot updates the last.
	slices.Reverse(scripts)
	slices.SortStableFunc(scripts, func(a, b string) int {
		return len(sharedEnd(nameOf(b), wanted)) - len(sharedEnd(nameOf(a), wanted))
	})
	for _, address := range scripts[:min(len(scripts), maxSearched)] {
		text, _ := r.App.Text(ctx, address)
		// Vite wraps a style sheet in a script, and maps that to itself.
		if strings.Contains(text, "__vite__updateStyle(") {
			continue
		}
		var files []file
		if m, err := r.mapOf(ctx, address, mapReference(text)); m != nil && err == nil {
			files = m.sources()
		} else if served := (file{nameOf(address), text}); !isBuilt(served) && !library.MatchString("/"+served.name) {
			files = []file{served}
		}
		for _, f := range files {
			if sharedEnd(f.name, wanted) != "" {
				return []file{f}
			}
			if wanted == "" && !slices.ContainsFunc(all, func(known file) bool { return known.name == f.name }) {
				all = append(all, f)
			}
		}
	}
	return all
}

// written asks Vite for one of the app's files as it is written, which it serves as a module that exports the text.
func (r *Resolver) written(ctx context.Context, address string) (text string) {
	raw, _ := r.fetch(ctx, resolve(address, "/"+nameOf(address)+"?import&raw"))
	_ = json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(raw), "export default "))).Decode(&text)
	return text
}

// sharedEnd returns the shorter of two paths if the longer ends with it, or else "".
func sharedEnd(a, b string) string {
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == b || strings.HasSuffix(b, "/"+a) {
		return a
	}
	return ""
}

func resolve(base, reference string) string {
	from, err := url.Parse(base)
	to, err2 := url.Parse(reference)
	if err != nil || err2 != nil || to.Scheme != "" {
		return reference
	}
	return from.ResolveReference(to).String()
}

var (
	webpackPrefix = regexp.MustCompile(`^webpack[\w-]*://[^/]*/(\([\w-]+\)/)?`)
	originPrefix  = regexp.MustCompile(`^[a-z][\w+.-]*://[^/]*`)
)

// nameOf returns the path of an address or a module id, without its first slash.
func nameOf(address string) string {
	address, _, _ = strings.Cut(strings.Split(address, "#")[0], "?")
	if unescaped, err := url.PathUnescape(address); err == nil {
		address = unescaped
	}
	name := originPrefix.ReplaceAllString(webpackPrefix.ReplaceAllString(strings.ReplaceAll(address, `\`, "/"), ""), "")
	if name == "" || strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	return strings.TrimPrefix(path.Clean("/" + name)[1:], "@fs/")
}
