package access

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A pass is the cookie that a browser gets for a project's token. It only reads that project's pages, and the token cannot
// be had from it. It is signed with the token's hash, so any server can check it, and it ends when the token is removed.
const (
	passCookie = "uidebug-pass"
	passLife   = 7 * 24 * time.Hour
)

func (g grant) pass(expires int64) string {
	mac := hmac.New(sha256.New, g.hash[:])
	_, _ = fmt.Fprintf(mac, "pass %s %d", g.project, expires)
	return fmt.Sprintf("%d.%x", expires, mac.Sum(nil))
}

func (t *Tokens) allowPass(project, pass string, now time.Time) bool {
	head, _, _ := strings.Cut(pass, ".")
	expires, err := strconv.ParseInt(head, 10, 64)
	if err != nil || now.Unix() > expires {
		return false
	}
	for g := range t.current() {
		if g.project == project && hmac.Equal([]byte(g.pass(expires)), []byte(pass)) {
			return true
		}
	}
	return false
}

// AdmitBrowser reports whether a request for a page may go on, signed in or not. If not, it has been answered.
func (g *Gate) AdmitBrowser(w http.ResponseWriter, r *http.Request) bool {
	if !g.admitHost(w, r) {
		return false
	}
	if new(http.CrossOriginProtection).Check(r) != nil {
		return refuse(w, http.StatusForbidden, "this form was sent from another site; open the project's page, and send it from there")
	}
	return LimitBody(w, r)
}

// SignedIn reports whether a request has a pass for the project, or its token.
func (g *Gate) SignedIn(r *http.Request, project string) bool {
	if g.hasToken(r, project) {
		return true
	}
	for _, cookie := range r.CookiesNamed(passCookie) {
		if g.Tokens.allowPass(project, cookie.Value, time.Now()) {
			return true
		}
	}
	return false
}

// SignIn gives the browser a pass, if the token is the project's.
func (g *Gate) SignIn(w http.ResponseWriter, r *http.Request, project, token string) bool {
	if g.Tokens == nil {
		return true
	}
	if token = strings.TrimSpace(token); !g.Tokens.Allow(project, token) {
		return false
	}
	setPass(w, r, grantOf(project, token).pass(time.Now().Add(passLife).Unix()), passLife)
	return true
}

// SignOut takes the browser's pass away.
func SignOut(w http.ResponseWriter, r *http.Request) { setPass(w, r, "", -time.Second) }

// setPass names no path, so the cookie goes only to the folder of the form's address, wherever a proxy has put that.
func setPass(w http.ResponseWriter, r *http.Request, pass string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: passCookie, Value: pass, MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		// TLS ends before us, and the browser's own word is the surest sign of it.
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:"),
	})
}
