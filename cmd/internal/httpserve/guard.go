package httpserve

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// ErrNeedsToken is returned by [Guard.Listen] for an address off loopback.
var ErrNeedsToken = errors.New("listening off loopback needs WEATHERWAKE_HTTP_TOKEN; set it, or use an address such as 127.0.0.1:8080")

// Guard keeps strangers, and web pages that a user happens to visit, away from
// a handler.
type Guard struct {
	Token string   // required of every request, unless empty
	Hosts []string // names, besides loopback's, by which the server may be reached

	offLoopback bool
}

// Listen listens on addr, unless that would expose the server without a token.
func (g *Guard) Listen(addr string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	if g.offLoopback = !resolved.IP.IsLoopback(); g.offLoopback && g.Token == "" {
		return nil, ErrNeedsToken
	}
	return net.Listen("tcp", resolved.String())
}

// Wrap returns next behind the guard.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !g.allowsHost(r.Host):
			http.Error(w, "this Host is not allowed; list it in WEATHERWAKE_HTTP_HOSTS", http.StatusForbidden)
		case !g.allowsOrigin(r):
			http.Error(w, "requests from other origins are not allowed", http.StatusForbidden)
		case !g.allowsToken(r):
			w.Header().Add("WWW-Authenticate", `Bearer realm="weatherwake"`)
			w.Header().Add("WWW-Authenticate", `Basic realm="weatherwake", charset="UTF-8"`)
			http.Error(w, "give the token as a bearer token, or as the password", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// allowsHost stops DNS rebinding. Off loopback the names cannot be guessed, so
// unless they are listed the token has to do.
func (g *Guard) allowsHost(host string) bool {
	return g.offLoopback && len(g.Hosts) == 0 || g.knows(host)
}

func (g *Guard) allowsOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || g.knows(origin.Host))
}

func (g *Guard) knows(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	ip, _ := netip.ParseAddr(name)
	return name == "localhost" || ip.IsLoopback() || slices.Contains(g.Hosts, name)
}

func (g *Guard) allowsToken(r *http.Request) bool {
	if g.Token == "" {
		return true
	}
	_, given, _ := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(token)
	}
	// Hashing first keeps the token's length from showing in the time taken.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
