//go:build integration

package backtest_test

import (
	"math"
	"slices"
	"sort"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/forecast/archive"
	"github.com/weatherwake/weatherwake/forecast/confidence"
	"github.com/weatherwake/weatherwake/rule"
)

// reportGain returns by what share the latest report lowers a job's Brier score, for the
// windows that start each of some hours after the hour under way.
func reportGain(t *testing.T, a *archive.Archive, jobs []job, leads []int) (gains [][]float64) {
	var sets []*rule.Set
	var with, without [][]float64
	for _, j := range jobs {
		set, err := rule.ParseSet(j.rules)
		if err != nil {
			t.Fatal(err)
		}
		sets, with, without = append(sets, set), append(with, make([]float64, len(leads))), append(without, make([]float64, len(leads)))
	}
	var learner confidence.Learner
	happened, _ := a.Truth(0)
	truth, unseen := rule.NewSeries(happened, rule.Place{}), a.Observations()
	first, last := a.Span()
	for now := first.Truncate(time.Hour).Add(390 * time.Minute); now.Before(last); now = now.Add(5 * time.Hour) {
		hour, i := now.Truncate(time.Hour), a.Latest(now)
		ended := sort.Search(len(unseen), func(k int) bool { return !unseen[k].Hour.Start.Before(hour) })
		learner.AddObservations(unseen[:ended], now)
		unseen = unseen[ended:]
		is := a.At(i)
		f := forecast.Forecast{Hours: is.Hours, Site: is.Site, FetchedAt: now, IssuedAt: is.IssuedAt}
		learner.AddForecast(&f, 0)
		kept := rule.NewSeries(slices.Concat(is.Hours, a.At(max(0, i-1)).Hours, a.At(max(0, i-2)).Hours), rule.Place{})
		f.Hours = kept.Hours(kept.Bounds())
		model := learner.Model("Learned.")
		plain, told := model.Predict(&f, nil), model.Predict(&f, nil, truth.Hours(hour.Add(-time.Hour), hour)...)
		for j, set := range sets {
			for k, lead := range leads {
				start := hour.Add(time.Duration(lead) * time.Hour)
				held, known := map[rule.Verdict]float64{rule.Holds: 1, rule.Fails: 0}[set.Judge(truth, start, jobs[j].forHours)]
				if known {
					with[j][k] += math.Pow(told.Chance(set, jobs[j].forHours, start)-held, 2)
					without[j][k] += math.Pow(plain.Chance(set, jobs[j].forHours, start)-held, 2)
				}
			}
		}
	}
	for j := range jobs {
		floats.Div(with[j], without[j])
		floats.Scale(-1, with[j])
		floats.AddConst(1, with[j])
	}
	return with
}

func TestTheLatestReportHelpsWithTheHoursThatAreNear(t *testing.T) {
	jobs := []job{typicalJobs()[0], typicalJobs()[2], otherJobs()[1]}
	for j, gains := range reportGain(t, airport(t, "lga", ""), jobs, []int{0, 1, 3, 6}) {
		t.Logf("%s: %.3f", jobs[j].name, gains)
		if gains[0] < 0.05 || slices.Min(gains) < -0.01 {
			t.Errorf("%s gains too little", jobs[j].name)
		}
	}
}
