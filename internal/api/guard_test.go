package api_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/weatherwake/weatherwake/internal/api"
)

func TestOnlyAPageOfTheSameOriginMayPostAForm(t *testing.T) {
	page := new(api.Guard).Wrap(api.SameOrigin(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	for _, tc := range []struct {
		name, host, origin, site string
		want                     int
	}{
		{"no browser", "localhost:8080", "", "", 200},
		{"its own page", "localhost:8080", "http://localhost:8080", "same-origin", 200},
		{"its own page, with no referrer", "localhost:8080", "null", "same-origin", 200},
		{"another port", "localhost:8080", "http://localhost:3000", "same-site", 403},
		{"another site", "localhost:8080", "https://example.com", "cross-site", 403},
		{"another site, in an old browser", "localhost:8080", "https://example.com", "", 403},
		{"a name that was pointed at loopback", "example.com:8080", "http://example.com:8080", "same-origin", 403},
	} {
		r, reply := httptest.NewRequest(http.MethodPost, "http://"+tc.host, nil), httptest.NewRecorder()
		r.Header.Set("Origin", tc.origin)
		r.Header.Set("Sec-Fetch-Site", tc.site)
		if page.ServeHTTP(reply, r); reply.Code != tc.want {
			t.Errorf("%s: got %d, want %d", tc.name, reply.Code, tc.want)
		}
	}
}
