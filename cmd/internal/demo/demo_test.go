package demo_test

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weatherwake/weatherwake/cmd/internal/demo"
	"github.com/weatherwake/weatherwake/wake"
)

func open(t *testing.T) *demo.Demo {
	t.Helper()
	d, err := demo.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

// met is a wake that was delivered after the given refusals, and resumed once.
func met(label string, checks, woke, window int, held bool, refusals ...string) demo.Outcome {
	o := demo.Outcome{Label: label, Status: wake.Met, Checks: checks, WokeHour: woke, WindowHour: window, Held: held, Resumes: 1}
	for _, reply := range append(refusals, "200 accepted") {
		o.Deliveries = append(o.Deliveries, demo.Delivery{Reply: reply})
	}
	return o
}

func TestScenarios(t *testing.T) {
	wants := map[string]demo.Result{
		"storm-clears": {
			Checks: 7, UpstreamCalls: 7, CallsPerDay: 200, BusiestDay: 7,
			Wakes: []demo.Outcome{met("Crane lift", 7, 18, 19, true, "503 unavailable", "503 unavailable")},
			Replays: []demo.Replay{
				{What: "the same request again", Reply: "200 duplicate"},
				{What: "with a changed body", Reply: "401 bad_signature"},
				{What: "signed with a wrong secret", Reply: "401 bad_signature"},
				{What: "the request 10 minutes later", Reply: "401 timestamp_too_old"},
				{What: "with no signature", Reply: "401 missing_headers"},
			},
		},
		"flapping": {
			Checks: 12, UpstreamCalls: 10, CallsPerDay: 200, BusiestDay: 9,
			Wakes: []demo.Outcome{met("Hasty drone", 2, 3, 6, false), met("Patient drone", 10, 3+21, 30, true)},
		},
		"shared-site": {
			Checks: 21, UpstreamCalls: 9, CallsPerDay: 200, BusiestDay: 9,
			Wakes: []demo.Outcome{met("Roofing", 7, 16, 22, true), met("Scaffolding", 7, 17, 23, true), met("Rendering", 7, 18, 24, true)},
		},
		"budget-cap": {
			Checks: 13, UpstreamCalls: 7, Deferred: 3, ToNextDay: 3, CallsPerDay: 6, BusiestDay: 6,
			Wakes: []demo.Outcome{
				met("Bridge check", 4, 5, 11, true),
				met("Paving", 3, 7, 13, true), met("Line painting", 3, 7, 13, true), met("Trenching", 3, 7, 13, true),
			},
		},
		"windy-site": {
			Checks: 4, UpstreamCalls: 4, CallsPerDay: 200, BusiestDay: 2,
			Wakes: []demo.Outcome{met("Monday's lift", 1, 5, 11, false), met("Thursday's lift", 1, 77, 83, false), met("Sunday's lift", 2, 157, 163, true)},
		},
	}
	figures := cmp.Options{cmpopts.IgnoreFields(demo.Result{}, "Name", "Story", "Timeline"), cmpopts.IgnoreFields(demo.Delivery{}, "WebhookID")}
	results, err := open(t).Play(t.Context(), demo.Scenarios()...)
	if err != nil || len(results) != len(wants)+2 {
		t.Fatalf("got %d results and %v, want %d", len(results), err, len(wants))
	}
	for _, result := range results[2:] { // the first two are told by their messages
		if diff := cmp.Diff(wants[result.Name], result, figures); diff != "" {
			t.Errorf("%s (-want +got):\n%s", result.Name, diff)
		}
	}
	t.Run("the storm is checked every three hours and retried under one id", func(t *testing.T) { checkStorm(t, results[2]) })
	t.Run("the timeline fits a terminal", func(t *testing.T) { checkPrinted(t, results) })
}

func checkStorm(t *testing.T, result demo.Result) {
	var checks []int
	var news []string
	for _, line := range result.Timeline {
		if strings.HasPrefix(line.Text, "1 check") {
			checks = append(checks, line.Hour)
		} else if line.Who == "worker" {
			news = append(news, line.At.Format("15:04 ")+line.Text)
		}
	}
	if diff := cmp.Diff([]int{0, 3, 6, 9, 12, 15, 18}, checks); diff != "" {
		t.Errorf("the hours of the checks (-want +got):\n%s", diff)
	}
	want := []string{"00:00 Crane lift: sees a window at hour 25", "18:00 Crane lift: window at hour 19; sends wake.met"}
	if diff := cmp.Diff(want, news); diff != "" {
		t.Errorf("what they saw (-want +got):\n%s", diff)
	}
	deliveries := result.Wakes[0].Deliveries
	for _, d := range deliveries {
		if d.WebhookID == "" || d.WebhookID != deliveries[0].WebhookID {
			t.Errorf("the attempts have different ids: %v", deliveries)
		}
	}
}

func checkPrinted(t *testing.T, results []demo.Result) {
	var out strings.Builder
	demo.Print(&out, results)
	for line := range strings.SplitSeq(out.String(), "\n") {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("wider than 80 columns: %q", line)
		}
	}
	for _, want := range []string{
		"warning of temperature -1.5 °C", "now worse", "temperature -7 °C", "Then Top coat from Mon 1 Mar", "at hour 49 held",
		"at hour 6 never came", "21 checks took 9 upstream calls", "3 checks waited for the next UTC day", "not a safety authority",
		"the window failed; DEMO measured 23", "a second worker takes over", "against what DEMO (3 km away) measured",
	} {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), want) {
			t.Errorf("the output lacks %q:\n%s", want, &out)
		}
	}
}

func TestCloseLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, dir)
	}
	d, err := demo.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	during, _ := os.ReadDir(dir)
	if err := d.Close(); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.ReadDir(dir); len(during) != 1 || len(after) != 0 {
		t.Errorf("the temporary folder held %v while open and %v afterwards; want one entry, then none", during, after)
	}
}
