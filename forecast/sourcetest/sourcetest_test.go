package sourcetest_test

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/sourcetest"
	"github.com/weatherwake/weatherwake/rule"
)

func TestMast(t *testing.T) { sourcetest.Run(t, mastConfig()) }

// careless makes the mistakes that the suite exists to catch.
type careless struct {
	mast
	key string
}

func (c careless) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	f, err := mast{c.baseURL + "/" + c.key}.Fetch(ctx, up, req)
	if err != nil {
		return nil, forecast.Errorf(forecast.Transient, "failed with the key %s", c.key)
	}
	f.IssuedAt = time.Time{}
	f.Hours[0].Set(rule.Temperature, 20)
	return f, nil
}

func TestSuiteFailsACarelessSource(t *testing.T) {
	if os.Getenv("SOURCETEST_CARELESS") != "" {
		cfg := mastConfig()
		cfg.New = func(baseURL, key string) (forecast.Source, error) { return careless{mast{baseURL}, key}, nil }
		sourcetest.Run(t, cfg)
		return
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "SOURCETEST_CARELESS=1")
	out, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatal("the suite passed")
	}
	for _, want := range []string{
		"the key is in the URL", "the error shows the key", "which Info does not declare",
		"want the kind permanent", "want the kind over_budget", "want context.Canceled", "RetryAt",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the suite did not say %q", want)
		}
	}
}
