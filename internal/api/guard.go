package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/forecast"
)

// ErrNeedsToken is returned by [Guard.Listen] for an address off loopback.
var ErrNeedsToken = errors.New("listening off loopback needs a token")

// Guard keeps strangers, and web pages that a user happens to visit, away from
// a handler.
type Guard struct {
	// Token is the operator's, and sees all. Owners maps each other token to its
	// owner. If there are no tokens at all, every request is the operator's.
	Token  string
	Owners map[string]string

	Hosts []string // names, besides loopback's, by which the server may be reached
	// HostsSetting is where the operator lists Hosts, for a refusal to name.
	HostsSetting string

	offLoopback bool
}

// Listen listens on addr, unless that would expose the server without a token.
func (g *Guard) Listen(addr string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	if g.offLoopback = !resolved.IP.IsLoopback(); g.offLoopback && g.open() {
		return nil, ErrNeedsToken
	}
	return net.Listen("tcp", resolved.String())
}

func (g *Guard) open() bool { return g.Token == "" && len(g.Owners) == 0 }

// Wrap returns next behind the guard, for the operator alone.
func (g *Guard) Wrap(next http.Handler) http.Handler {
	return g.split(nil, next, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, Forbidden, "this path needs the operator's token")
	}))
}

// OwnerFunc tells whose request it is.
type OwnerFunc = func(*http.Request) (string, error)

// WrapForOwners returns a handler behind the guard that owners may use too. It
// calls build twice: with nil for the operator's handler, and with an
// [OwnerFunc] for the owners'.
func (g *Guard) WrapForOwners(build func(OwnerFunc) (http.Handler, error)) (http.Handler, error) {
	return g.WrapForReaders(nil, build)
}

// WrapForReaders is like [Guard.WrapForOwners], and also lets in the tokens of
// readers, which may stand in the address as the parameter token. It maps each
// to its owner, or to "" for the operator. If there are any, a token is required.
func (g *Guard) WrapForReaders(readers map[string]string, build func(OwnerFunc) (http.Handler, error)) (http.Handler, error) {
	operator, err := build(nil)
	if err != nil {
		return nil, err
	}
	owners, err := build(func(r *http.Request) (string, error) { return Owner(r.Context()), nil })
	return g.split(readers, operator, owners), err
}

type ownerKey struct{}

// WithOwner marks a request's context as an owner's, whose share its lookups then spend.
func WithOwner(ctx context.Context, owner string) context.Context {
	return context.WithValue(forecast.WithOwner(ctx, owner), ownerKey{}, owner)
}

// Owner returns the owner whose token came with the request that ctx belongs to.
func Owner(ctx context.Context) string {
	owner, _ := ctx.Value(ownerKey{}).(string)
	return owner
}

// tokenOwners maps the hashes of tokens to their owners. Looking up a hash keeps
// a token's length and its first letters from showing in the time taken.
type tokenOwners map[[sha256.Size]byte]string

func (t tokenOwners) add(owners map[string]string) {
	for token, owner := range owners {
		if token != "" {
			t[sha256.Sum256([]byte(token))] = owner
		}
	}
}

func (t tokenOwners) find(token string) (owner string, known bool) {
	owner, known = t[sha256.Sum256([]byte(token))]
	return owner, known
}

func (g *Guard) split(readers map[string]string, operator, owners http.Handler) http.Handler {
	inHeader, inAddress := tokenOwners{}, tokenOwners{}
	inHeader.add(map[string]string{g.Token: ""})
	inHeader.add(g.Owners)
	inHeader.add(readers)
	inAddress.add(readers)
	advice := "give the token as a bearer token, or as the password"
	if len(readers) > 0 {
		advice = "add ?token= and a calendar token to the address"
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A + in a token that was pasted into an address arrives as a space.
		owner, known := inAddress.find(strings.ReplaceAll(r.URL.Query().Get("token"), " ", "+"))
		if !known {
			owner, known = inHeader.find(tokenOf(r))
		}
		switch {
		case !g.allowsHost(r.Host):
			refuse(w, r, Forbidden, "this Host is not allowed; list it in "+cmp.Or(g.HostsSetting, "the server's hosts"))
		case !g.allowsOrigin(r):
			refuse(w, r, Forbidden, "requests from other origins are not allowed")
		case !known && len(inHeader) > 0:
			w.Header().Add("WWW-Authenticate", `Bearer realm="weatherwake"`)
			w.Header().Add("WWW-Authenticate", `Basic realm="weatherwake", charset="UTF-8"`)
			refuse(w, r, Unauthorized, advice)
		case owner == "":
			operator.ServeHTTP(w, r)
		default:
			owners.ServeHTTP(w, r.WithContext(WithOwner(r.Context(), owner)))
		}
	})
}

// refuse answers the API's callers in the API's own form, and others in text.
func refuse(w http.ResponseWriter, r *http.Request, code Code, message string) {
	if strings.HasPrefix(r.URL.Path, "/v1/") {
		Errorf(code, "%s", message).Write(w)
		return
	}
	http.Error(w, message, Statuses[code])
}

// allowsHost stops DNS rebinding. Off loopback the names cannot be guessed, so
// unless they are listed the token has to do.
func (g *Guard) allowsHost(host string) bool {
	return g.offLoopback && len(g.Hosts) == 0 || g.knows(host)
}

func (g *Guard) allowsOrigin(r *http.Request) bool {
	header := r.Header.Get("Origin")
	// A page that sends no referrer posts its own forms with the origin "null".
	if header == "" || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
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

func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	_, password, _ := r.BasicAuth()
	return password
}

// SameOrigin returns next behind a check that refuses a browser's unsafe request,
// such as a form's POST, unless it comes from a page of the very same origin. It
// is stricter than a [Guard], which lets in other ports of loopback, and it needs
// no settings, so a handler can apply it wherever it is mounted.
func SameOrigin(next http.Handler) http.Handler {
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse(w, r, Forbidden, "requests from other origins are not allowed")
	}))
	return protection.Handler(next)
}

// Identify returns the owner whom a host's function finds in the request, or "" for
// the operator if there is no function. The text of its error is dropped, since it
// may quote a credential.
func Identify[Request any](find func(Request) (string, error), request Request) (string, error) {
	if find == nil {
		return "", nil
	}
	name, err := find(request)
	if err != nil || name == "" {
		refusal := Errorf(Unauthorized, "the request's credential is missing or names no owner")
		refusal.Advice = "The same call will fail again: ask the operator for a credential."
		return "", refusal
	}
	return name, nil
}
