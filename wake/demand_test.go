package wake_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/forecast"
	"github.com/weatherwake/weatherwake/wake"
)

func TestTheWarningCountsWhatFetchesCost(t *testing.T) {
	for name, tc := range map[string]struct {
		info func(*forecast.Info)
		lead int
		fit  int
	}{
		"one request a fetch":            {func(*forecast.Info) {}, 0, 200 / 8},
		"one more to find the cell":      {func(i *forecast.Info) { i.SetupCalls = 1 }, 0, 200 / 9},
		"pages as far as a 72-hour lead": {func(i *forecast.Info) { i.Paged = true }, 72, 200 / (8 * 4)},
	} {
		r := newRig(t, calmDuring(), func(r *rig, _ *forecast.Config) { tc.info(&r.source.info) })
		var warned []bool
		for n := range 30 {
			w, err := r.Register(t.Context(), wake.Spec{
				Site: forecast.Site{Lat: float64(n)}, Rules: []string{"wind_gust_kmh < 30"}, LeadHours: tc.lead, WithinHours: 120,
			})
			r.ok(err)
			warned = append(warned, strings.Contains(strings.Join(w.Warnings, " "), "raise the daily budget"))
		}
		equal(t, name+": sites that fit", slices.Index(warned, true), tc.fit)
	}
}

func TestAFarReachOnAFreeSourceBuysNoPages(t *testing.T) {
	paged := &source{weather: calmDuring(), zone: "UTC"}
	r := newRig(t, calmDuring(), func(r *rig, cfg *forecast.Config) {
		paged.info = r.source.info
		paged.info.Name, paged.info.Paged = "paged", true
		cfg.Sources = append(cfg.Sources, paged)
	})
	r.register(wake.Spec{Source: "paged"})
	r.register(wake.Spec{Source: "test", LeadHours: 150, WithinHours: 160})
	r.runTo(6)
	var reach []float64
	for _, req := range paged.requests {
		reach = append(reach, req.Until.Sub(req.From).Hours())
	}
	equal(t, "hours asked of the paged source", reach, []float64{12, 12, 12})
}
