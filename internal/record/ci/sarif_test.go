package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var sarifSchema = sync.OnceValues(func() (*jsonschema.Resolved, error) {
	data, err := os.ReadFile(filepath.Join(Root(), "test/review/node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json"))
	var schema jsonschema.Schema
	if err = errors.Join(err, json.Unmarshal(data, &schema)); err != nil {
		return nil, fmt.Errorf("%w; run scripts/provide tests", err)
	}
	return schema.Resolve(nil)
})

func validate(data []byte) error {
	schema, err := sarifSchema()
	var log any
	if err = errors.Join(err, json.Unmarshal(data, &log)); err != nil {
		return err
	}
	return schema.Validate(log)
}

// results validates a log, checks what GitHub needs beyond that, and returns a line for each result.
func results(t *testing.T, data []byte) (lines string) {
	t.Helper()
	type text struct{ Text string }
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct {
					Rules []struct {
						ID                                      string
						ShortDescription, FullDescription, Help text
					}
				}
			}
			Results []struct {
				RuleID, Level, BaselineState string
				RuleIndex                    int
				Message                      text
				PartialFingerprints          struct{ PrimaryLocationLineHash string }
				Locations                    []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := errors.Join(validate(data), json.Unmarshal(data, &log)); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	rules := log.Runs[0].Tool.Driver.Rules
	for _, r := range rules {
		if r.ShortDescription.Text == "" || r.Help.Text == "" || r.FullDescription.Text == "" || len([]rune(r.FullDescription.Text)) > maxDescription {
			t.Errorf("GitHub would refuse the rule %v", r)
		}
	}
	for _, r := range log.Runs[0].Results {
		at := r.Locations[0].PhysicalLocation
		if uri, err := url.Parse(at.ArtifactLocation.URI); err != nil || uri.Scheme+uri.RawQuery+uri.Fragment != "" || !filepath.IsLocal(uri.Path) || rules[r.RuleIndex].ID != r.RuleID || r.Message.Text == "" {
			t.Errorf("GitHub would refuse the result %v", r)
		}
		lines += fmt.Sprintf("%s %s %s %s:%d\n", r.PartialFingerprints.PrimaryLocationLineHash, r.Level, r.BaselineState, at.ArtifactLocation.URI, at.Region.StartLine)
	}
	return lines
}

func TestSARIFIsValidAndKnowsAFindingWhereverItMoves(t *testing.T) {
	t.Parallel()
	doc, _ := Review(t)
	doc.Unlisted = []finding.Sighting{{ID: "f-late", Rule: "of-a-newer-server", Severity: finding.Low, What: "see [this](1) {0}"}}
	doc.Bugs[1].Source.Definition = &finding.Source{File: "src/Button.tsx"}
	data := SARIF(doc, "web")
	Match(t, results(t, data), "^f-old error unchanged no-source-file:1\nf-new error new web/src/Cart.tsx:41\nf-late note new no-source-file:1\n$")
	Match(t, string(data), `see \\\\\[this\\\\\]\(1\) \{\{0\}\}`)
	if validate([]byte(strings.Replace(string(data), `"unchanged"`, `"known"`, 1))) == nil {
		t.Error("the schema lets anything through")
	}

	doc.Base, doc.Bugs, doc.Unlisted = nil, doc.Bugs[1:], nil
	for file, want := range map[string]string{"app/[id]/a b#:é.tsx": "web/app/%5Bid%5D/a%20b%23%3A%C3%A9.tsx:90", "../ui/a.tsx": "ui/a.tsx:90", "../../a.tsx": "no-source-file:1", "/a.tsx": "no-source-file:1"} {
		doc.Bugs[0].Source = &finding.Source{File: file, Line: 90}
		Match(t, results(t, SARIF(doc, "web")), "^f-new error  "+want+"\n$")
	}
	Match(t, results(t, SARIF(finding.Unstarted(errors.New("no browser")), "")), "^$")
}
