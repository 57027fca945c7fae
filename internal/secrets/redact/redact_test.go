package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

const canary = "c4nary7Hq2Lm9Xw5Zt"

var masks = regexp.MustCompile(`<redacted, \d+ chars>`)

// hides checks that each text is hidden between its « and », and nowhere else. @@ stands for the canary.
func hides(t *testing.T, fresh func() func(string) string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		hide := fresh()
		text = strings.ReplaceAll(text, "@@", canary)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(text, "█")
		got := hide(strings.NewReplacer("«", "", "»", "").Replace(text))
		if strings.ReplaceAll(masks.ReplaceAllString(got, "█"), `"█"`, "█") != strings.ReplaceAll(want, `"█"`, "█") || hide(got) != got {
			t.Errorf("%s\n became %s\n and then %s", text, got, hide(got))
		}
	}
}

func data(given ...string) func() func(string) string {
	return func() func(string) string {
		var r redact.Redactor
		for _, secret := range given {
			r.Add(secret)
		}
		return r.Text
	}
}

func TestCredentialsAreKnownByKeyAndByLook(t *testing.T) {
	hides(t, data(),
		`{"jwt":"«ab.cd»","authToken":"«xyz1»","sessionId":"«9f8e7d»","csrfToken":"«abcd»"}`, `{"accessToken": "«a\"b»"}`, `{"pin":«4821»,"n":4821}`,
		`/cb?code=«@@»&state=1#id_token=«xy»`, `/f?X-Amz-Signature=«ab»&zipcode=123`, `user%5Bpassword%5D=«a%26b»&x=1`, `PHPSESSID=«abcdef»; theme=dark`,
		`/reset-password/«@@»/edit`, `http://ada:«pw»@host/`, `sent Authorization: Bearer «abc123def456» to the API`, `Invalid token «@@».`, `your API key is "«@@»"`,
		`Cookie: theme=dark; visitor=«@@»`, `{"note":"{\"refresh_token\":\"«abcd»\"}"}`, `/x?state=%7B%22token%22%3A%22«abcd»%22%7D`,
		`<input type="hidden" name="csrfmiddlewaretoken" value="«abcd»"><input name="q" value="lamp">`, `<meta content="«abcd»" name="csrf-token">`,
		"name=\"password\"\r\n\r\n«a b c»\r\n--x", `<Token>«abcd»</Token>`, `{"tokens":["«@@»"],"credentials":{"value":"«@@2»","id":"9f8e7d6c5b4a39281f"}}`,
		`{"first":"«@@»","token":"«@@»"}`, `{"who":"«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln»"}`, `{"card":«4242424242424242»} «4242 4242 4242 4242»`,
		`no such key: «sk_`+`live_@@abcdef»`, `/repos?x=«gh`+`p_@@@@»`, `"«AK`+`IAZ3MQ5PLW7XN2RT6B»"`,
		"-----BEGIN RSA PRIVATE KEY-----«\nMIIBOgIBAAJBAKj34GkxFhD90vcN\n»-----END RSA PRIVATE KEY-----",
		`{"recoveryCodes":["«7h2k-9x4m»","«3j8d-1q6w»"],"refresh":"«@@»"}`, `/p?key=«9F86D081884C7D659A2FEAA0C55AD015»`, `{"errors":{"password":"«hunter2»"}}`,
		`state=«`+base64.RawURLEncoding.EncodeToString([]byte(`{"password":"hunter"}`))+`»`,
	)
}

func TestOrdinaryValuesStayReadable(t *testing.T) {
	hides(t, data(),
		`/product?code=LAMP1`, `/p?code=SKU-2024-LAMP-00012&key=price`, `{"code":"ERR_INVALID_ARGUMENT_42"}`, `{"code":404,"errorCode":"E1234"}`,
		`{"code":"UserNotAuthorizedToPerformThisAction"}`, `{"key":"3f2b8c1e-9d4a-4b7e-8c1d-2a6f5e9b0c7d"}`, `{"email":"kim@corp.test","author":"kim"}`,
		`{"token_type":"Bearer","max_tokens":100,"tokenCount":12345,"token":null}`, `{"token":"ETH","session":"Morning keynote"}`, `{"pinned":true,"passed":"yes"}`,
		`SyntaxError: Unexpected token '<'`, `Invalid token: expired`, `Authorization: Bearer undefined`, `{"signature":"Best regards, Kim"}`,
		`/commit/9a1563d0c4b7e2f18a6d5c3b2a1908f7e6d5c4b3`, `<code>9a1563d0c4b7e2f18a6d5c3b2a1908f7</code>`, `/assets/index-Bx7kQ2mZ9aLp.js:12:5`,
		`{"id":"cmf3k2l0x0000ab1d9z8y7x6w","number":"1234567890123456"}`, `fill "Password" "{{password}}"`, `Basic information`,
		`{"errors":{"password":"must be at least 8 characters"}}`, `{"password":["is too short"]}`,
	)
	hides(t, data("password"), `/password?next=1 Change password`, `email=kim&pw=«password»`)
	var r redact.Redactor
	r.Cookie("last_order", "3f2b8c1e-9d4a-4b7e-8c1d-2a6f5e9b0c7d")
	r.Cookie("redirect_to", "%2Fuser%2Fsettings%2Factions%2Fvariables")
	r.Text(`{"password":"Password","newPassword":"New password"}`)
	for _, text := range []string{"/user/settings/actions/variables", "Password: required", "New password", `"token": "string"`, "Order 3f2b8c1e-9d4a-4b7e-8c1d-2a6f5e9b0c7d"} {
		if got := r.Known(text); got != text {
			t.Errorf("on a page, %s became %s", text, got)
		}
	}
}

func TestAGivenSecretIsHiddenHoweverItIsLaidOut(t *testing.T) {
	hides(t, data("admin", "4000056655665556", "482913", "7391", "Hunter2-Blue!"),
		"/admin/users Hello admin", "/login?user=«admin»&next=/admin", `{"user":"«admin»","role":"admins"}`,
		"Card «4000 0566 5566 5556» ends in 5556", "«4000-0566-55»", `{"n":«4000056655665556»}`, `["«4","8","2","9","1","3»"]`, "«482 913» 14829130",
		"PIN «7391», 7 3 9 1, 17391", "«HUNTER2-BLUE» hunter",
	)
	var r redact.Redactor
	r.Add("482913")
	if got := fmt.Sprint(r.Across([]string{"Code", "48", "", "29", "13 left"})); got != "[[] [{0 2 }] [] [{0 2 }] [{0 2 }]]" {
		t.Errorf("across boxes: %s", got)
	}
}

func TestAValueIsLearntFromWhereItTravels(t *testing.T) {
	for name, value := range map[string]string{
		"Authorization": "Bearer " + canary, "x-access-token": canary, "Cookie": "theme=dark; visitor=" + canary,
		"Set-Cookie": "a=b\nid=" + canary + "; HttpOnly", "persist:root": `{"user":"{\"jwt\":\"` + canary + `\"}"}`,
		"authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte("ada:"+canary)),
	} {
		var r redact.Redactor
		if got := r.Field(name, value) + r.Known(" dark "+canary); strings.Contains(got, canary) || !strings.Contains(got, " dark ") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

// wrappers are the ways in which one program's text travels inside another's.
var wrappers = []func(string) string{
	url.QueryEscape, url.PathEscape, html.EscapeString,
	func(s string) string { quoted, _ := json.Marshal(s); return `{"data":` + string(quoted) + `}` },
	func(s string) string { return "/next?state=" + url.QueryEscape(s) + "&page=2" },
	func(s string) string { return "blob " + base64.StdEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return "/s/" + base64.RawURLEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return `[1, {"inner": ` + s + `}]` },
	func(s string) string { return "Request failed: " + s + " (retrying)" },
}

// wrapped returns a text inside some wrappers, and the same with other in its place.
func wrapped(t *rapid.T, text, other string) (string, string) {
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(wrappers)-1), 0, 4).Draw(t, "wrappers") {
		text, other = wrappers[i](text), wrappers[i](other)
	}
	return text, other
}

func TestACanarySurvivesUnderNoKeyEncodingOrNesting(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		parts := strings.Fields(rapid.SampledFrom([]string{"", "x", "my app", "user"}).Draw(t, "owner") + " " + rapid.SampledFrom([]string{
			"token", "auth token", "access token", "csrf token", "jwt", "session id", "api key", "client secret", "password", "private key", "sid", "auth",
		}).Draw(t, "key"))
		separator := rapid.SampledFrom([]string{"_", "-", ".", "camel"}).Draw(t, "separator")
		key := strings.Join(parts, separator)
		if separator == "camel" {
			key = regexp.MustCompile("camel.").ReplaceAllStringFunc(key, func(s string) string { return strings.ToUpper(s[5:]) })
		} else if rapid.Bool().Draw(t, "capitals") {
			key = strings.ToUpper(key)
		}
		form := rapid.SampledFrom([]string{`{"%s":"%s"}`, `{ %s: '%s' }`, `a=1&%s=%s&b=2`, `%s: %s`, `<input name="%s" value="%s">`, `{"%s":["%s"]}`}).Draw(t, "form")
		secret := rapid.StringMatching(`([a-z][0-9][A-Z]){6,12}`).Draw(t, "secret")
		// Two texts that differ only in their secrets must come out the same.
		one, two := wrapped(t, fmt.Sprintf(form, key, secret), fmt.Sprintf(form, key, secret[3:]+"q7Q"))
		var first, second redact.Redactor
		if a, b := masks.ReplaceAllString(first.Text(one), "█"), masks.ReplaceAllString(second.Text(two), "█"); a != b {
			t.Fatalf("something of the secret is left:\n%s\n%s", a, b)
		}
		if later, _ := wrapped(t, "we saw "+secret+" again", ""); !masks.MatchString(first.Known(later)) {
			t.Fatalf("it was not learnt from %s, for %s", one, later)
		}
	})
}

func TestNoSpellingOfAGivenSecretSurvives(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		secret := "Qz" + rapid.StringMatching(`[a-z0-9 &+/"\\<é%=]{8,20}`).Draw(t, "secret") + "Wx"
		user := rapid.StringMatching(`[a-z]{0,5}:`).Draw(t, "user")
		var r redact.Redactor
		r.Add(secret)
		asJSON, _ := json.Marshal(secret)
		for _, form := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret), string(asJSON), base64.StdEncoding.EncodeToString([]byte(user + secret))} {
			if got := r.Text("before " + form + " after"); !masks.MatchString(got) || strings.Contains(got, "Qz") || strings.Contains(got, "Wx") {
				t.Fatalf("%q became %q", form, got)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add(`{"password":"x","a":[1]} ?code=1&`, "Authorization: Bearer y")
	f.Add("%", `\u00`)
	f.Add(`<a>token=[ "name":"pin",value=`, `://a:@`)
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "Qz-a long secret-Wx"
		var r redact.Redactor
		r.Add(secret)
		r.Add("é482913")
		text := before + secret + after
		if got := r.Text(text); strings.Contains(got, secret) || utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("it became %q", got)
		}
	})
}

func BenchmarkABody(b *testing.B) {
	var r redact.Redactor
	r.Add(canary)
	body := strings.Repeat(`{"id":"cmf3k2l0x0000ab1d9z8y7x6w","name":"Arc Floor Lamp","about":"Brushed \"brass\"","price":120},`, 40)
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		r.Text(body)
	}
}
