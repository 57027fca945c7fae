package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

// What the page embeds is bounded, so that it stays a file that can be attached to a ticket.
const (
	maxFilmstrip = 48
	maxVideo     = 8 << 20
	maxClipBytes = 4 << 20
	maxPictures  = 12 << 20
	maxLog       = 100 << 10
)

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"join": strings.Join, "result": checkResult, "fate": stepFate, "lower": strings.ToLower,
		"lines": func(text string) []string { return strings.Split(text, "\n") }, "marked": func(line string) bool { return strings.HasPrefix(line, ">") },
	}).Parse(pageSource))
})

type pageData struct {
	*finding.Document
	Headline, Gist string
	Facts          [][2]string
	Found, Known   []pageFinding
	Notes, Missed  []string
	Screens, Lines string
	Changed        []pageChange
	Places         []pagePlace
	Film           []pageStep
	SideLists      []sideList
	Video, Poster  template.URL
	Logs           [][2]string
	Style          template.CSS
	Script         template.JS
	ScriptHash     string
}

type pageFinding struct {
	finding.Finding
	Picture, Video template.URL
}

type pageStep struct {
	finding.Step
	Number  int
	Picture template.URL
}

// Page is the run as one HTML file that needs no other.
func Page(doc *finding.Document, folder evidence.Folder) ([]byte, error) {
	hash := sha256.Sum256([]byte(pageScript))
	data := pageData{
		Document: doc, Headline: headline(doc), Gist: gist(doc), Facts: facts(doc), Places: places(doc, folder),
		Notes: reviewNotes(doc), Screens: screensLine(doc), Changed: pageChanges(doc), Lines: linesLine(doc), Missed: missedLines(doc),
		SideLists: slices.Concat(fixed(doc, maxSideLines), sideLists(doc, maxSideLines)),
		Style:     template.CSS(pageStyle), Script: template.JS(pageScript), ScriptHash: base64.StdEncoding.EncodeToString(hash[:]),
	}
	room := int64(maxVideo)
	data.Video = embedded(doc.Evidence, "video/mp4", &room)
	room = maxPictures
	clipRoom := int64(maxClipBytes)
	shown := func(findings []finding.Finding) (all []pageFinding) {
		for _, f := range findings {
			all = append(all, pageFinding{f, embedded(f.Screenshot, "image/jpeg", &room), embedded(f.Clip, "video/mp4", &clipRoom)})
		}
		return all
	}
	data.Found, data.Known = shown(newFindings(doc)), shown(knownFindings(doc))
	for i, s := range doc.Steps {
		data.Film = append(data.Film, pageStep{Step: s, Number: i + 1})
	}
	data.Film = slices.DeleteFunc(data.Film, func(s pageStep) bool { return s.Skipped || doc.Coverage != nil && s.OK && s.Screenshot == "" })
	data.Film = thin(data.Film, maxFilmstrip, func(s pageStep) bool { return !s.OK })
	for i, s := range data.Film {
		data.Film[i].Picture = embedded(s.Screenshot, "image/jpeg", &room)
	}
	if len(data.Film) > 0 {
		data.Poster = data.Film[0].Picture
	}
	for _, log := range [][2]string{{"Console", evidence.ConsoleLog}, {"Network", evidence.NetworkLog}} {
		data.Logs = append(data.Logs, [2]string{log[0], tail(folder, log[1])})
	}
	if output := tail(folder, evidence.AppLog); output != "" {
		data.Logs = append(data.Logs, [2]string{"The app's output", output})
	}
	var out bytes.Buffer
	err := pageTemplate().Execute(&out, data)
	return out.Bytes(), err
}

// embedded returns a file as a data URL, if there is room for it.
func embedded(path, mime string, room *int64) template.URL {
	if info, err := os.Stat(path); err != nil || info.Size() > *room {
		return ""
	}
	data, _ := os.ReadFile(path)
	*room -= int64(len(data))
	return dataURL(mime, data)
}

// tail returns the end of a log, without the headers of its requests.
func tail(folder evidence.Folder, key string) string {
	file, err := os.Open(folder.Path(key))
	if err != nil {
		return ""
	}
	defer file.Close()
	_, err = file.Seek(-maxLog, io.SeekEnd)
	data, _ := io.ReadAll(file)
	text := header.ReplaceAllString(string(data), "")
	if err == nil {
		_, text, _ = strings.Cut(text, "\n")
		text = fmt.Sprintf("(earlier lines are in %s)\n%s", key, text)
	}
	return text
}

var header = regexp.MustCompile(`(?m)^  [<>] :?[\w-]+: .*\n`)
