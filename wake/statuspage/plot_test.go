package statuspage_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weatherwake/weatherwake/forecast/synthetic"
)

// plots returns the part of a page that holds the plots, without their legend.
func plots(page shown) shown {
	_, rest, _ := strings.Cut(page.Body.String(), "<figure>")
	figures, _, _ := strings.Cut(rest, "</section>")
	page.Body.Reset()
	page.Body.WriteString(figures)
	return page
}

// The plot covers 50 hours, so an hour is 2% of its width.
func TestPlotPutsEachThingAtItsHour(t *testing.T) {
	w := newWorld(t, setup{})
	link := w.register(lift("Panels"))
	w.tickAt(0)
	plot := plots(w.view(link)).says("gusts km/h wind_gust_kmh < 30 fails in 28 of 48 hours; no data in 2",
		"Mon 1 Mar, 03:00 EST: 50 km/h, fails", "04:00 EST: no data", "Tue 2 Mar, 06:00 EST: 20 km/h, holds")
	for pattern, want := range map[string][]string{
		`class="fails" (x="\S+ width="\S+)`:     {`x="0.00%" width="8.00%"`, `x="12.00%" width="48.00%"`},
		`class="missing" (x="\S+ width="\S+)`:   {`x="8.00%" width="4.00%"`},
		`class="open good" (x="\S+ width="\S+)`: {`x="60.00%" width="6.00%"`},
		`class="deadline" x1="([^"]+)"`:         {"96.00%"},
		`midnight"><line x1="([^"]+)"`:          {"48.00%", "96.00%"},
		`class="limit" x2="100%" y1="([^"]+)"`:  {"72"},                    // a third of the way from 20 km/h, at 104, to 50, at 8
		`M([\d.]+ [\d.]+)h0`:                    {"1.00 8.0", "13.00 8.0"}, // the line breaks where data is missing
	} {
		if diff := cmp.Diff(want, plot.find(pattern)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", pattern, diff)
		}
	}
}

func TestPlotOfEachKindOfRule(t *testing.T) {
	for _, tc := range []struct {
		rule, drawn string
		says        []string
	}{
		{"wind_gust_mph < 20", "line", []string{"gusts mph", "31.069 mph, fails"}},
		{"wind_gust_kmh < 30 missing ok", "line", []string{"no data in 2", "no data, but holds"}},
		{"wind_gust_kmh < 30 or precip_mm <= 0", "line,bars", []string{"Each side of the rule has a plot"}},
		{"temperature_c in -5..5", "line", []string{"-8 °C, fails", "-5 °C, holds"}},
		{"temperature_c > 0 during start-3h..end+24h", "line", []string{"of 72 hours", "a window needs all those in its span"}},
		{"precip_in < 0.0004", "bars", []string{"Wed 3 .0004 0.02"}},
		{"ceiling_ft > 12000", "line", []string{"12k"}},
		{"precip_mm <= 0", "bars", []string{"fails in 30 of 48 hours"}},
		{"sum precip_mm < 1", "bars", []string{"6 mm, fails", "the total for a window that starts then"}},
		{"wind_direction_deg in 315..45", "line dots", []string{"45 °, holds", "60 °, fails"}},
		{"local_time in 07:00..18:00", "", []string{"06:00 EST: fails", "07:00 EST: holds"}},
		{"condition in CLOUDY", "", []string{"fails in 0 of 48 hours"}},
		{"wave_height_m < 1 missing ok", "", []string{"no data in 48"}},
	} {
		t.Run(tc.rule, func(t *testing.T) {
			w := newWorld(t, setup{})
			link := w.register(lift("Panels", tc.rule))
			w.tickAt(0)
			plot := plots(w.view(link)).says(tc.says...)
			if drawn := strings.Join(plot.find(`<path class="([^"]+)"`), ","); drawn != tc.drawn {
				t.Errorf("it draws %q, want %q", drawn, tc.drawn)
			}
			if bad := plot.find(`(NaN|Inf|ZgotmplZ)`); bad != nil {
				t.Errorf("the drawing holds %q", bad)
			}
		})
	}
}

func TestAxisIsInLocalTime(t *testing.T) {
	const springForward = 13 * 24 // Sunday 14 March, when New York skips 02:00
	for _, tc := range []struct {
		name, zone   string
		hour, within int
		want         string
	}{
		{"two days", "", 0, 48, "06:00,12:00,18:00,Tue 2,06:00,12:00,18:00,Wed 3"},
		{"a clock change", "", springForward - 2, 7, "23:00,Sun 14,01:00,03:00,04:00,05:00,06:00"},
		{"a zone on the half hour", "Asia/Kolkata", 0, 24, "12:00,15:00,18:00,21:00,Tue 2,03:00,06:00,09:00"},
		{"a deadline far beyond the forecast", "", 0, 90 * 24, "Wed 3,Fri 5,Sun 7,Tue 9,Thu 11,Sat 13,Mon 15,Wed 17,Fri 19"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := newWorld(t, setup{source: synthetic.New(storm(tc.hour, 999))})
			w.moveTo(tc.hour)
			spec := lift("Panels")
			spec.Timezone, spec.WithinHours = tc.zone, float64(tc.within)
			link := w.register(spec)
			w.tickAt(tc.hour)
			if got := strings.Join(w.view(link).find(`text-anchor="middle">([^<]+)</text></g>`), ","); got != tc.want {
				t.Errorf("the ticks are %s, want %s", got, tc.want)
			}
		})
	}
}

func TestEndOfTheForecastIsShown(t *testing.T) {
	short := storm(0, 30)
	short.Hours = short.Hours[:45]
	w := newWorld(t, setup{source: synthetic.New(short)})
	far := lift("far")
	far.ExpiresAt = hour(45).Add(10 * 24 * time.Hour)
	nearLink, farLink := w.register(lift("near")), w.register(far)
	w.tickAt(0)

	if got := plots(w.view(nearLink)).find(`class="missing" x="([^"]+)"`); len(got) != 2 || !strings.HasPrefix(got[1], "9") {
		t.Errorf("data is missing from %q, want a second stretch over the last tenth", got)
	}
	if page := w.view(farLink).says("The forecast ends 10 days before the deadline"); page.find(`(class="deadline")`) != nil {
		t.Error("a deadline that is off the axis is drawn on it")
	}
}

func TestSettledWakeShowsTheHoursThatSettledIt(t *testing.T) {
	w := newWorld(t, setup{})
	spec := lift("Panels")
	spec.WithinHours = 9
	link := w.register(spec)
	w.tickAt(0, 3, 7, 12)
	w.view(link).says("Outcome No window came", "Closest miss", "Deadline", "Mon 1 Mar, 00:00 EST: 50 km/h, fails", "wake.expired to default delivered")
}
