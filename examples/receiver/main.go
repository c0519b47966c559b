// Receiver takes WeatherWake's events with the webhook package alone, and
// leaves each in a folder, once, for another program to act on.
//
//	WEATHERWAKE_WEBHOOK_SECRET=whsec_... go run ./examples/receiver -inbox /tmp/inbox
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8787", "address to listen on")
	dir := flag.String("inbox", "inbox", "folder to keep events in")
	flag.Parse()
	if err := run(*addr, *dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(addr, dir string) error {
	secrets, err := webhook.ParseSecrets(os.Getenv("WEATHERWAKE_WEBHOOK_SECRET"))
	if err != nil {
		return fmt.Errorf("WEATHERWAKE_WEBHOOK_SECRET: %w", err)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	handler, err := webhook.NewHandler(webhook.HandlerConfig{Secrets: secrets, Guard: inbox(dir), Logger: slog.Default()})
	if err != nil {
		return err
	}
	slog.Info("starting", "addr", addr, "inbox", dir)
	return (&http.Server{Addr: addr, Handler: handler, ReadHeaderTimeout: 5 * time.Second}).ListenAndServe()
}

// inbox is a guard in a folder. A file's name is the id and its content is the
// work, so one link records both, and fails for a repeat. With a database, this
// is one transaction and a unique column.
type inbox string

func (dir inbox) Accept(_ context.Context, m webhook.Message, e webhook.Event) error {
	draft, err := os.CreateTemp(string(dir), ".draft")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(m.Body)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	err = os.Link(draft.Name(), filepath.Join(string(dir), url.QueryEscape(m.ID)+".json"))
	if errors.Is(err, fs.ErrExist) {
		return webhook.ErrDuplicate
	}
	if err != nil {
		return err
	}
	if folder, err := os.Open(string(dir)); err == nil {
		_ = folder.Sync() // not every system can sync a folder
		folder.Close()
	}
	slog.Info(advice(e, time.Now()), "resume", string(e.Resume))
	return nil
}

// advice looks at the clock, because an event can arrive days late.
func advice(e webhook.Event, now time.Time) string {
	switch {
	case e.Type == webhook.Worsened, e.Type == webhook.ForecastMissing:
		return e.Summary // the wake goes on
	case e.Type != webhook.Met || e.Window == nil:
		return "no window: " + string(e.Type)
	case e.Window.Start.Before(now):
		return "the window has already begun: look at the forecast again"
	default:
		return "the forecast shows a window from " + e.Window.Start.Format(time.RFC3339)
	}
}
