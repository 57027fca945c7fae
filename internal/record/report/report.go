// Package report turns a run's record into what people and programs read: findings.json, the story, the flow, the
// replay, the clips and the page.
package report

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/replay"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
)

// Write decides the verdict of a run that has ended, and writes its evidence. findings.json goes last, so a run is
// final only when the rest exists. amend may add to the summary.
func Write(ctx context.Context, spec run.Spec, ending run.Ending, amend func(*finding.Document)) error {
	folder := evidence.Folder(spec.Folder)
	record, err := journal.Read(folder)
	if err != nil {
		return err
	}
	v := verdict.Decide(spec.Mode, record, ending)
	doc := record.Document(spec)
	doc.Status, doc.Reason, doc.Summary, doc.FailOn = v.Status(), v.Reason, v.Summary, record.Header.FailOn
	if doc.Replaced = ending.Why == run.Replaced; v.Reason == finding.BugsFound {
		doc.Otherwise = v.Otherwise
	}
	verdict.Compare(doc, spec.Known+" "+record.Review.Known)
	doc.Summary += verdict.OfRolling(doc) + verdict.OfBrowsers(doc, spec.Second) + verdict.OfReview(doc)
	v.Reason, v.Summary = doc.Reason, doc.Summary
	doc.Summary += notes(record.Notes)
	if record.Account != nil {
		doc.Summary += goalLines(doc)
	}
	if record.Account != nil && record.Account.Summary != "" {
		doc.Summary += " The driver says: " + record.Account.Summary
	}
	amend(doc)

	if len(record.Frames) > 0 {
		film(ctx, folder, record, v, doc)
	}
	doc.Flow, doc.Report = folder.Path(evidence.Flow), folder.Path(evidence.Report)
	page, err := Page(doc, folder)
	if err != nil {
		return err
	}
	if err := errors.Join(folder.Put(evidence.Flow, flow(spec, record)), folder.Put(evidence.Story, Story(doc)), folder.Put(evidence.Report, page)); err != nil {
		return err
	}
	if spec.Team != nil {
		doc.MovePaths(func(path string) string { return folder.Portable(spec.ID, path) })
	} else if len(record.Findings) > 0 {
		if err := evidence.ArchiveOf(folder).Keep(spec.ID, doc); err != nil {
			return err
		}
	}
	return folder.Seal(doc)
}

// film makes the replay and the clips, and names them in the document, or else says there why not.
func film(ctx context.Context, folder evidence.Folder, record *journal.Record, v verdict.Verdict, doc *finding.Document) {
	whole, short := replay.Video{Path: folder.Path(evidence.Replay), Slides: slides(folder, record, v)}, clips(folder, record, doc)
	switch err := replay.Write(ctx, slices.AppendSeq([]replay.Video{whole}, maps.Values(short))...); {
	case errors.Is(err, replay.ErrNoEncoder):
		doc.Summary += " There is no replay, since ffmpeg is not installed; the screenshots are kept."
	case err != nil:
		doc.Summary += " There is no replay: " + err.Error() + "."
	default:
		doc.Evidence = whole.Path
		for _, list := range [][]finding.Finding{doc.Bugs, doc.Visual} {
			for i, f := range list {
				list[i].Clip = short[f.ID].Path
			}
		}
	}
}

// headline is the verdict in a word or two.
func headline(doc *finding.Document) string {
	switch {
	case doc.Status == finding.Running:
		return "Running"
	case doc.Status == finding.Passed:
		return "Passed"
	case doc.Reason.AppFault():
		return "Failed"
	}
	return "No verdict"
}

// gist is the summary without the headline that it opens with, and without its review, which each view tells in full.
func gist(doc *finding.Document) string {
	return strings.Replace(strings.TrimPrefix(doc.Summary, headline(doc)+": "), verdict.OfReview(doc), "", 1)
}
