package access

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestTokensAreReplacedWithNoRestart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("\ufeffshop\tone # Ada\r\n\r\nshop two\r\n")
	tokens, err := ReadTokens(path, slog.New(slog.DiscardHandler))
	if err != nil || !tokens.Allow("shop", "one") || !tokens.Allow("shop", "two") || tokens.Allow("shop", "") || tokens.Allow("other", "one") {
		t.Fatalf("the tokens are not as written (%v)", err)
	}
	write("shop two")
	Eventually(t, "the token is withdrawn", func() bool { return !tokens.Allow("shop", "one") })
	write("\nhunter2")
	if _, err := ReadTokens(path, nil); err == nil || !strings.Contains(err.Error(), "tokens:2:") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a bad line gives %v", err)
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("shop one # Ada\n#\n x y")
	f.Fuzz(func(t *testing.T, text string) {
		grants, _ := parseTokens(text)
		for g := range grants {
			if strings.ContainsAny(g.project, "/\\ ") || g.project == "" {
				t.Errorf("%q is taken for a project", g.project)
			}
		}
	})
}
