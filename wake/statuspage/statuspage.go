// Package statuspage shows an engine's wakes in a browser: a list, and for each
// wake a plot of every rule over the coming hours.
//
// The page is read-only, makes no upstream call, and needs no JavaScript and no
// outside asset. It has no access control of its own, and shows labels, sites
// and resume values, so put it behind yours.
package statuspage

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/internal/operation"
	"github.com/weatherwake/weatherwake/webhook"
)

//go:embed assets/*.html
var templates embed.FS

//go:embed assets/page.css
var stylesheet string

const refreshSeconds = "60"

// Config describes a [Handler].
type Config struct {
	// Engine is what the page shows. It need not be running. Required.
	Engine *wake.Engine

	// Clock defaults to the real one. Give Engine the same.
	Clock clockwork.Clock

	// Logger receives the store's errors, which the page does not show. The
	// default discards them.
	Logger *slog.Logger
}

// Handler serves the page. It reads only a request's query, and its links change
// only the query, so it works at any path, with or without [http.StripPrefix].
// It is safe for concurrent use.
type Handler struct {
	engine *wake.Engine
	clock  clockwork.Clock
	log    *slog.Logger
	views  *template.Template
	style  template.CSS
	policy string
}

// New returns the handler that cfg describes.
func New(cfg Config) (*Handler, error) {
	if cfg.Engine == nil {
		return nil, errors.New("statuspage: Config.Engine is required")
	}
	views, err := template.ParseFS(templates, "assets/*.html")
	if err != nil {
		return nil, fmt.Errorf("statuspage: %w", err)
	}
	// A browser hashes the style without the CRs that a checkout may have added.
	style := strings.ReplaceAll(stylesheet, "\r", "")
	hash := sha256.Sum256([]byte(style))
	return &Handler{
		engine: cfg.Engine,
		clock:  cmp.Or(cfg.Clock, clockwork.NewRealClock()),
		log:    cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler)),
		views:  views,
		style:  template.CSS(style),
		policy: "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) +
			"'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
	}, nil
}

// page is what every view has, and one view's own part.
type page struct {
	Title   string
	Style   template.CSS
	At      address
	Now     string
	Credits []string
	Notice  string

	List    *listView
	Wake    *wakeView
	Record  *recordView
	Problem string
}

// ServeHTTP answers GET and HEAD. The query may hold wake, for one wake;
// view=record, for the track record; or state, attention, search and tag, which
// filter the list. With refresh=on the browser reloads every minute.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", h.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the status page is read-only; use GET", http.StatusMethodNotAllowed)
		return
	}

	now := h.clock.Now()
	p := page{Style: h.style, At: addressOf(r.URL.Query()), Now: local{now, time.UTC}.moment(now), Notice: webhook.Notice}
	status := h.fill(r.Context(), &p, now)
	var body bytes.Buffer
	if err := h.views.ExecuteTemplate(&body, "page.html", &p); err != nil {
		h.log.ErrorContext(r.Context(), "could not draw the status page", "error", err)
		http.Error(w, "the page could not be drawn", http.StatusInternalServerError)
		return
	}
	if p.At.Refresh {
		header.Set("Refresh", refreshSeconds)
	}
	header.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the browser has gone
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
		own.engine = engine
		own.ServeHTTP(w, r)
	})
}

// fill adds the view that p.At asks for, and returns the HTTP status.
func (h *Handler) fill(ctx context.Context, p *page, now time.Time) int {
	view := h.list
	if p.At.Wake != "" {
		view = h.wake
	} else if p.At.Record {
		view = h.record
	}
	err := view(ctx, p, now)
	switch bad, isBad := errors.AsType[*wake.FieldError](err); {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, wake.ErrNotFound):
		p.Title, p.Problem = "No such wake", "No wake has this id. A settled wake is removed once its retention is over."
		return http.StatusNotFound
	case errors.Is(err, errors.ErrUnsupported):
		p.Title, p.Problem = "This list is not available", "The store cannot find wakes by their delivery, because it is not a store.Finder."
		return http.StatusNotImplemented
	case isBad:
		p.Title, p.Problem = "This address is wrong", fmt.Sprintf("The %s %v.", strings.Replace(bad.Field, "status", "state", 1), bad.Err)
		return http.StatusBadRequest
	}
	if ctx.Err() == nil {
		h.log.ErrorContext(ctx, "could not read the store for the status page", "error", err)
	}
	p.Title, p.Problem = "The store cannot be read", "The log has the cause. Try again in a moment."
	return http.StatusServiceUnavailable
}
