package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/store/memory"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

func (a *app) diagnoseTargets(ctx context.Context, d *diagnosis, sendTest bool) {
	targets := a.settings.Targets
	if len(targets) == 0 {
		status, detail := unusable(errNoTarget, sendTest)
		if _, err := a.secrets(); err != nil && !errors.Is(err, errNoSecret) {
			status, detail = unusable(err, sendTest)
		}
		d.add("target", status, "%s", detail)
	}
	// All are tried at once, so that hanging targets cost one timeout in all.
	findings := make([]finding, len(targets))
	var trying sync.WaitGroup
	for i, t := range targets {
		trying.Go(func() { findings[i].Status, findings[i].Detail = a.diagnoseTarget(ctx, t, sendTest) })
	}
	trying.Wait()
	for i, f := range findings {
		d.add("target", f.Status, "%s: %s", targets[i].Name, f.Detail)
	}
}

// unusable judges a target that is unset or set wrongly.
func unusable(err error, sendTest bool) (status, detail string) {
	if unset := errors.Is(err, errNoSecret) || errors.Is(err, errNoTarget); unset && !sendTest {
		return verdictWarn, fmt.Sprintf("%v. Until then, events wait", err)
	}
	return verdictFail, err.Error()
}

func (a *app) diagnoseTarget(ctx context.Context, t settings.Target, sendTest bool) (status, detail string) {
	to, err := a.newTarget(t)
	if err != nil {
		return unusable(err, sendTest)
	}
	if !sendTest {
		return verdictOK, "a valid " + to.Kind() + " target; --send-test tries it"
	}
	err = a.sendTestEvent(ctx, to)
	refusal, _ := errors.AsType[*webhook.StatusError](err)
	switch signed := to.Kind() == "webhook"; {
	case err == nil && signed:
		return verdictOK, "it accepted a signed test event"
	case err == nil:
		return verdictOK, "a test message was accepted; see that it has arrived by " + to.Kind()
	case signed && refusal != nil && refusal.Status == http.StatusUnauthorized:
		return verdictFail, fmt.Sprintf("%v; give the receiver the same %s, and check both clocks", err, t.SecretSetting)
	case signed:
		return verdictFail, fmt.Sprintf("%v; check %s, and that the receiver is running", err, t.URLSetting)
	}
	return verdictFail, fmt.Sprintf("%v; check %s", err, t.URLSetting)
}

// sendTestEvent needs no store, so that it works when the store does not.
func (a *app) sendTestEvent(ctx context.Context, to *target.Target) error {
	client, err := forecast.New(forecast.Config{Sources: []forecast.Source{madeUp{}}, Store: memory.New()})
	if err != nil {
		return err
	}
	engine, err := wake.New(wake.Config{Store: memory.New(), Forecast: client, Notifier: to, Clock: a.Clock})
	if err != nil {
		return err
	}
	return engine.SendTest(ctx, "default")
}

func diagnoseMissingTargets(ctx context.Context, d *diagnosis, engine *wake.Engine) {
	const most = 20
	missing, err := engine.MissingTargets(ctx)
	if err != nil {
		d.add("store", verdictFail, "%v", err)
	}
	for _, m := range missing[:min(len(missing), most)] {
		remedy := "set it up"
		if m.Owner != "" {
			remedy = fmt.Sprintf("set it up, with %q in WEATHERWAKE_TARGET_%s_OWNERS", m.Owner, strings.ToUpper(m.Name))
		}
		d.add("target", verdictFail, "%s is missing, for live wakes: %d, and waiting events: %d; %s, "+
			"or use 'update --notify' on the wakes, and 'redeliver --notify' or 'discard' on the events", m.Name, m.Wakes, m.Events, remedy)
	}
}
