package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

var (
	errNoSecret = errors.New("WEATHERWAKE_WEBHOOK_SECRET is not set; " +
		"make one with 'weatherwake secret', and give it to both worker and receiver")
	errNoTarget = errors.New("WEATHERWAKE_WEBHOOK_URL is not set, nor any WEATHERWAKE_TARGET_<NAME>; " +
		"set the first to a receiver's address, or the second to a place such as ntfy+https://ntfy.sh/TOPIC")
)

// secrets returns the shared secrets.
func (a *app) secrets() (*webhook.Secrets, error) {
	return parseSecrets("WEATHERWAKE_WEBHOOK_SECRET", a.settings.WebhookSecret)
}

func parseSecrets(setting, text string) (*webhook.Secrets, error) {
	if text == "" {
		return nil, badInput(errNoSecret)
	}
	secrets, err := webhook.ParseSecrets(text)
	if err != nil {
		return nil, badInput(fmt.Errorf("%s: %w", setting, err))
	}
	return secrets, nil
}

func (a *app) newTarget(t settings.Target) (*target.Target, error) {
	cfg, setting := target.Config{URL: t.URL, Now: a.Clock.Now}, t.URLSetting
	to, err := target.New(cfg)
	if errors.Is(err, target.ErrNeedsSecret) {
		if cfg.Secrets, err = parseSecrets(t.SecretSetting, t.Secret); errors.Is(err, errNoSecret) {
			return nil, fmt.Errorf("%s is a webhook, but %w. For a message to people, put ntfy+, slack+, discord+, "+
				"teams+ or telegram+ before the URL", t.URLSetting, err)
		} else if err != nil {
			return nil, err
		}
		setting = t.SecretSetting
		to, err = target.New(cfg)
	}
	if err != nil {
		return nil, badInput(fmt.Errorf("%s: %w", setting, err))
	}
	return to, nil
}

// knownTargets returns the targets for an engine that runs no worker. One that is
// set wrongly is only a name, which the worker and doctor complain of.
func (a *app) knownTargets() (notifiers map[string]wake.Notifier, owners map[string][]string) {
	notifiers, owners = map[string]wake.Notifier{}, map[string][]string{}
	for _, t := range a.settings.Targets {
		notifiers[t.Name] = nil
		if to, err := a.newTarget(t); err == nil {
			notifiers[t.Name] = to
		}
		if t.Owners != nil {
			owners[t.Name] = t.Owners
		}
	}
	return notifiers, owners
}

// checkTargets refuses a target that is set wrongly, before a worker starts. If there
// is none, or a webhook lacks a secret, it only warns: checks go on, and the events wait.
func (a *app) checkTargets() error {
	if _, err := a.secrets(); err != nil && !errors.Is(err, errNoSecret) {
		return err // even if no target uses it yet
	}
	if len(a.settings.Targets) == 0 {
		a.log.Warn("events will wait in the store", "why", errNoTarget)
	}
	for _, t := range a.settings.Targets {
		_, err := a.newTarget(t)
		if errors.Is(err, errNoSecret) {
			a.log.Warn("events will wait in the store", "target", t.Name, "why", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) secretCommand() *cobra.Command {
	type output struct {
		Secret string `json:"secret"`
	}
	return &cobra.Command{
		Use:         "secret",
		Short:       "Print a new secret for signing events",
		Example:     `  echo "WEATHERWAKE_WEBHOOK_SECRET=$(weatherwake secret)" >> .env`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{noEnvFile: "it needs no setting"},
		RunE: func(*cobra.Command, []string) error {
			return show(a, output{webhook.NewSecret()}, func(w io.Writer, o output) { fmt.Fprintln(w, o.Secret) })
		},
	}
}
