package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/weatherwake/weatherwake/cmd/internal/settings"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

func engineNames() []string {
	return []string{
		"print", "command", "temporal", "vercel", "vercel-hook", "trigger-dev", "hatchet", "inngest", "inngest-signal", "restate",
	}
}

func (a *app) resumer(engine string, program []string, secrets *webhook.Secrets) (r resume.Resumer, err error) {
	s := a.settings
	switch engine {
	case "print":
		return a.printer(), nil
	case "command":
		if len(program) == 0 {
			return nil, errors.New("name the program after --, as in --resume command -- ./on-wake.sh")
		}
		return resume.NewCommand(resume.CommandConfig{Args: program, Env: withoutSecrets(a.Environ), Output: a.Stderr})
	case "temporal":
		r, err = resume.NewTemporal(resume.TemporalConfig{
			URL: s.ResumeURL, APIKey: s.ResumeKey, Namespace: s.ResumeNamespace, Signal: s.ResumeName,
		})
	case "vercel":
		r, err = resume.NewVercel(resume.VercelConfig{URL: s.ResumeURL})
	case "vercel-hook":
		r, err = resume.NewVercel(resume.VercelConfig{URL: s.ResumeURL, Secrets: secrets})
	case "trigger-dev", "trigger.dev", "trigger":
		r, err = resume.NewTriggerDev(resume.TriggerDevConfig{URL: s.ResumeURL, APIKey: s.ResumeKey, Branch: s.ResumeNamespace})
	case "hatchet":
		r, err = resume.NewHatchet(resume.HatchetConfig{
			URL: s.ResumeURL, APIKey: s.ResumeKey, Tenant: s.ResumeNamespace, Webhook: s.ResumeName,
		})
	case "inngest", "inngest-signal":
		r, err = resume.NewInngest(resume.InngestConfig{
			URL: s.ResumeURL, APIKey: s.ResumeKey, Event: s.ResumeName, Signals: engine == "inngest-signal",
		})
	case "restate":
		r, err = resume.NewRestate(resume.RestateConfig{URL: s.ResumeURL, APIKey: s.ResumeKey})
	default:
		return nil, fmt.Errorf("it must be one of %s", strings.Join(engineNames(), ", "))
	}
	if err != nil {
		return nil, fmt.Errorf("%w (URL is WEATHERWAKE_RESUME_URL, APIKey is WEATHERWAKE_RESUME_KEY, Namespace, "+
			"Tenant or Branch is WEATHERWAKE_RESUME_NAMESPACE)", err)
	}
	return r, nil
}

// printer writes each event to standard output, as a line of JSON.
func (a *app) printer() resume.Resumer {
	var mu sync.Mutex
	return resume.ResumerFunc(func(_ context.Context, d resume.Delivery) (resume.State, error) {
		mu.Lock()
		defer mu.Unlock()
		_, err := fmt.Fprintf(a.Stdout, "%s\n", d.Message.Body)
		return resume.Sent, err
	})
}

// withoutSecrets keeps our own credentials from a program that has no use for them.
func withoutSecrets(environ []string) []string {
	return slices.DeleteFunc(append([]string{}, environ...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return settings.IsCredential(name)
	})
}
