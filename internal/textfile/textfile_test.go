package textfile_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/textfile"
)

var sameText = []string{"aé\n", "\ufeffaé\r\n", "aé\r", "\xff\xfea\x00\xe9\x00\r\x00\n\x00", "\xfe\xff\x00a\x00\xe9\x00\n"}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	for _, saved := range sameText {
		if got, err := textfile.Read(strings.NewReader(saved)); got != "aé\n" || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
	for saved, want := range map[string]string{"a\x00b\x00": "save the file as UTF-8", "ok\na\xe9": "line 2 is not UTF-8", strings.Repeat("a", textfile.MaxBytes+1): "limit of 1 MB"} {
		if _, err := textfile.Read(strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, saved := range sameText {
		f.Add(saved)
	}
	f.Fuzz(func(t *testing.T, saved string) {
		if got, _ := textfile.Read(strings.NewReader(saved)); !utf8.ValidString(got) || strings.ContainsAny(got, "\r\x00") {
			t.Errorf("got %q", got)
		}
	})
}
