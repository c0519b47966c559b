package resume_test

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/resume"
)

type object = map[string]any

// adapter is a well-configured resumer, its engine, and what the two achieve.
type adapter struct {
	server  func(*log) http.Handler
	open    func(url string) resume.Resumer
	value   any
	success resume.State
	oneOnly bool
}

func adapters() map[string]adapter {
	secrets := must(webhook.ParseSecrets(webhook.NewSecret()))
	vercel := func(got *log) http.Handler { return vercelServer(got, secrets) }
	return map[string]adapter{
		"temporal": {temporalServer, func(url string) resume.Resumer {
			return must(resume.NewTemporal(resume.TemporalConfig{URL: url + "/", APIKey: apiKey + "\r\n"}))
		}, object{"workflow_id": "lift 42?#%", "other": 1}, resume.Resumed, false},
		"vercel webhook": {vercel, func(url string) resume.Resumer {
			return must(resume.NewVercel(resume.VercelConfig{URL: url}))
		}, object{"token": "random"}, resume.Resumed, true},
		"vercel hook": {vercel, func(url string) resume.Resumer {
			return must(resume.NewVercel(resume.VercelConfig{URL: url + "/api/wake", Secrets: secrets}))
		}, nil, resume.Resumed, false},
		"trigger.dev": {triggerDevServer, func(url string) resume.Resumer {
			return must(resume.NewTriggerDev(resume.TriggerDevConfig{URL: url, APIKey: apiKey}))
		}, "waitpoint_open", resume.Sent, true},
		"hatchet": {hatchetServer, func(url string) resume.Resumer {
			return must(resume.NewHatchet(resume.HatchetConfig{URL: url, APIKey: apiKey, Tenant: "acme"}))
		}, nil, resume.Sent, false},
		"hatchet basic": {hatchetServer, func(url string) resume.Resumer {
			return must(resume.NewHatchet(resume.HatchetConfig{URL: strings.Replace(url, "//", "//user:"+apiKey+"@", 1), Tenant: "acme"}))
		}, nil, resume.Sent, false},
		"inngest event": {inngestServer, func(url string) resume.Resumer {
			return must(resume.NewInngest(resume.InngestConfig{URL: url, APIKey: apiKey}))
		}, nil, resume.Sent, false},
		"inngest signal": {inngestServer, func(url string) resume.Resumer {
			return must(resume.NewInngest(resume.InngestConfig{URL: url, APIKey: signingKey, Signals: true}))
		}, object{"signal": "lift/42"}, resume.Resumed, false},
		"restate": {restateServer, func(url string) resume.Resumer {
			return must(resume.NewRestate(resume.RestateConfig{URL: url}))
		}, object{"awakeable_id": "sign_1"}, resume.Sent, true},
	}
}

func TestAdaptersPassOnEveryEventThatAWaitCanTake(t *testing.T) {
	for name, a := range adapters() {
		for _, kinds := range [][2]webhook.EventType{{webhook.Met, webhook.Revoked}, {webhook.Met, webhook.Interrupted}, {webhook.Expired, webhook.Revoked}} {
			var got log
			first, later := event(kinds[0], "a", 1, a.value), event(kinds[1], "a", 2, a.value)
			r := newRig(t, resume.Config{Resumer: a.open(serve(t, a.server(&got)))}).accept(first, later).tick()

			want, second := []string{string(first.Body), string(later.Body)}, a.success
			if a.oneOnly {
				want, second = want[:1], resume.Undeliverable
			}
			equal(t, name+": values that reached the run", got.all(), want)
			r.shows("a1 "+string(a.success), "a2 "+string(second))
		}
	}
}

func TestAWaitLeftUnusedTakesALaterEvent(t *testing.T) {
	r := newRig(t, resume.Config{Resumer: adapters()["restate"].open(serve(t, restateServer(new(log))))})
	r.accept(event(webhook.Met, "a", 1, "malformed"), event(webhook.Expired, "a", 2, "sign_1")).tick().shows("a1 failed", "a2 sent")
}

func TestAdaptersReadEachEnginesReplies(t *testing.T) {
	all := adapters()
	for _, tc := range []struct {
		adapter string
		value   any
		open    func(url string) resume.Resumer // if not the usual
		want    error
		says    string
	}{
		{"temporal", "closed", nil, resume.ErrUndeliverable, "has closed"},
		{"temporal", "unknown", nil, resume.ErrUnclear, "no workflow"},
		{"temporal", "x", func(url string) resume.Resumer {
			return must(resume.NewTemporal(resume.TemporalConfig{URL: url, APIKey: apiKey, Namespace: "typo"}))
		}, resume.ErrPermanent, `no namespace "typo"`},
		{"vercel webhook", "chosen", nil, resume.ErrUnclear, "does not exist yet"},
		{"trigger.dev", "waitpoint_late", nil, resume.ErrUndeliverable, "timed out"},
		{"trigger.dev", "waitpoint_elsewhere", nil, resume.ErrPermanent, "no such token"},
		{"trigger.dev", "run_1", nil, resume.ErrPermanent, "waitpoint_"},
		{"hatchet", nil, func(url string) resume.Resumer {
			return must(resume.NewHatchet(resume.HatchetConfig{URL: url, APIKey: apiKey, Tenant: "acme", Webhook: "typo"}))
		}, resume.ErrPermanent, `no webhook "typo"`},
		{"hatchet", nil, func(url string) resume.Resumer {
			return must(resume.NewHatchet(resume.HatchetConfig{URL: url, APIKey: apiKey, APIKeyHeader: "X-Other", Tenant: "acme"}))
		}, resume.ErrPermanent, "credential"},
		{"inngest event", nil, func(url string) resume.Resumer {
			return must(resume.NewInngest(resume.InngestConfig{URL: url, APIKey: apiKey, Event: "breaks"}))
		}, resume.ErrUnclear, "failed within"},
		{"inngest signal", "early", nil, resume.ErrUnclear, "no run is waiting"},
		{"restate", "malformed", nil, resume.ErrPermanent, "ctx.awakeable()"},
	} {
		a := all[tc.adapter]
		if tc.open != nil {
			a.open = tc.open
		}
		_, err := a.open(serve(t, a.server(new(log)))).Resume(t.Context(), delivery(event(webhook.Met, "a", 1, tc.value)))
		if !errors.Is(err, tc.want) || !strings.Contains(err.Error(), tc.says) {
			t.Errorf("%s, %v: got %v; want %v with %q", tc.adapter, tc.value, err, tc.want, tc.says)
		}
	}
}

func TestAdaptersRetryWhatMayMendAndKeepSecrets(t *testing.T) {
	const dropped = 0
	for name, a := range adapters() {
		for status, want := range map[int]resume.State{
			dropped: resume.Pending, 408: resume.Pending, 429: resume.Pending, 500: resume.Pending,
			307: resume.Failed, 401: resume.Failed, 413: resume.Failed,
		} {
			var requests log
			resumer := a.open(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if requests.add(r.URL.Path); status == dropped {
					panic(http.ErrAbortHandler)
				}
				w.Header().Set("Location", "/elsewhere")
				w.Header().Set("Retry-After", "600")
				http.Error(w, fmt.Sprint(r.URL, r.Header), status)
			})))
			job := newRig(t, resume.Config{Resumer: resumer}).accept(event(webhook.Met, "a", 1, a.value)).tick().job("a1")
			if job.State != want || len(requests.all()) != 1 {
				t.Errorf("%s, %d: %s after requests to %v, want %s after one", name, status, job.State, requests.all(), want)
			}
			if want == resume.Pending && status != dropped && !job.DueAt.Equal(noon.Add(10*time.Minute)) {
				t.Errorf("%s, %d: due at %v despite Retry-After", name, status, job.DueAt)
			}
			if shown := fmt.Sprintf("%s %+v", job.Detail, resumer); strings.Contains(shown, apiKey) || strings.Contains(shown, "random") {
				t.Errorf("%s, %d: a credential shows in %q", name, status, shown)
			}
		}
	}
}

func TestAResumeValueStaysInItsSegment(t *testing.T) {
	all := adapters()
	for _, name := range []string{"temporal", "vercel webhook", "trigger.dev", "restate"} {
		var segments log
		resumer := all[name].open(serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			for segment := range strings.SplitSeq(r.URL.Path, "/") {
				if strings.HasPrefix(segment, "waitpoint_") && r.Method == http.MethodPost {
					segments.add(segment)
				}
			}
		})))
		for _, value := range []any{
			nil, 7, "", ".", "..", [][]string{{"waitpoint_"}}, object{"url": "waitpoint_"}, object{"token": 7},
			"waitpoint_/../../admin", `waitpoint_\..`, "waitpoint_\r\nHost: x", "waitpoint_\x00", "waitpoint_" + strings.Repeat("x", 1000),
		} {
			if _, err := resumer.Resume(t.Context(), delivery(event(webhook.Met, "a", 1, value))); !errors.Is(err, resume.ErrPermanent) {
				t.Errorf("%s, %.40q: got %v", name, value, err)
			}
		}
		odd := []string{"waitpoint_?a=b#c", "waitpoint_%2F..%2F", "waitpoint_@x:1 é;"}
		for _, value := range odd {
			must(resumer.Resume(t.Context(), delivery(event(webhook.Met, "a", 1, value))))
		}
		equal(t, name+": segments", segments.all(), odd)
	}
}

func TestAdapterConfigErrorsNameTheField(t *testing.T) {
	const url = "http://127.0.0.1"
	second := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"temporal URL":                 second(resume.NewTemporal(resume.TemporalConfig{URL: "localhost:7243"})),
		"temporal Namespace":           second(resume.NewTemporal(resume.TemporalConfig{URL: url, Namespace: "a/b"})),
		"temporal Signal":              second(resume.NewTemporal(resume.TemporalConfig{URL: url, Signal: ".."})),
		"vercel URL":                   second(resume.NewVercel(resume.VercelConfig{})),
		"vercel Secrets":               second(resume.NewVercel(resume.VercelConfig{URL: url, Secrets: new(webhook.Secrets)})),
		"trigger.dev APIKey":           second(resume.NewTriggerDev(resume.TriggerDevConfig{URL: url})),
		"hatchet Tenant":               second(resume.NewHatchet(resume.HatchetConfig{URL: url})),
		"hatchet APIKeyHeader":         second(resume.NewHatchet(resume.HatchetConfig{URL: url, Tenant: "t", APIKeyHeader: "a: hush"})),
		"inngest APIKey is required":   second(resume.NewInngest(resume.InngestConfig{URL: url})),
		"inngest APIKey must fit":      second(resume.NewInngest(resume.InngestConfig{URL: url, APIKey: "hush/"})),
		"inngest APIKey is not a sign": second(resume.NewInngest(resume.InngestConfig{URL: url, APIKey: "hush", Signals: true})),
		"restate APIKey":               second(resume.NewRestate(resume.RestateConfig{URL: url, APIKey: "hush\nhush"})),
		"command Args is required":     second(resume.NewCommand(resume.CommandConfig{})),
		"command Args: ":               second(resume.NewCommand(resume.CommandConfig{Args: []string{"./absent"}})),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAListOfWaitsTakesAWakesEventsInTurn(t *testing.T) {
	for name, waits := range map[string]object{
		"restate":        {"awakeable_id": []string{"sign_1", "sign_2", "sign_3", "sign_4"}},
		"trigger.dev":    {"token": []string{"waitpoint_1", "waitpoint_2", "waitpoint_3", "waitpoint_4"}},
		"vercel webhook": {"token": []string{"hook_1", "hook_2", "hook_3", "hook_4"}},
	} {
		var got log
		a := adapters()[name]
		url := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				got.add(regexp.MustCompile(`_\d`).FindString(r.URL.Path))
			}
		}))
		r := newRig(t, resume.Config{Resumer: a.open(url)})
		for i, kind := range []webhook.EventType{
			webhook.ForecastMissing, webhook.Met, webhook.Worsened, webhook.ForecastMissing, webhook.Interrupted, webhook.Expired,
		} {
			r.accept(event(kind, "a", i+1, waits))
		}
		ok := " " + string(a.success)
		r.tick().shows("a1"+ok, "a2"+ok, "a3"+ok, "a4 skipped", "a5"+ok, "a6 undeliverable")
		equal(t, name+": the waits used", got.all(), []string{"_1", "_2", "_3", "_4"})
	}
}

func TestALackOfForecastsNeverTakesThePlaceOfNews(t *testing.T) {
	for name, a := range adapters() {
		r := newRig(t, resume.Config{Resumer: a.open(serve(t, a.server(new(log))))})
		r.accept(event(webhook.ForecastMissing, "a", 2, a.value)).tick()
		r.accept(event(webhook.Met, "a", 1, a.value)).tick()
		want := []resume.State{a.success, a.success}
		if a.oneOnly {
			want[1] = resume.Skipped
		}
		equal(t, name, []resume.State{r.job("a1").State, r.job("a2").State}, want)
	}
}

func TestOnlyTheOwnersThatAWorkerIsForAreResumed(t *testing.T) {
	for _, tc := range []struct{ owners, want []string }{
		{nil, []string{"_1"}},
		{[]string{"acme"}, []string{"_1", "_acme1"}},
		{[]string{resume.AllOwners}, []string{"_1", "_acme1", "_birch1"}},
	} {
		var got log
		r := newRig(t, resume.Config{Resumer: &got, Owners: tc.owners})
		for _, owner := range []string{"", "acme", "birch"} {
			m := met("_"+owner, 1)
			e := must(m.Event())
			e.Owner = owner
			m.Body = must(e.Encode())
			r.accept(m).tick()
		}
		equal(t, fmt.Sprint("resumed for ", tc.owners), got.all(), tc.want)
		equal(t, "jobs kept to retry", must(r.RetryFailed(t.Context())), 3-len(tc.want))
	}
}
