// Package wakehttp serves an engine as a JSON API under /v1. Its bodies and
// results are those of the tools in package wakemcp, its errors are RFC 9457
// problems with a stable code, and /v1/openapi.json describes it all.
//
// The API only keeps and reads wakes. Some engine on the same store must run,
// or nothing is ever checked. No route takes a URL or a secret.
package wakehttp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
)

// Config describes the API.
type Config struct {
	// Engine keeps the wakes. It need not be running. Required.
	Engine *wake.Engine

	// Owner tells whose request it is, from its credential. The request then sees
	// only that owner's wakes. An error, whose text is not shown, or an empty
	// owner is answered with 401.
	//
	// If Owner is nil, the API has no access control and every request sees all
	// that Engine does, so put it behind your own.
	Owner func(*http.Request) (string, error)

	// Logger receives the store's errors, which callers are not shown. The
	// default discards them.
	Logger *slog.Logger
}

// New returns the API that cfg describes. Its paths start with /v1; mount it
// anywhere else with [http.StripPrefix].
//
// A body may have 1 MiB, and a request 90 seconds. Each owner has its own share
// of the server, and gets 429 past it. docs/http.md gives the limits.
func New(cfg Config) (http.Handler, error) {
	if cfg.Engine == nil {
		return nil, errors.New("wakehttp: Config.Engine is required")
	}
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	mux := http.NewServeMux()
	s := &server{Config: cfg, mux: mux, document: newDocument(), limiter: api.NewLimiter()}
	s.addRoutes()
	document, err := json.Marshal(s.document)
	if err != nil {
		return nil, fmt.Errorf("wakehttp: %w", err)
	}
	mux.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document) // the client has gone
	})
	mux.Handle("/", unrouted(mux))
	return mux, nil
}

type server struct {
	Config
	mux      *http.ServeMux
	document *document
	limiter  *api.Limiter
}

// unrouted answers a request that matches no route of mux with a problem, where
// mux itself would answer in plain text.
func unrouted(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		methods := []string{http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete}
		allowed := strings.Join(slices.DeleteFunc(methods, func(method string) bool {
			_, pattern := mux.Handler(&http.Request{Method: method, URL: r.URL})
			return pattern == "/"
		}), ", ")
		if allowed == "" {
			api.Errorf(api.NotFound, "no route has this path; /v1/openapi.json lists the routes").Write(w)
			return
		}
		w.Header().Set("Allow", allowed)
		api.Errorf(api.MethodNotAllowed, "this path takes %s", allowed).Write(w)
	}
}
