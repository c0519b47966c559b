// Package statuspage shows an engine's wakes in a browser: a list, and for each
// wake a plot of every rule over the coming hours. With [Forms], a visitor can
// also make and change wakes. Without, the page is read-only and makes no upstream call.
//
// It needs no JavaScript and no outside asset. It has no access control of its
// own, and shows labels, sites and resume values, so put it behind yours.
package statuspage

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strings"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
)

//go:embed assets/*.html
var templates embed.FS

//go:embed assets/page.css
var stylesheet string

// Config describes a [Handler].
type Config struct {
	// Engine is what the page shows. It need not be running. Required.
	Engine *wake.Engine

	// Forms, if set, adds the forms. Mount the handler for POST as well as GET.
	Forms *Forms

	// Clock defaults to the real one. Give Engine the same.
	Clock clockwork.Clock

	// Logger receives the store's errors, which the page does not show. The
	// default discards them.
	Logger *slog.Logger
}

// Handler serves the page. It ignores a request's path, and its links change
// only the query, so it works at any path, with or without [http.StripPrefix].
// It is safe for concurrent use.
type Handler struct {
	engine *wake.Engine
	forms  *Forms
	clock  clockwork.Clock
	log    *slog.Logger
	views  *template.Template
	style  template.CSS
	policy string

	sheetTurn chan struct{} // sheets are read two at a time, to bound their memory
	isOwner   bool          // and not the operator
}

// New returns the handler that cfg describes.
func New(cfg Config) (*Handler, error) {
	if cfg.Engine == nil {
		return nil, errors.New("statuspage: Config.Engine is required")
	}
	views, err := template.New("").Funcs(template.FuncMap{"sentence": sentence}).ParseFS(templates, "assets/*.html")
	if err != nil {
		return nil, fmt.Errorf("statuspage: %w", err)
	}
	// A browser hashes the style without the CRs that a checkout may have added.
	style := strings.ReplaceAll(stylesheet, "\r", "")
	hash := sha256.Sum256([]byte(style))
	return &Handler{
		engine:    cfg.Engine,
		forms:     cfg.Forms,
		clock:     cmp.Or(cfg.Clock, clockwork.NewRealClock()),
		log:       cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		views:     views,
		sheetTurn: make(chan struct{}, 2),
		style:     template.CSS(style),
		policy: "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) +
			"'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
	}, nil
}

// ServeHTTP answers GET and HEAD, and with forms POST. The query may hold wake, for
// one wake; view, such as view=record; or state, attention, search and tag, which
// filter the list. With refresh=on the browser reloads every minute.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", h.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin") // under no-referrer, a form's Origin would be null
	header.Set("Cache-Control", "no-store")
	switch {
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		p := h.newPage(r)
		h.fill(r.Context(), p)
		h.write(w, r, p)
	case h.forms == nil:
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the status page is read-only; use GET", http.StatusMethodNotAllowed)
	case r.Method == http.MethodPost:
		api.SameOrigin(http.HandlerFunc(h.submit)).ServeHTTP(w, r)
	default:
		header.Set("Allow", "GET, HEAD, POST")
		http.Error(w, "use GET or POST", http.StatusMethodNotAllowed)
	}
}

// ByOwner returns a handler that shows each request only its owner's wakes.
// identify tells whose request it is, from its credential. An error, whose text
// is not shown, or an empty owner is answered with 401.
func (h *Handler) ByOwner(identify func(*http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		engine, err := operation.OwnerHandle(h.engine, identify, r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		own := *h
		own.engine, own.isOwner = engine, identify != nil
		own.ServeHTTP(w, r)
	})
}
