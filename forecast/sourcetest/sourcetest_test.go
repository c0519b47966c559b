package sourcetest_test

import (
	"context"
	"io"
	"net/http"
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

// posting asks for the mast's gusts with a POST.
type posting struct{ mast }

func (p posting) Fetch(ctx context.Context, up *forecast.Upstream, req forecast.Request) (*forecast.Forecast, error) {
	reply, err := up.Do(ctx, forecast.Call{Method: http.MethodPost, URL: p.baseURL + "/gusts", Body: []byte(req.Site.String())})
	if err != nil {
		return nil, err
	}
	return p.read(reply)
}

func TestASourceThatPosts(t *testing.T) {
	cfg := mastConfig()
	gusts := cfg.Service
	cfg.New = func(baseURL, _ string) (forecast.Source, error) { return posting{mast{baseURL}}, nil }
	cfg.Service = http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if body, _ := io.ReadAll(req.Body); req.Method != http.MethodPost || string(body) != cfg.Site.String() {
			t.Errorf("got a %s with the body %q", req.Method, body)
		}
		gusts.ServeHTTP(w, req)
	})
	sourcetest.Run(t, cfg)
}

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
	f.Hours[0].Set(rule.DewPoint, 25)
	return f, nil
}

func (c careless) Info() forecast.Info {
	info := c.mast.Info()
	info.Metrics |= rule.MetricsOf(rule.Temperature, rule.Precip, rule.Condition)
	info.Past = 24 * time.Hour
	return info
}

func TestSuiteFailsACarelessSource(t *testing.T) {
	if os.Getenv("SOURCETEST_CARELESS") != "" {
		cfg := mastConfig()
		cfg.New = func(baseURL, key string) (forecast.Source, error) { return careless{mast{baseURL}, key}, nil }
		cfg.Forecasting = func(time.Time, []rule.Hour) http.Handler { return cfg.Service }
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
		"above its temperature", "Info.Past is 24h", "of the 6 mm", "the thunderstorm with rain", "reaches -1 °C",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the suite did not say %q", want)
		}
	}
}
