package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/redact"
)

func TestTokensAndShortSecrets(t *testing.T) {
	var r redact.Redactor
	r.Add("admin")
	for text, want := range map[string]string{
		"/admin/users Hello admin":          "/admin/users Hello admin",
		"/login?user=admin&next=/admin":     "/login?user=<redacted, 5 chars>&next=/admin",
		`{"user":"admin","role":"admins"}`:  `{"user":"<redacted, 5 chars>","role":"admins"}`,
		"/cb?code=abc&state=1#id_token=xy":  "/cb?code=<redacted, 3 chars>&state=1#id_token=<redacted, 2 chars>",
		"/f?X-Amz-Signature=ab&zipcode=123": "/f?X-Amz-Signature=<redacted, 2 chars>&zipcode=123",
		`{"accessToken": "a\"b"}`:           `{"accessToken": "<redacted, 4 chars>"}`,
		"http://ada:pw@host/":               "http://ada:<redacted, 2 chars>@host/",
	} {
		if got := r.Text(text); got != want || r.Text(got) != got {
			t.Errorf("%s: got %s, then %s", text, got, r.Text(got))
		}
	}
	if got := r.Field("Set-Cookie", "a=b"); got != "<redacted, 3 chars>" {
		t.Errorf("got %s", got)
	}
}

func TestNoSpellingOfASecretSurvives(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		secret := "Qz" + rapid.StringMatching(`[a-z0-9 &+/"\\<é%=]{8,20}`).Draw(t, "secret") + "Wx"
		user := rapid.StringMatching(`[a-z]{0,5}:`).Draw(t, "user")
		var r redact.Redactor
		r.Add(secret)
		asJSON, _ := json.Marshal(secret)
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), string(asJSON), base64.StdEncoding.EncodeToString([]byte(user + secret))} {
			if got := r.Text("before " + form + " after"); !strings.Contains(got, redact.Mask(secret)) || strings.Contains(got, "Qz") && strings.Contains(got, "Wx") {
				t.Fatalf("%q became %q", form, got)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add(`{"password":"x","a":[1]} ?code=1&`, "Authorization: Bearer y")
	f.Add("%", `\u00`)
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "Qz-a long secret-Wx"
		var r redact.Redactor
		r.Add(secret)
		if got := r.Text(before + secret + after); strings.Contains(got, secret) {
			t.Errorf("it is still in %q", got)
		}
	})
}
