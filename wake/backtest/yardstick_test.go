//go:build integration

package backtest_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/wake/backtest"
)

// target is the confidence that the wakes ask for. A wake that states as much is sure.
const target = 0.95

type job struct {
	name     string
	forHours int
	rules    []string
}

func (j job) spec() wake.Spec {
	return wake.Spec{Rules: j.rules, ForHours: j.forHours, Confidence: target}
}

const dry = "precip_mm <= 0"

// typicalJobs are on sustained wind, which a station measures in every hour.
func typicalJobs() []job {
	return []job{
		{"lift", 3, []string{dry, "wind_speed_kmh < 20"}},
		{"drone", 2, []string{dry, "wind_speed_kmh < 14"}},
		{"paint", 6, []string{dry, "temperature_c >= 10", "relative_humidity_pct < 80"}},
		{"spray", 3, []string{dry, "wind_speed_kmh >= 5", "wind_speed_kmh <= 16", "temperature_c < 28"}},
		{"pour", 12, []string{dry, "temperature_c >= 5", "wind_speed_kmh < 28"}},
	}
}

// otherJobs were chosen after the model was fixed. Several wait for rough weather.
func otherJobs() []job {
	return []job{
		{"sail", 3, []string{"wind_speed_kmh >= 18"}},
		{"frost", 1, []string{"temperature_c <= 0"}},
		{"heat", 2, []string{"temperature_c >= 28"}},
		{"dry air", 3, []string{"relative_humidity_pct < 45"}},
		{"dry day", 24, []string{dry}},
		{"soak", 6, []string{"sum precip_mm >= 3 during start..end"}},
	}
}

var (
	parts    = flag.String("parts", "", "what TestYardstick measures: built-in, learning, steps, required, days, hazards")
	stations = flag.String("stations", "lga,jfk", "the airports whose 2024 is the truth, or lga-2023")
	biases   = flag.String("biases", "", "add each of these lists to the truth in turn, such as 'night=-5 wind-factor=0.7,humidity=10'")
	others   = flag.Bool("other-jobs", false, "try six other jobs in place of the five typical ones")
	plot     = flag.String("plot", "", "draw the reliability of both models in this SVG file")
)

// airport returns the forecasts for New York, with an airport's instruments as their truth.
func airport(t *testing.T, station, biased string) *archive.Archive {
	t.Helper()
	b, err := parseBias(biased)
	if err != nil {
		t.Fatal(err)
	}
	if station == "lga-2023" {
		a := open(t, testenv.RecordedPath(t, "instruments/lga-2023"))
		return a.WithTruth(b.apply(a.Observations(), a.At(0).Site))
	}
	if year2024 == nil {
		year2024 = open(t, testenv.RecordedPath(t, "issuances"))
	}
	truth, err := readTruth(testenv.RecordedPath(t, "instruments/"+station+"-2024-truth.jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return year2024.WithTruth(b.apply(truth, year2024.At(0).Site))
}

var year2024 *archive.Archive

type options struct {
	jobs  []job
	parts []string
}

// TestYardstick prints the tables of docs/measurements.md. It takes minutes, so it
// runs only when given -parts.
func TestYardstick(t *testing.T) {
	if *parts == "" {
		t.Skip("it runs only with -parts")
	}
	o, reliability := options{typicalJobs(), strings.Split(*parts, ",")}, map[string][]backtest.Band{}
	if *others {
		o.jobs = otherJobs()
	}
	for station := range strings.SplitSeq(*stations, ",") {
		for biased := range strings.SplitSeq(*biases, " ") {
			fmt.Printf("\n## %s %s\n", station, biased)
			a := airport(t, station, biased)
			if err := o.measure(t.Context(), a, reliability); err != nil {
				t.Fatal(err)
			}
			if slices.Contains(o.parts, "hazards") {
				printHazards(t, a, biased == "")
			}
		}
	}
	if *plot != "" {
		var svg bytes.Buffer
		err := errors.Join(drawReliability(&svg, reliability["built-in"], reliability["learning"]), os.WriteFile(*plot, svg.Bytes(), 0o644))
		if err != nil {
			t.Fatal(err)
		}
	}
}

// printHazards scores frost and, if all is set, heat and wind too.
func printHazards(t *testing.T, a *archive.Archive, all bool) {
	rules := []string{"temperature_c <= 2", "temperature_c <= 0", "temperature_c >= 30", "wind_speed_kmh >= 40"}
	if !all {
		rules = rules[:2]
	}
	fmt.Print("\n| Rule | Days | Warned of, % | Warnings | False, % | Notice, h | Spells | Messages a spell |\n|---|---|---|---|---|---|---|---|\n")
	for _, text := range rules {
		spec := wake.Spec{Rules: []string{text}, Hazard: true, Timezone: "America/New_York"}
		h := run(t, backtest.Config{Archive: a, Spec: spec, Learn: true, Brief: true}).Hazard
		fmt.Printf("| `%s` | %d | %.1f | %d | %.1f | %.0f | %d | %.1f |\n",
			text, h.Days, h.DaysWarnedPct, h.Warnings, h.FalsePct, h.NoticeHours, h.Spells, h.MessagesPerSpell)
	}
}

// measure prints one station's tables, and adds to each model's reliability.
func (o options) measure(ctx context.Context, a *archive.Archive, reliability map[string][]backtest.Band) error {
	for _, model := range []string{"built-in", "learning"} {
		if !slices.Contains(o.parts, model) {
			continue
		}
		learn := model == "learning"
		cfg := backtest.Config{Archive: a, Learn: learn, Brief: !learn || !slices.Contains(o.parts, "steps")}
		reports, err := o.runJobs(ctx, cfg, func(*wake.Spec) {})
		if err != nil {
			return err
		}
		printJobs(model, o.jobs, reports)
		for _, r := range reports {
			reliability[model] = pool(reliability[model], r.Reliability)
		}
		if !cfg.Brief {
			printSteps(o.jobs, reports)
		}
		if !slices.Contains(o.parts, "required") {
			continue
		}
		cfg.Brief = true
		for name, change := range map[string]func(*wake.Spec){
			", no confidence": func(s *wake.Spec) { s.Confidence = 0 },
			", required":      func(s *wake.Spec) { s.RequireConfidence = true },
		} {
			if reports, err = o.runJobs(ctx, cfg, change); err != nil {
				return err
			}
			printJobs(model+name, nil, reports)
		}
	}
	if !slices.Contains(o.parts, "days") {
		return nil
	}
	return printLearningCurve(ctx, a, o.jobs)
}

func (o options) runJobs(ctx context.Context, cfg backtest.Config, change func(*wake.Spec)) ([]*backtest.Report, error) {
	var reports []*backtest.Report
	for _, j := range o.jobs {
		cfg.Spec = j.spec()
		change(&cfg.Spec)
		r, err := backtest.Run(ctx, cfg)
		if err != nil {
			return nil, err
		}
		reports = append(reports, r)
	}
	return reports, nil
}

// printJobs prints the mean over the jobs, whose sure wakes are pooled, and then a row for each job given.
func printJobs(policy string, jobs []job, reports []*backtest.Report) {
	fmt.Print("\n| Policy | False, % | Likeliest false, % | Missed, % | Wait, h | Calls | Sure, % | Sure that held, % | Gap |\n")
	fmt.Print("|---|---|---|---|---|---|---|---|---|\n")
	if reports[0].Polling.Wakes > 0 {
		printMean("polling every 15 minutes", reports, func(r *backtest.Report) backtest.Score { return r.Polling })
	}
	chosen := func(r *backtest.Report) backtest.Score { return r.Chosen }
	printMean(policy, reports, chosen)
	for i, j := range jobs {
		printMean(j.name, reports[i:i+1], chosen)
	}
}

func printMean(name string, reports []*backtest.Report, of func(*backtest.Report) backtest.Score) {
	var wrong, likeliest, missed, wait, calls, gap, wakes, sure, held float64
	for _, r := range reports {
		s := of(r)
		wrong, missed, wakes = wrong+s.FalsePct, missed+s.MissedPct, wakes+float64(s.Wakes)
		wait, calls = wait+s.WaitHours, calls+s.Calls
		if s.CalibrationGap == nil {
			continue
		}
		gap, likeliest = gap+*s.CalibrationGap, likeliest+*s.LikeliestFalsePct
		for _, b := range r.Reliability {
			if b.From >= target {
				sure, held = sure+float64(b.Wakes), held+float64(b.Wakes)*b.Held
			}
		}
	}
	n := float64(len(reports))
	fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f | %.1f | %.3f |\n",
		name, wrong/n, likeliest/n, missed/n, wait/n, calls/n, 100*sure/wakes, 100*held/sure, gap/n)
}

func printSteps(jobs []job, reports []*backtest.Report) {
	fmt.Print("\n| Job | Step | Cases | Brier | Skill | Missed, % | False, % |\n|---|---|---|---|---|---|---|\n")
	for i, r := range reports {
		for _, s := range r.Steps {
			fmt.Printf("| %s | %s %s | %d | %.4f | %.3f | %.1f | %.1f |\n",
				jobs[i].name, s.Name, s.Model, s.Cases, s.Brier, s.Skill, s.MissedPct, s.FalsePct)
		}
	}
}
