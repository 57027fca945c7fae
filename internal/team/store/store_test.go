package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/lifecycle"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/evidence"
)

var ctx = context.Background()

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, s Store, key, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, errors.Join(os.WriteFile(path, []byte(text), 0o600), Upload(ctx, s, key, path)))
}

// suite is what every store must do.
func suite(t *testing.T, s Store) {
	must(t, errors.Join(s.Prepare(ctx, 3*day), s.Prepare(ctx, 3*day), s.Check(ctx)))
	for _, key := range []string{"shop/a/2.txt", "shop/a/ü + %.txt", "shop/a/deep/1.txt", "shop/ab/3.txt"} {
		put(t, s, key, "old")
		put(t, s, key, key)
	}
	if data, err := Read(ctx, s, "shop/a/ü + %.txt", 100); err != nil || string(data) != "shop/a/ü + %.txt" {
		t.Errorf("got %q, %v", data, err)
	}
	put(t, s, "empty", "")
	if data, err := Read(ctx, s, "empty", 100); err != nil || len(data) > 0 {
		t.Errorf("an empty file is %q, %v", data, err)
	}
	if _, err := Read(ctx, s, "shop/a/2.txt", 3); !errors.Is(err, ErrTooLarge) || !Lasting(err) {
		t.Errorf("over the limit: %v", err)
	}
	file, err := s.Open(ctx, "shop/a/2.txt")
	must(t, err)
	defer file.Close()
	for _, offset := range []int64{5, 0, 11, 12} {
		_, err := file.Seek(offset-file.Size, io.SeekEnd)
		if rest, readErr := io.ReadAll(file); errors.Join(err, readErr) != nil || string(rest) != "shop/a/2.txt"[offset:] {
			t.Errorf("from %d it has %q, %v, %v", offset, rest, err, readErr)
		}
	}
	if err := s.Put(ctx, "shop/none", strings.NewReader("half"), 8); err == nil || Lasting(err) {
		t.Errorf("a body that is cut short: %v", err)
	}
	put(t, s.Kept(), "shop/a/kept.txt", "kept")
	for _, key := range []string{"shop/none", "shop/a", "shop/a/2.txt/x", "shop/a/../ab/3.txt", "../x", "/shop/a/2.txt", ""} {
		if _, err := Read(ctx, s, key, 100); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q: %v", key, err)
		}
	}
	must(t, errors.Join(s.Remove(ctx, "shop/a/2.txt"), s.Remove(ctx, "shop/a/2.txt")))
	for folder, want := range map[string][]string{"shop/a": {"shop/a/deep/1.txt", "shop/a/ü + %.txt"}, "none": nil} {
		if keys, err := s.List(ctx, folder); err != nil || !slices.Equal(keys, want) {
			t.Errorf("%s has %q, %v", folder, keys, err)
		}
	}

	from, to := evidence.Folder(t.TempDir()), evidence.Folder(t.TempDir())
	mirror := &Mirror{Store: s, Dir: string(from), Folder: "copy"}
	for _, text := range []string{"one", "one two"} {
		must(t, errors.Join(from.Put("run/logs/agent.log", []byte(text)), from.Put("run/"+evidence.Unsent, nil), mirror.Push(ctx, true)))
	}
	must(t, (&Mirror{Store: s, Dir: string(to), Folder: "copy"}).Pull(ctx, "run"))
	if data, _ := to.Get("run/logs/agent.log"); string(data) != "one two" || to.Has("run/"+evidence.Unsent) {
		t.Errorf("the copy has %q", data)
	}
}

func TestDisk(t *testing.T) {
	d := Disk(filepath.Join(t.TempDir(), "store"))
	suite(t, d)
	old := time.Now().Add(-4 * day)
	must(t, errors.Join(os.Chtimes(d.path("shop/ab/3.txt"), old, old), os.Chtimes(d.Kept().(Disk).path("shop/a/kept.txt"), old, old), d.Prepare(ctx, 3*day)))
	if keys, _ := d.Kept().List(ctx, "shop"); len(keys) != 1 {
		t.Errorf("retention left %q of what is kept", keys)
	}
	if keys, _ := d.List(ctx, "shop"); len(keys) != 2 {
		t.Errorf("retention left %q", keys)
	}
}

// bucketSuite is what every S3 server must do, as the variables name it.
func bucketSuite(t *testing.T, variables []string) Settings {
	for _, setting := range variables {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	settings, err := FromEnv()
	must(t, err)
	suite(t, settings)

	b := settings.Store.(*bucket)
	theirs := lifecycle.Rule{ID: "theirs", Status: "Enabled", RuleFilter: lifecycle.Filter{Prefix: "tmp/"}, Expiration: lifecycle.Expiration{Days: 1}}
	must(t, errors.Join(b.client.SetBucketLifecycle(ctx, b.name, &lifecycle.Configuration{Rules: []lifecycle.Rule{theirs}}), b.Prepare(ctx, 5*day)))
	if got, err := b.client.GetBucketLifecycle(ctx, b.name); err != nil || len(got.Rules) != 2 || got.Rules[1].Expiration.Days != 5 || got.Rules[1].RuleFilter.Prefix != root {
		t.Errorf("the rules are %+v, %v", got, err)
	}

	if kept, _ := b.Kept().Link(ctx, "shop/a/kept.txt", time.Hour); strings.Contains(kept, b.name+"/"+root) {
		t.Errorf("retention covers %s", kept)
	}

	link, _ := b.Link(ctx, "shop/ab/3.txt", time.Hour)
	brief, _ := b.Link(ctx, "shop/ab/3.txt", time.Second)
	bare, _, _ := strings.Cut(link, "?")
	for address, want := range map[string]int{link: 200, bare: 403, strings.Replace(link, "ab/3", "a/deep/1", 1): 403} {
		if status, _ := Get(t, address); status != want {
			t.Errorf("%s answers %d", address, status)
		}
	}
	Eventually(t, "the link expires", func() bool { status, _ := Get(t, brief); return status == 403 })
	return settings
}

// A proxy before the store, with a limit on bodies, is the usual cause of a refusal.
func TestARefusalIsNotTakenForAnOutage(t *testing.T) {
	var asked []string
	status := http.StatusOK
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if asked = append(asked, path.Base(r.URL.Path)); r.ContentLength > 1000 {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		} else {
			w.WriteHeader(status)
		}
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"ENDPOINT": proxy.URL, "ACCESS_KEY": "a", "SECRET_KEY": "b", "REGION": "c"} {
		t.Setenv("UIDEBUG_S3_"+name, value)
	}
	s, err := FromEnv()
	from, left := evidence.Folder(t.TempDir()), ""
	mirror := &Mirror{Store: s, Dir: string(from), Folder: "copy", TooLarge: func(name string) { left += name }}
	must(t, errors.Join(err, from.Put(evidence.Replay, make([]byte, 2000)), from.Put(evidence.Journal, nil), from.Put(evidence.Findings, nil)))
	must(t, errors.Join(mirror.Push(ctx, false), mirror.Push(ctx, false)))
	asked = append(asked, "then")
	must(t, mirror.Push(ctx, true))
	if got := strings.Join(asked, " "); got != "replay.mp4 journal.jsonl then findings.json" || left != evidence.Replay {
		t.Errorf("it sent %s, and told of %q", got, left)
	}
	for code, lasts := range map[int]bool{400: true, 403: true, 404: false, 408: false, 429: false, 500: false, 503: false} {
		status = code
		if err := s.Put(ctx, "a", strings.NewReader("a"), 1); err == nil || Lasting(err) != lasts {
			t.Errorf("%d gives %v", code, err)
		}
	}
}

func TestSeaweedFS(t *testing.T) { bucketSuite(t, Seaweed(t)) }

func TestMinio(t *testing.T) {
	minio := NewMinio(t)
	settings := bucketSuite(t, minio.Settings())

	shelf, outbox := evidence.Shelf(t.TempDir()), &Outbox{Settings: settings, Owner: "ada"}
	first, second := shelf.Folder("2026-01-01_00-00-00-0001"), shelf.Folder("2026-01-01_00-00-00-0002")
	must(t, errors.Join(first.Put(evidence.Findings, []byte("1")), second.Put(evidence.Findings, []byte("2"))))
	if minio.Kill(); outbox.Send(ctx, first) == nil {
		t.Fatal("a store that is down took a run")
	}
	must(t, shelf.Prune(1, func(string) bool { return false }))
	minio.Restart()
	must(t, outbox.Send(ctx, second))
	if _, body := Get(t, outbox.LinkTo(ctx, first, evidence.Findings)); body != "1" || first.Has(evidence.Unsent) {
		t.Errorf("the run from the outage is %q", body)
	}

	public := "http://127.0.0.1:" + FreePort(t)
	t.Setenv("UIDEBUG_S3_PUBLIC_ENDPOINT", public)
	t.Setenv("UIDEBUG_S3_BUCKET", "unmade")
	linkTo := func() string {
		settings, err := FromEnv()
		must(t, err)
		return (&Outbox{Settings: settings, Owner: "ada"}).LinkTo(ctx, first, evidence.Findings)
	}
	Match(t, linkTo(), "^"+public+"/unmade/", "Credential=[^&]*"+MinioRegion)
	minio.Kill()
	Match(t, linkTo(), "^"+public+"/unmade/")
}
