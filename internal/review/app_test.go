package review

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestAnAddressIsCarriedToTheOtherVersion(t *testing.T) {
	for _, c := range []struct{ head, base, begins, from, to string }{
		{"http://a:1/", "http://b:2", "http://b:2/", "/cart?x=1#y", "/cart?x=1#y"},
		{"http://a:1/cart?x=1", "https://b/", "https://b/cart?x=1", "http://a:1/help", "/help"},
		{"http://a:1/", "http://b/", "http://b/", "http://a:12/help", "http://a:12/help"},
		{"http://a/pr-12/", "http://a/main/", "http://a/main/", "/pr-12/cart", "/main/cart"},
		{"http://a/pr-12/", "http://a/main/", "http://a/main/", "/pr-123/cart", "/pr-123/cart"},
		{"http://a/pr-12/", "http://b/", "http://b/", "/pr-12/#/cart", "/#/cart"},
		{"http://a/pr-12/", "http://a", "http://a/", "/pr-12/cart", "/cart"},
		{"http://previews/pr-12/", "http://spa", "http://spa/", "/pr-12/cart", "/cart"},
		{"http://a/admin/", "http://spa/", "http://spa/admin/", "/admin/users/", "/admin/users/"},
		{"http://previews/admin/", "http://bare/", "http://bare/admin/", "/admin/users/", "/admin/users/"},
		{"http://a/added/", "http://b", "http://b/added/", "/cart/", "/cart/"},
		{"http://a/", "http://a/old/", "http://a/old/", "/cart", "/old/cart"},
		{"http://a/new/app/index.html", "http://a/old/app/index.html", "http://a/old/app/index.html", "/new/app/cart.html", "/old/app/cart.html"},
		{"http://a/new.html", "http://a/old.html", "http://a/old.html", "/new.html#top", "/old.html#top"},
		{"file:///new/index.html", "file:///old/index.html", "file:///old/index.html", "file:///new/cart.html", "file:///old/cart.html"},
	} {
		begins := address(c.base, c.head, func(asked string) int {
			if slices.Contains([]string{"http://previews", "http://bare/", "http://b/pr-12/", "http://b/added/"}, asked) {
				return http.StatusNotFound
			}
			return http.StatusOK
		})
		if to := moved(c.from, c.head, begins); strings.TrimSuffix(begins, "/") != strings.TrimSuffix(c.begins, "/") || to != c.to {
			t.Errorf("%+v: it begins at %s, and goes to %s", c, begins, to)
		}
	}
}
