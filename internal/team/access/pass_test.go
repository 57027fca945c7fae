package access

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAPassOpensOneProjectUntilItOrItsTokenEnds(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tokens")
	_ = os.WriteFile(file, []byte("shop same\nother same\nshop second\n"), 0o600)
	tokens, err := ReadTokens(file, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	gate, w, r := &Gate{Tokens: tokens}, httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/", nil)
	r.Header.Set("Origin", "https://uidebug.example.test")
	if gate.SignIn(w, r, "shop", "wrong") || gate.SignIn(w, r, "none", "same") || !gate.SignIn(w, r, "shop", " same\n") {
		t.Fatal("it takes other tokens than the project's")
	}
	cookie, _ := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	if !cookie.HttpOnly || !cookie.Secure || strings.Contains(cookie.Value, "same") {
		t.Errorf("the cookie is %s", cookie)
	}
	pass, now := cookie.Value, time.Now()
	if !tokens.allowPass("shop", pass, now) {
		t.Error("the pass does not open its project")
	}
	for what, opens := range map[string]bool{
		"another project": tokens.allowPass("other", pass, now), "once it has expired": tokens.allowPass("shop", pass, now.Add(passLife+time.Minute)),
		"with a later date": tokens.allowPass("shop", "9"+pass, now), "as a token": tokens.Allow("shop", pass), "when empty": tokens.allowPass("shop", "", now),
	} {
		if opens {
			t.Errorf("it opens %s", what)
		}
	}
	_ = os.WriteFile(file, []byte("shop second\n"), 0o600)
	if tokens.checked = (time.Time{}); tokens.allowPass("shop", pass, now) {
		t.Error("it outlives its token")
	}
}
