package cli

import (
	"fmt"
	"net/http"

	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/wakehttp"
)

// publicRoutes returns a mux with the routes that need no bearer token, and so say
// little. A process that runs a worker is not ready while checks fail.
func (a *app) publicRoutes(engine *wake.Engine, runsWorker bool) *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		switch health, err := engine.Health(r.Context()); {
		case err != nil:
			http.Error(w, "the store cannot be read", http.StatusServiceUnavailable)
		case runsWorker && health.Failure != "":
			http.Error(w, "wakes cannot be checked; 'weatherwake doctor' tells why", http.StatusServiceUnavailable)
		default:
			fmt.Fprintln(w, "ok")
		}
	})
	stations, _ := a.settings.Stations() // the settings are valid
	mux.Handle("/upload/", wakehttp.Uploads(engine, wakehttp.UploadConfig{Tokens: stations, Logger: a.log, Clock: a.Clock}))
	return mux
}
