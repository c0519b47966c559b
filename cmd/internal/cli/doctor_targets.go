package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/internal/summary"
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
	err = sendTestEvent(ctx, to, a.Clock.Now())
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

func sendTestEvent(ctx context.Context, to *target.Target, now time.Time) error {
	event := webhook.Event{
		Type: webhook.Test, Timestamp: now.Truncate(time.Second), WebhookID: "msg_test_" + strings.ToLower(rand.Text()),
		Label: "a test from weatherwake doctor", Notice: webhook.Notice,
	}
	event.Summary = summary.Of(&event, nil, summary.Details{})
	body, err := event.Encode()
	if err != nil {
		return err
	}
	return to.Notify(ctx, webhook.Message{ID: event.WebhookID, Body: body})
}
