// Package shop is the small web shop that `uidebug demo` debugs. Its bugs are deliberate, and README.md lists them.
package shop

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
)

//go:embed site
var site embed.FS

// What the demo asks of a model.
const (
	Goal     = "Put the Arc Floor Lamp and the Linen Throw in the cart, apply the coupon WELCOME10, and place the order as Ada Lovelace, ada@example.test."
	Criteria = "The coupon takes 10% off the total\nrequest POST \"/api/orders\" 201"
)

type product struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	About string `json:"about"`
	Price int    `json:"price"`
	Image string `json:"image"`
}

var products = []product{
	{"lamp", "Arc Floor Lamp", "Brushed brass, linen shade", 120, "/images/lamp.svg"},
	{"throw", "Linen Throw", "Stonewashed, 130 × 180 cm", 60, "/images/throw.svg"},
	{"vase", "Stoneware Vase", "Thrown and glazed in small batches", 35, "/images/vase.svg"},
	{"clock", "Oak Wall Clock", "Silent sweep movement", 48, "/images/clock.png"},
}

// New returns the shop.
func New() http.Handler {
	answer := func(status int, body any) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		}
	}
	files, _ := fs.Sub(site, "site")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/products", answer(http.StatusOK, products))
	mux.Handle("GET /api/me", answer(http.StatusUnauthorized, map[string]string{"error": "not signed in"}))
	mux.Handle("POST /api/cart", answer(http.StatusOK, map[string]bool{"ok": true}))
	mux.Handle("POST /api/coupon", answer(http.StatusOK, map[string]int{"percent_off": 10}))
	mux.Handle("POST /api/orders", answer(http.StatusInternalServerError, map[string]string{"error": `column "shipping_zone" does not exist`}))
	return mux
}
