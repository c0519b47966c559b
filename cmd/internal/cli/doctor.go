package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/render"
	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// The verdicts of a finding. Only a failure fails the command.
const (
	verdictOK   = "ok"
	verdictWarn = "warn"
	verdictFail = "fail"
)

type finding struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	Terms  string `json:"terms,omitempty"` // of a source
}

type diagnosis struct {
	OK       bool      `json:"ok"`
	Findings []finding `json:"findings"`
}

func (d *diagnosis) add(check, status, format string, args ...any) {
	d.OK = d.OK && status != verdictFail
	d.Findings = append(d.Findings, finding{Check: check, Status: status, Detail: fmt.Sprintf(format, args...)})
}

func (a *app) doctorCommand() *cobra.Command {
	var sendTest, offline bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, store, sources, stations and targets, and say what to fix",
		Long: `Check the settings, store, sources, stations and targets, and say what to fix.

It asks each source that auto would use for one forecast, on the budget for
lookups. The exit status is 1 if any check fails.`,
		Example: "  weatherwake doctor --offline\n  weatherwake doctor --send-test",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d := a.diagnose(cmd.Context(), !offline, sendTest)
			if err := show(a, d, printDiagnosis); err != nil || d.OK {
				return err
			}
			return exitError(exitFailure)
		},
	}
	cmd.Flags().BoolVar(&sendTest, "send-test", false, "send each target a wake.test event, which resumes nothing")
	cmd.Flags().BoolVar(&offline, "offline", false, "ask no source")
	return cmd
}

func (a *app) diagnose(ctx context.Context, probe, sendTest bool) diagnosis {
	d := diagnosis{OK: true}
	for _, name := range a.settings.Unknown {
		d.add("settings", verdictWarn, "%s is not a setting, so it is ignored; check its spelling against .env.example", name)
	}
	if cfg, err := a.engineConfig(ctx); isBadInput(err) {
		d.add("settings", verdictFail, "%v", err)
	} else if err != nil {
		d.add("store", verdictFail, "%v", err)
	} else {
		d.add("settings", verdictOK, "valid")
		a.diagnoseStore(ctx, &d, cfg)
		a.diagnoseSources(ctx, &d, cfg.Forecast, probe)
		a.diagnoseStations(ctx, &d, cfg, probe)
	}
	a.diagnoseTargets(ctx, &d, sendTest)
	return d
}

func (a *app) diagnoseStore(ctx context.Context, d *diagnosis, cfg wake.Config) {
	var health wake.Health
	engine, err := wake.New(cfg)
	if err == nil {
		err = verifyStore(ctx, cfg.Store, engine)
	}
	if err == nil {
		health, err = engine.Health(ctx)
	}
	if now := a.Clock.Now(); err == nil {
		_, err = cfg.Store.Swap(ctx, "doctor/"+rand.Text(), nil, []byte("written"), now, now.Add(time.Second))
	}
	if err != nil {
		d.add("store", verdictFail, "%v", err)
		return
	}
	d.add("store", verdictOK, "%s can be read and written", cfg.StoreName)
	diagnoseChecks(d, health)
	diagnoseMissingTargets(ctx, d, engine)
	if outbox := health.Outbox; outbox.Failed > 0 {
		d.add("outbox", verdictWarn, "events failed: %d; mend the target, then run 'weatherwake redeliver --failed', "+
			"or give up on them with 'weatherwake discard --target NAME'", outbox.Failed)
	} else {
		d.add("outbox", verdictOK, "events waiting: %d", outbox.Pending)
	}
}

func (a *app) diagnoseSources(ctx context.Context, d *diagnosis, client *forecast.Client, probe bool) {
	now := a.Clock.Now()
	sample := forecast.Request{
		Site:  forecast.Site{Lat: 35.7796, Lng: -78.6382}, // Raleigh, which every source covers
		Scope: forecast.Scope{Metrics: rule.MetricsOf(rule.Temperature), From: now.Truncate(time.Hour), Until: now.Add(2 * time.Hour)},
	}
	for _, source := range client.Sources() {
		info := source.Info()
		status, detail := verdictOK, "ready; not asked"
		switch {
		case info.Name == "synthetic":
			continue
		case info.Unavailable != "":
			detail = "not in use: " + info.Unavailable
		case !slices.Contains(settings.List(a.settings.Sources), info.Name):
			detail = "not in WEATHERWAKE_SOURCES, so used only by name"
		case probe:
			if f, err := client.Fetch(ctx, source, sample); err != nil {
				status, detail = verdictFail, err.Error()+"; mend that, or take it out of WEATHERWAKE_SOURCES"
			} else {
				detail = fmt.Sprintf("answered with %d hours", len(f.Hours))
			}
		}
		d.add(info.Name, status, "%s", detail)
		d.Findings[len(d.Findings)-1].Terms = info.Terms
	}
	if _, err := client.Candidates(forecast.Auto, sample.Site); err != nil {
		d.add("sources", verdictFail, "auto has none to use: %v; mend that, or add to WEATHERWAKE_SOURCES", err)
	}
	if a.settings.Contact == "" {
		d.add("contact", verdictWarn, "set WEATHERWAKE_CONTACT to an e-mail address or site; NWS and MET Norway ask for one")
	}
}

func printDiagnosis(w io.Writer, d diagnosis) {
	for _, f := range d.Findings {
		render.Field(w, fmt.Sprintf("%-5s%-12s", f.Status, f.Check), f.Detail)
		if f.Terms != "" {
			render.Field(w, strings.Repeat(" ", 17), "Terms: "+f.Terms)
		}
	}
}
