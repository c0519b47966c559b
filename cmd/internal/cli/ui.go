package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/forecast/lookup"
	"github.com/weatherwake/weatherwake/internal/api"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/statuspage"
)

func (a *app) uiCommand() *cobra.Command {
	var addr string
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Run a worker, and a page on which to make and change wakes",
		Long: `Run a worker, and a page on which to make and change wakes in a browser.

It prints the page's address. Wakes are checked for as long as it runs.`,
		Example: "  weatherwake ui\n  weatherwake ui --http 127.0.0.1:9000",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if addr == "" {
				return badInput(errors.New("--http: give an address, such as 127.0.0.1:8080"))
			}
			cfg, err := a.engineConfig(cmd.Context())
			if err != nil {
				return err
			}
			if err := a.checkTargets(); err != nil {
				return err
			}
			places, err := lookup.New(lookup.Config{Forecast: cfg.Forecast, Clock: a.Clock})
			if err != nil {
				return err
			}
			return a.work(cmd.Context(), cfg, addr,
				&statuspage.Forms{Places: places, Calendar: "calendar.ics", TargetSetup: a.phoneSetup()})
		},
	}
	cmd.Flags().StringVar(&addr, "http", "127.0.0.1:8080", "serve the page at this `address`")
	return cmd
}

// phoneSetup tells how to get messages through ntfy, which needs no account. Whoever
// knows a topic can read it, so the topic that it suggests is random.
func (a *app) phoneSetup() []statuspage.SetupStep {
	topic, file := "weatherwake-"+strings.ToLower(rand.Text()), cmp.Or(a.envFile, ".env")
	if path, err := filepath.Abs(file); err == nil {
		file = path
	}
	return []statuspage.SetupStep{
		{Text: "Install the free app ntfy on your phone."},
		{Text: "In the app, subscribe to this topic. Keep it to yourself, like a password.", Code: topic},
		{Text: "Add this line to the text file " + file + ", or make that file.",
			Code: "WEATHERWAKE_TARGET_PHONE=ntfy+https://ntfy.sh/" + topic},
		{Text: "Stop weatherwake ui with Ctrl-C, and start it again. Then send a test from this page."},
	}
}

// page returns the handler of the status page, behind the guard and the limits.
func (a *app) page(guard *api.Guard, engine *wake.Engine, forms *statuspage.Forms) (http.Handler, error) {
	page, err := statuspage.New(statuspage.Config{Engine: engine, Forms: forms, Clock: a.Clock, Logger: a.log})
	if err != nil {
		return nil, err
	}
	limiter := api.NewLimiter()
	return guard.WrapForOwners(func(owner api.OwnerFunc) (http.Handler, error) {
		own := page.ByOwner(owner)
		limited := limiter.Wrap(own, func(form []byte) bool { return len(form) > 0 })
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && r.URL.Query().Get("view") == "sheet" { // the page has its own limits for these
				own.ServeHTTP(w, r)
				return
			}
			limited.ServeHTTP(w, r)
		}), nil
	})
}

// browsable names this machine in place of every interface.
func browsable(addr net.Addr) string {
	if tcp, ok := addr.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprint("localhost:", tcp.Port)
	}
	return addr.String()
}
